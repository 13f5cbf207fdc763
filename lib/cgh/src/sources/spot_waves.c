#define CGH_DOUBLE
#include "spot_waves.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "base/sample.h"
#include "ops/mix/plain.h"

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

static const double *place_of(const cgh_spot_waves *waves, int64_t spot) {
    return waves->spots->items[waves->order[spot]].position;
}

static void sort_kin(const cgh_spot_waves *waves, int axis, kinship *kin) {
    for (int32_t i = 0; i < waves->spots->count; i++)
        kin[i] = (kinship){place_of(waves, i)[axis], place_of(waves, i)[2], i};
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

/* ---- Tables ---- */

/* Byte offsets in one wavelength's tables. Waves that do not separate have their places instead of
 * the two matrices. */
typedef struct layout {
    int64_t across, gathering, bytes;
    int32_t stride; /* of the factors down, which come first */
} layout;

static int64_t in_panels(int64_t count) {
    return cgh_divide_up(count, CGH_PANEL) * CGH_PANEL;
}

/* An odd number of cache lines keeps the keys from competing for the same few of them. */
static layout layout_of(const cgh_spot_waves *waves) {
    const int64_t *size = waves->scene->size, value = cgh_value_bytes(waves->scene->precision),
                  groups = waves->groups;
    layout own = {.stride = (int32_t)(in_panels(size[CGH_Y]) + CGH_PANEL / 2)};
    own.across = (int64_t)waves->keys * own.stride * value;
    own.gathering =
        own.across + (waves->separates ? groups * in_panels(size[CGH_X]) * value
                                       : in_panels(3 * groups) * (int64_t)sizeof(double));
    own.bytes = own.gathering +
                (waves->separates && waves->gathers ? in_panels(groups) * size[CGH_X] * value : 0);
    return own;
}

static int64_t page_bytes(const cgh_spot_waves *waves) {
    return waves->spots->count * cgh_value_bytes(waves->scene->precision);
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
    const double bytes = (double)scene->colours * (double)layout_of(waves).bytes +
                         (double)cgh_page_count(scene) * (double)page_bytes(waves) +
                         2 * (double)waves->index.bytes;
    needs->held_bytes += bytes;
    needs->uploaded_bytes += bytes + 3 * CGH_GPU_PAGE_BYTES;
    return CGH_OK;
}

cgh_status cgh_waves_allocate(cgh_spot_waves *waves, cgh_error *error) {
    CGH_TRY(
        cgh_mirror_allocate(&waves->tables, waves->scene->colours * layout_of(waves).bytes, error));
    return cgh_mirror_allocate(&waves->weights, cgh_page_count(waves->scene) * page_bytes(waves),
                               error);
}

static void set_value(const cgh_scene *scene, void *values, int64_t index, complex_value value) {
    cgh_set_real(cgh_real_sample(scene), values, 2 * index, value.re);
    cgh_set_real(cgh_real_sample(scene), values, 2 * index + 1, value.im);
}

static void fill_key(const cgh_spot_waves *waves, double wavelength, int32_t key, char *down) {
    const cgh_scene *scene = waves->scene;
    const double *spot = place_of(waves, waves->key_spots[key]);
    const int64_t first = (int64_t)key * layout_of(waves).stride;
    for (int64_t row = 0; row < scene->size[CGH_Y]; row++)
        set_value(scene, down, first + row,
                  phasor(waves->separates ? cgh_spot_turns(scene, wavelength, spot, 0,
                                                           cgh_pixel_place(scene, CGH_Y, row))
                                          : 0));
}

/* The matrices' last panels are filled up with zeros. */
static void fill_group(const cgh_spot_waves *waves, double wavelength, int32_t group,
                       char *tables) {
    const cgh_scene *scene = waves->scene;
    const layout at = layout_of(waves);
    const int32_t width = (int32_t)scene->size[CGH_X];
    const bool exists = group < waves->groups;
    const double *spot =
        place_of(waves, exists ? ((const int32_t *)waves->index.on_host)[group] : 0);
    for (int axis = 0; axis < 3 && exists && !waves->separates; axis++)
        ((double *)(tables + at.across))[3 * group + axis] =
            spot[axis] + (axis < 2 ? -cgh_pixel_place(scene, axis, 0) : scene->far.distance);
    for (int32_t x = 0; x < in_panels(width) && waves->separates; x++) {
        const complex_value wave = exists && x < width
                                       ? phasor(cgh_spot_turns(scene, wavelength, spot,
                                                               cgh_pixel_place(scene, CGH_X, x), 0))
                                       : complex_of(0, 0);
        if (exists)
            set_value(scene, tables + at.across, entry_index(waves->groups, group, x), wave);
        if (x < width && waves->gathers)
            set_value(scene, tables + at.gathering, entry_index(width, x, group), conjugate(wave));
    }
}

/* An item is a panel of groups, and as many keys. */
static cgh_status fill_panel(void *context, int64_t item, cgh_error *error) {
    (void)error;
    const cgh_spot_waves *waves = context;
    for (int colour = 0; colour < waves->scene->colours; colour++) {
        char *tables = (char *)waves->tables.on_host + colour * layout_of(waves).bytes;
        for (int32_t i = (int32_t)item * CGH_PANEL; i < (item + 1) * CGH_PANEL; i++) {
            if (i < waves->keys)
                fill_key(waves, waves->scene->wavelength[colour], i, tables);
            if (i < in_panels(waves->groups))
                fill_group(waves, waves->scene->wavelength[colour], i, tables);
        }
    }
    return CGH_OK;
}

cgh_status cgh_waves_fill(cgh_spot_waves *waves, int threads, cgh_error *error) {
    return cgh_for_each(threads, threads,
                        cgh_divide_up(cgh_max(waves->groups, waves->keys), CGH_PANEL), fill_panel,
                        waves, error);
}

void cgh_set_weight(cgh_spot_waves *waves, int64_t page, int64_t spot, double size, double turns) {
    set_value(waves->scene, waves->weights.on_host, page * waves->spots->count + spot,
              scaled(phasor(turns), size));
}

cgh_status cgh_waves_upload(cgh_spot_waves *waves, const cgh_runtime *runtime) {
    CGH_TRY(cgh_mirror_upload(&waves->index, runtime));
    CGH_TRY(cgh_mirror_upload(&waves->tables, runtime));
    return cgh_mirror_upload(&waves->weights, runtime);
}

void cgh_waves_release(cgh_spot_waves *waves, const cgh_runtime *runtime) {
    cgh_mirror_release(&waves->index, runtime);
    cgh_mirror_release(&waves->tables, runtime);
    cgh_mirror_release(&waves->weights, runtime);
}

void cgh_waves_free(cgh_spot_waves *waves) {
    free(waves->order);
    cgh_mirror_free(&waves->index);
    cgh_mirror_free(&waves->tables);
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
    const layout at = layout_of(waves);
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
    const layout at = layout_of(waves);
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
