#include "spot_waves.h"

#include <stdlib.h>

#include "spot_tables.h"

/* What may be left of a wave's phase after its two factors, in turns. It costs a spot a part in
 * 10,000. */
static const double MOST_LEFT_OVER = 0.005;

static bool separates(const cgh_scene *scene, const cgh_points *spots) {
    const double wavelength = cgh_shortest_wavelength(scene);
    for (int64_t i = 0; i < 4 * spots->count && scene->far.distance > 0; i++) {
        const double *spot = spots->items[i / 4].position,
                     x = cgh_pixel_place(scene, CGH_X, i % 2 * scene->size[CGH_X]),
                     y = cgh_pixel_place(scene, CGH_Y, i / 2 % 2 * scene->size[CGH_Y]);
        if (fabs(cgh_spot_turns(scene, wavelength, spot, x, y) -
                 cgh_spot_turns(scene, wavelength, spot, x, 0) -
                 cgh_spot_turns(scene, wavelength, spot, 0, y)) > MOST_LEFT_OVER)
            return false;
    }
    return true;
}

/* ---- Groups and keys ---- */

/* Spots with the same two numbers have the same factor along an axis. */
typedef struct kinship {
    double along, dz;
    int32_t index;
} kinship;

static int compare_kin(const void *left, const void *right) {
    const kinship *a = left, *b = right;
    return a->dz != b->dz         ? (a->dz > b->dz) - (a->dz < b->dz)
           : a->along != b->along ? (a->along > b->along) - (a->along < b->along)
                                  : a->index - b->index;
}

static void sort_kin(const cgh_spot_waves *waves, int axis, kinship *kin) {
    for (int32_t i = 0; i < waves->spots->count; i++)
        kin[i] = (kinship){cgh_place_of_spot(waves, i)[axis], cgh_place_of_spot(waves, i)[2], i};
    qsort(kin, (size_t)waves->spots->count, sizeof *kin, compare_kin);
}

/* On a screen, each factor depends on all of a spot's place. */
static bool is_new_kin(const cgh_spot_waves *waves, const kinship *kin, int32_t i) {
    return i == 0 || waves->scene->far.distance > 0 || kin[i].along != kin[i - 1].along ||
           kin[i].dz != kin[i - 1].dz;
}

static void find_kin(cgh_spot_waves *waves, kinship *kin) {
    const int32_t count = (int32_t)waves->spots->count;
    int32_t *starts = waves->index.on_host, *keys = starts + count + 1;
    for (int32_t i = 0; i < count; i++)
        waves->order[i] = i;
    sort_kin(waves, CGH_X, kin);
    /* A group's fields must fit in a line that is one of the hologram's columns. */
    for (int32_t i = 0, members = 0; i < count; i++) {
        waves->order[i] = kin[i].index;
        if (is_new_kin(waves, kin, i) || members == waves->scene->size[CGH_Y]) {
            starts[waves->groups++] = i;
            members = 0;
        }
        waves->largest_group = (int32_t)cgh_max(waves->largest_group, ++members);
    }
    for (int32_t group = waves->groups; group <= count; group++)
        starts[group] = count;
    sort_kin(waves, CGH_Y, kin);
    for (int32_t i = 0; i < count; i++) {
        if (waves->separates ? is_new_kin(waves, kin, i) : i == 0)
            waves->key_spots[waves->keys++] = kin[i].index;
        keys[kin[i].index] = waves->keys - 1;
    }
}

/* ---- Memory ---- */

static int64_t page_bytes(const cgh_spot_waves *waves) {
    return waves->spots->count * cgh_value_bytes(waves->scene->precision);
}

/* The GPU makes them in whole lines, of which the last may run over. */
static int64_t table_bytes(const cgh_spot_waves *waves) {
    return waves->scene->colours * cgh_wave_layout_of(waves).bytes +
           CGH_TABLE_LINE * cgh_value_bytes(waves->scene->precision);
}

static int64_t chirp_bytes(const cgh_spot_waves *waves) {
    return ((int64_t)waves->groups + waves->keys) * (int64_t)sizeof(cgh_chirp);
}

cgh_status cgh_waves_survey(cgh_spot_waves *waves, const cgh_scene *scene, const cgh_points *spots,
                            cgh_needs *needs, cgh_error *error) {
    const size_t count = (size_t)spots->count;
    *waves = (cgh_spot_waves){scene, spots, separates(scene, spots),
                              scene->optimize.method != CGH_DIRECT,
                              .order = calloc(2 * count, sizeof(int32_t))};
    CGH_TRY(
        cgh_mirror_allocate(&waves->index, (int64_t)((2 * count + 1) * sizeof(int32_t)), error));
    kinship *kin = waves->order ? malloc(count * sizeof *kin) : NULL;
    if (!kin)
        return cgh_out_of_memory(error);
    waves->key_spots = waves->order + count;
    find_kin(waves, kin);
    free(kin);
    const double bytes = (double)table_bytes(waves) + (double)chirp_bytes(waves) +
                         (double)cgh_page_count(scene) * (double)page_bytes(waves) +
                         2 * (double)waves->index.bytes;
    needs->held_bytes += bytes;
    needs->uploaded_bytes += bytes + 4 * CGH_GPU_PAGE_BYTES;
    return CGH_OK;
}

cgh_status cgh_waves_allocate(cgh_spot_waves *waves, cgh_error *error) {
    CGH_TRY(cgh_mirror_allocate(&waves->tables, table_bytes(waves), error));
    CGH_TRY(cgh_mirror_allocate(&waves->chirps, chirp_bytes(waves), error));
    return cgh_mirror_allocate(&waves->weights, cgh_page_count(waves->scene) * page_bytes(waves),
                               error);
}

cgh_status cgh_waves_upload(cgh_spot_waves *waves, const cgh_runtime *runtime) {
    CGH_TRY(cgh_mirror_upload(&waves->index, runtime));
    CGH_TRY((cgh_program_fills_waves(waves) ? cgh_mirror_make_room
                                            : cgh_mirror_upload)(&waves->tables, runtime));
    CGH_TRY(cgh_mirror_make_room(&waves->chirps, runtime));
    return cgh_mirror_upload(&waves->weights, runtime);
}

void cgh_waves_release(cgh_spot_waves *waves, const cgh_runtime *runtime) {
    cgh_mirror_release(&waves->index, runtime);
    cgh_mirror_release(&waves->tables, runtime);
    cgh_mirror_release(&waves->chirps, runtime);
    cgh_mirror_release(&waves->weights, runtime);
}

void cgh_waves_free(cgh_spot_waves *waves) {
    free(waves->order);
    cgh_mirror_free(&waves->index);
    cgh_mirror_free(&waves->tables);
    cgh_mirror_free(&waves->chirps);
    cgh_mirror_free(&waves->weights);
}

/* ---- Actions ---- */

static const void *side_of(const cgh_mirror *mirror, bool is_gpu, int64_t offset) {
    return is_gpu ? cgh_on_gpu_at(mirror, offset) : (const char *)mirror->on_host + offset;
}

static void apply_to_spots(cgh_program *program, const cgh_spot_waves *waves, const hifft_op *op,
                           double terms, int64_t page) {
    cgh_spot_args *args = cgh_add_apply(program, op, terms);
    if (!args)
        return;
    const cgh_wave_layout at = cgh_wave_layout_of(waves);
    *args = (cgh_spot_args){.groups = waves->groups, .stride = at.stride};
    for (int is_gpu = 0; is_gpu < 2; is_gpu++)
        *(is_gpu ? &args->on_gpu : &args->on_host) = (cgh_spot_tables){
            side_of(&waves->index, is_gpu, 0),
            side_of(&waves->index, is_gpu, (waves->spots->count + 1) * (int64_t)sizeof(int32_t)),
            side_of(&waves->tables, is_gpu, page % waves->scene->colours * at.bytes),
            side_of(&waves->weights, is_gpu, page * page_bytes(waves))};
}

static void cross_row(cgh_program *program, const cgh_spot_waves *waves, int colour, bool gathers) {
    const cgh_scene *scene = waves->scene;
    const cgh_wave_layout at = cgh_wave_layout_of(waves);
    const int32_t width = (int32_t)scene->size[CGH_X];
    void *args = cgh_add_apply(program, waves->separates ? &cgh_mix_op : &cgh_cast_op,
                               (double)width * waves->groups);
    if (!args)
        return;
    const int64_t offset =
        colour * at.bytes + (gathers && waves->separates ? at.gathering : at.across);
    const void *on_host = side_of(&waves->tables, false, offset),
               *on_gpu = side_of(&waves->tables, true, offset);
    if (waves->separates)
        *(cgh_mix_args *)args = (cgh_mix_args){on_host, on_gpu, gathers ? width : waves->groups,
                                               gathers ? waves->groups : width};
    else
        *(cgh_cast_args *)args = (cgh_cast_args){on_host,
                                                 on_gpu,
                                                 waves->groups,
                                                 width,
                                                 {scene->pitch[CGH_X], scene->pitch[CGH_Y]},
                                                 scene->wavelength[colour],
                                                 gathers};
}

void cgh_add_spot_sum(cgh_program *program, const cgh_spot_waves *waves, int64_t page) {
    apply_to_spots(program, waves, &cgh_spread_op, (double)waves->spots->count, page);
    cross_row(program, waves, (int)(page % waves->scene->colours), false);
}

void cgh_add_spot_gathering(cgh_program *program, const cgh_spot_waves *waves, int colour) {
    cross_row(program, waves, colour, true);
}

void cgh_add_spot_collection(cgh_program *program, const cgh_spot_waves *waves, int colour) {
    apply_to_spots(program, waves, &cgh_collect_op,
                   (double)waves->spots->count / waves->groups * (double)waves->scene->size[CGH_Y],
                   colour);
}
