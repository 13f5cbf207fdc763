#include "sources.h"

#include <math.h>
#include <stdlib.h>

#include "advice.h"
#include "far_picture.h"
#include "layer_source.h"
#include "model_source.h"
#include "point_source.h"
#include "spot_source.h"

static const cgh_source_kind *const kinds[CGH_SOURCE_COUNT] = {
    [CGH_LAYER_SOURCE] = &cgh_layer_source,
    [CGH_MODEL_SOURCE] = &cgh_model_source,
    [CGH_POINT_SOURCE] = &cgh_point_source,
    [CGH_SPOT_SOURCE] = &cgh_spot_source,
    [CGH_FAR_PICTURE_SOURCE] = &cgh_far_picture_source,
};

static bool is_present(const cgh_sources *sources, int kind) {
    return sources->summaries[kind].plane_count > 0;
}

/* ---- Planes ---- */

static int compare_planes(const cgh_plane *a, const cgh_plane *b, double ahead) {
    return ahead != 0 ? (ahead > 0) - (ahead < 0) : a->order - b->order;
}

static int nearest_first(const void *left, const void *right) {
    const cgh_plane *a = left, *b = right;
    return a->is_foremost != b->is_foremost
               ? b->is_foremost - a->is_foremost
               : compare_planes(a, b, fabs(a->distance) - fabs(b->distance));
}

static int hindmost_first(const void *left, const void *right) {
    const cgh_plane *a = left, *b = right;
    return a->is_foremost != b->is_foremost ? a->is_foremost - b->is_foremost
                                            : compare_planes(a, b, b->distance - a->distance);
}

static void sort_planes(const cgh_sources *sources, cgh_plane *planes, int count) {
    for (int i = 0; i < count; i++)
        planes[i].order = i;
    qsort(planes, (size_t)count, sizeof *planes,
          sources->scene->occludes ? hindmost_first : nearest_first);
}

static void add_typical_shadow(cgh_program *program, const cgh_plane *plane) {
    (void)plane;
    cgh_add_apply(program, &cgh_mask_op, (double)cgh_open_pass(program)->length);
}

/* Reading a spilled image back takes about as long as placing it. */
static void add_typical_light(cgh_program *program, const cgh_plane *plane,
                              cgh_row_request request) {
    const cgh_source_summary *summary = plane->context;
    const bool reads_back = program->setting.choice.spills && summary->load_count;
    if (request.behind != 0)
        add_typical_shadow(program, plane);
    cgh_add_apply(program, summary->op, summary->values / summary->rows * (1 + reads_back));
}

static void add_typical_spectrum(cgh_program *program, const cgh_plane *plane,
                                 const struct cgh_propagator *propagator) {
    (void)propagator;
    cgh_add_apply(program, ((const cgh_source_summary *)plane->context)->op,
                  (double)cgh_open_pass(program)->length);
}

static cgh_status make_typical_planes(cgh_sources *sources, cgh_error *error) {
    static const cgh_plane_kind typical = {add_typical_light, .add_shadow = add_typical_shadow,
                                           .add_spectrum = add_typical_spectrum};
    const int count = sources->total.plane_count;
    cgh_plane *next = sources->typical_planes = calloc(2 * (size_t)count + 1, sizeof *next);
    if (!next)
        return cgh_out_of_memory(error);
    sources->planes = next + count;
    for (const cgh_source_summary *summary = sources->summaries;
         summary < sources->summaries + CGH_SOURCE_COUNT; summary++)
        for (int i = 0; i < summary->plane_count; i++)
            *next++ = (cgh_plane){.distance = summary->nearest,
                                  .rows = {0, (int64_t)ceil(summary->rows / summary->plane_count)},
                                  .is_foremost = summary->is_foremost,
                                  .kind = &typical,
                                  .context = summary};
    sort_planes(sources, sources->typical_planes, count);
    return CGH_OK;
}

const cgh_plane *cgh_planes_for(const cgh_program *program, const cgh_sources *sources,
                                int *count) {
    const bool is_outline = program->setting.is_outline;
    *count = is_outline ? sources->total.plane_count : sources->plane_count;
    return is_outline ? sources->typical_planes : sources->planes;
}

/* ---- Each source in turn ---- */

cgh_status cgh_sources_survey(cgh_sources *sources, cgh_scene *scene, cgh_caller *caller,
                              cgh_needs *needs) {
    *sources = (cgh_sources){.scene = scene, .total.nearest = HUGE_VAL};
    cgh_source_summary *total = &sources->total;
    for (int kind = 0; kind < CGH_SOURCE_COUNT; kind++) {
        cgh_source_summary *own = &sources->summaries[kind];
        own->nearest = HUGE_VAL;
        if (!(sources->states[kind] = calloc(1, kinds[kind]->size)))
            return cgh_out_of_memory(caller->error);
        CGH_TRY(kinds[kind]->survey(sources->states[kind], scene, caller, needs, own));
        total->plane_count += own->plane_count;
        total->load_count += own->load_count;
        total->tallest = cgh_max(total->tallest, own->tallest);
        total->nearest = fmin(total->nearest, own->nearest);
        total->is_costly |= own->is_costly;
        total->line_length = cgh_max(total->line_length, own->line_length);
        total->bounds = own->plane_count ? own->bounds : total->bounds;
    }
    needs->uploaded_bytes += (double)total->plane_count * CGH_GPU_PAGE_BYTES;
    cgh_advise_on_scene(&(cgh_adviser){scene, caller});
    return make_typical_planes(sources, caller->error);
}

cgh_status cgh_sources_allocate(cgh_sources *sources, const cgh_storage *storage,
                                cgh_error *error) {
    for (int kind = 0; kind < CGH_SOURCE_COUNT; kind++)
        if (is_present(sources, kind))
            CGH_TRY(kinds[kind]->allocate(sources->states[kind], storage, error));
    return CGH_OK;
}

cgh_status cgh_sources_load(cgh_sources *sources, int index, int threads, cgh_error *error) {
    int kind = 0;
    while (kind + 1 < CGH_SOURCE_COUNT && index >= sources->summaries[kind].load_count)
        index -= sources->summaries[kind++].load_count;
    return kinds[kind]->load(sources->states[kind], index, threads, error);
}

cgh_status cgh_sources_start(cgh_sources *sources, const cgh_runtime *runtime) {
    for (int kind = 0; kind < CGH_SOURCE_COUNT; kind++) {
        if (!is_present(sources, kind))
            continue;
        CGH_TRY(kinds[kind]->start(sources->states[kind], runtime));
        sources->plane_count +=
            kinds[kind]->list_planes(sources->states[kind], sources->planes + sources->plane_count);
    }
    sort_planes(sources, sources->planes, sources->plane_count);
    return CGH_OK;
}

cgh_status cgh_sources_stop(cgh_sources *sources, const cgh_runtime *runtime) {
    cgh_status status = CGH_OK;
    for (int kind = 0; kind < CGH_SOURCE_COUNT; kind++) {
        const cgh_status own =
            is_present(sources, kind) ? kinds[kind]->stop(sources->states[kind], runtime) : CGH_OK;
        status = own == CGH_OK ? status : own;
    }
    return status;
}

json_t *cgh_sources_distances(const cgh_sources *sources) {
    json_t *distances = json_array();
    int failures = 0;
    for (int kind = 0; kind < CGH_SOURCE_COUNT; kind++)
        if (is_present(sources, kind))
            failures |= kinds[kind]->list_distances(sources->states[kind], distances);
    if (failures)
        json_decref(distances);
    return failures ? NULL : distances;
}

void cgh_sources_free(cgh_sources *sources, cgh_spares *spares) {
    for (int kind = 0; kind < CGH_SOURCE_COUNT; kind++) {
        if (sources->states[kind])
            kinds[kind]->free(sources->states[kind], spares);
        free(sources->states[kind]);
    }
    free(sources->typical_planes);
}
