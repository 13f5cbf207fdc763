#include "spot_source.h"

#include <stdlib.h>

#include "advice.h"
#include "ops/formulas/random.h"
#include "point_list.h"

enum { LISTED_SPOT_BYTES = 1 << 10 }; /* in the scene's JSON and in the recipe */

static cgh_bounds bounds_of(const cgh_points *spots) {
    cgh_bounds bounds = {{HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL}};
    for (int64_t i = 0; i < spots->count; i++)
        for (int axis = 0; axis < 2; axis++) {
            bounds.low[axis] = fmin(bounds.low[axis], spots->items[i].position[axis]);
            bounds.high[axis] = fmax(bounds.high[axis], spots->items[i].position[axis]);
        }
    return bounds;
}

static cgh_status survey(void *source, cgh_scene *scene, cgh_caller *caller, cgh_needs *needs,
                         cgh_source_summary *summary) {
    cgh_spot_set *set = source;
    if (cgh_has_objects(scene) && !cgh_has_spots(scene))
        return CGH_OK;
    CGH_TRY(cgh_spots_load(scene, caller, &set->spots));
    if (scene->far.present)
        CGH_TRY(cgh_advise_on_spots(&(cgh_adviser){scene, caller}, &set->spots));
    CGH_TRY(cgh_waves_survey(&set->waves, scene, &set->spots, needs, caller->error));
    needs->held_bytes += (double)set->spots.count * sizeof(cgh_point) +
                         (double)scene->far.spot_count * LISTED_SPOT_BYTES;
    const double rows = (double)scene->size[CGH_Y];
    *summary = (cgh_source_summary){.plane_count = 1,
                                    .load_count = 1,
                                    .rows = rows,
                                    .values = set->waves.groups * (double)scene->size[CGH_X] * rows,
                                    .bounds = bounds_of(&set->spots),
                                    .line_length = cgh_waves_line_length(&set->waves),
                                    .op = set->waves.separates ? &cgh_mix_op : &cgh_cast_op};
    return CGH_OK;
}

static cgh_status allocate(void *source, const cgh_storage *storage, cgh_error *error) {
    (void)storage;
    return cgh_waves_allocate(&((cgh_spot_set *)source)->waves, error);
}

double cgh_random_spot_phase(const cgh_scene *scene, int64_t spot, int colour) {
    const random_words counter = {{(uint32_t)spot, 0, 0, (uint32_t)colour}};
    return scene->far.present ? philox(counter, (uint64_t)scene->seed).v[0] * 0x1p-32 : 0;
}

static cgh_status fill_tables(void *source, int index, int threads, cgh_error *error) {
    (void)index;
    cgh_spot_set *set = source;
    const cgh_scene *scene = set->waves.scene;
    for (int page = 0; page < cgh_page_count(scene); page++) {
        const int colour = page % scene->colours, draw = page / scene->colours * CGH_RGB + colour;
        for (int64_t i = 0; i < set->spots.count; i++) {
            const int32_t own = set->waves.order[i];
            cgh_set_weight(&set->waves, page, i, set->spots.items[own].amplitude[colour],
                           cgh_random_spot_phase(scene, own, draw));
        }
    }
    return cgh_program_fills_waves(&set->waves) ? CGH_OK
                                                : cgh_waves_fill(&set->waves, threads, error);
}

static cgh_status start(void *source, const cgh_runtime *runtime) {
    return cgh_waves_upload(&((cgh_spot_set *)source)->waves, runtime);
}

static void add_light(cgh_program *program, const cgh_plane *plane, cgh_row_request request) {
    const cgh_spot_waves *waves = plane->context;
    cgh_add_spot_sum(program, waves,
                     cgh_page_of(waves->scene, request.colour / CGH_RGB, request.colour % CGH_RGB));
}

static int list_planes(const void *source, cgh_plane *planes) {
    static const cgh_plane_kind kind = {.add_light = add_light};
    const cgh_spot_waves *waves = &((const cgh_spot_set *)source)->waves;
    *planes = (cgh_plane){.rows = {0, waves->scene->size[CGH_Y]}, .kind = &kind, .context = waves};
    return 1;
}

static int list_distances(const void *source, json_t *list) {
    return cgh_list_depths(&((const cgh_spot_set *)source)->spots, list);
}

static cgh_status stop(void *source, const cgh_runtime *runtime) {
    cgh_waves_release(&((cgh_spot_set *)source)->waves, runtime);
    return CGH_OK;
}

static void free_spots(void *source, cgh_spares *spares) {
    (void)spares;
    cgh_spot_set *set = source;
    free(set->spots.items);
    cgh_waves_free(&set->waves);
}

const cgh_source_kind cgh_spot_source = {sizeof(cgh_spot_set), survey, allocate,
                                         fill_tables,          start,  list_planes,
                                         list_distances,       stop,   free_spots};
