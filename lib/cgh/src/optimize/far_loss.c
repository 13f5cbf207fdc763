/* The squared difference between the far field's amplitudes and a picture's, wherever that is not
 * free. Its slabs hold the bins of the passband, and so need no transform. */
#include <stdlib.h>

#include "loss.h"
#include "ray_map.h"
#include "sources/far_picture.h"

/* The amplitudes wanted; and a pair of sums for each of their rows, on the host. */
enum { TARGETS = CGH_FIRST_LOSS_MATRIX, ROW_SUMS };

/* Fainter parts of a picture do not widen the ray map's grid. */
static const float FAINT_AMPLITUDE = 0.03F;

typedef struct far_loss {
    const cgh_solver *solver;
    const cgh_scene *scene;
    cgh_aim *aim;
    int64_t columns;
    double area; /* of a bin, where all of them make as much as the hologram's pixels */

    /* Of the wavelength that is being fitted. */
    const cgh_geometry *geometry;
    cgh_miss_args miss;
    float *wanted; /* a copy of the targets */
    double count;  /* the area of those that are not free */
    cgh_verdict *rows, verdict;
} far_loss;

static int64_t bin_count(const cgh_geometry *geometry, int axis) {
    return geometry->passband[axis].high - geometry->passband[axis].low + 1;
}

static cgh_status describe(void *state, const cgh_solver *solver, cgh_aim *aim, cgh_needs *needs) {
    static const double focus = 0;
    far_loss *loss = state;
    const cgh_geometry *geometry = solver->geometries;
    const cgh_span rows = {0, bin_count(geometry, CGH_Y)};
    *loss = (far_loss){solver, solver->scene, aim, bin_count(geometry, CGH_X), .area = 1};
    for (int axis = 0; axis < 2; axis++)
        loss->area *= (double)geometry->size[axis] / (double)geometry->grid[axis];
    *aim = (cgh_aim){&focus, 1, .rows = rows, .judged_rows = rows};
    needs->held_bytes +=
        (double)rows.count * ((double)loss->columns * sizeof(float) + sizeof(cgh_verdict)) +
        cgh_ray_map_bytes(solver->scene);
    return CGH_OK;
}

static void declare(const void *state, cgh_setting *setting) {
    const far_loss *loss = state;
    const hifft_place place = setting->choice.field_place;
    setting->matrices[TARGETS] = (cgh_matrix){cgh_slab_width(loss->columns, place),
                                              loss->aim->rows.count, place, setting->precision};
    setting->matrices[ROW_SUMS] =
        (cgh_matrix){loss->aim->rows.count, 1, HIFFT_ON_HOST, setting->precision};
}

static cgh_status start(void *state, const cgh_runtime *runtime) {
    far_loss *loss = state;
    loss->wanted = calloc((size_t)(loss->aim->rows.count * loss->columns), sizeof *loss->wanted);
    loss->rows = calloc((size_t)loss->aim->rows.count, sizeof *loss->rows);
    return loss->wanted && loss->rows ? CGH_OK : cgh_out_of_memory(runtime->caller->error);
}

/* ---- The targets ---- */

static double cycles_of(const far_loss *loss, int axis, double index) {
    return ((double)loss->geometry->passband[axis].low + index) /
           (double)loss->geometry->grid[axis];
}

static double fill_factor(const far_loss *loss, int64_t row, int64_t column) {
    const cgh_geometry *geometry = loss->geometry;
    return cgh_fill_factor(
        &geometry->optics,
        cycles_of(loss, CGH_X, (double)column) * geometry->wavelength / geometry->pitch[CGH_X],
        cycles_of(loss, CGH_Y, (double)row) * geometry->wavelength / geometry->pitch[CGH_Y]);
}

static int copy_targets(void *state, int64_t first_row, int64_t count, void *rows, int64_t stride) {
    const far_loss *loss = state;
    for (int64_t row = 0; row < count; row++)
        for (int64_t x = 0; x < loss->columns; x++)
            loss->wanted[(first_row + row) * loss->columns + x] = (float)cgh_sample_at(
                cgh_real_sample(loss->scene), (char *)rows + row * stride, 2 * x);
    return 0;
}

static cgh_status sum_targets(void *state, int64_t colour, const cgh_runtime *runtime) {
    (void)runtime;
    far_loss *loss = state;
    double energy = 0, delivered = 0;
    loss->geometry = &loss->solver->geometries[colour];
    loss->count = 0;
    for (int64_t i = 0; i < loss->aim->rows.count * loss->columns; i++) {
        const double wanted = fmax((double)loss->wanted[i], 0);
        loss->count += loss->wanted[i] > CGH_FREE ? loss->area : 0;
        energy += wanted * wanted;
        delivered += wanted > 0
                         ? wanted * wanted * fill_factor(loss, i / loss->columns, i % loss->columns)
                         : 0;
    }
    loss->aim->energy = energy * loss->area;
    loss->aim->delivered = energy > 0 ? delivered / energy : 1;
    return CGH_OK;
}

static cgh_window rows_of(const far_loss *loss, cgh_slab slab) {
    return (cgh_window){slab.matrix, HIFFT_ROWS, .line_shift = slab.top, .count = loss->columns};
}

static void begin_with_targets(cgh_program *program, const far_loss *loss) {
    cgh_begin_rows(program, loss->aim->rows, loss->columns);
    cgh_add_load(program, HIFFT_SECOND, rows_of(loss, (cgh_slab){TARGETS, 0}));
}

static void emit_pairs(cgh_program *program, far_loss *loss, hifft_io_fn *take) {
    cgh_add_io(program, CGH_EMIT, HIFFT_SECOND,
               loss->columns * cgh_value_bytes(loss->scene->precision), take, loss);
}

static void add_targets(cgh_program *program, void *state, int colour) {
    far_loss *loss = state;
    const cgh_geometry *geometry = &loss->solver->geometries[colour];
    const cgh_propagator propagator = {&cgh_far_field, *geometry, geometry->passband[CGH_X].low,
                                       .parts = cgh_one_part(loss->columns)};
    cgh_begin_columns(program, (cgh_span){0, loss->columns}, geometry->grid[CGH_Y]);
    cgh_charge_to(program, CGH_STEP_SOURCE);
    cgh_add_sketch(program, loss->solver->sources->states[CGH_FAR_PICTURE_SOURCE], &propagator,
                   false);
    cgh_move_bins(program, &propagator, (cgh_slab){TARGETS, 0}, false);
    begin_with_targets(program, loss);
    emit_pairs(program, loss, copy_targets);
    cgh_add_call(program, CGH_STEP_SOURCE, sum_targets, loss, colour);
}

static cgh_status make_first_field(void *state, void *field, cgh_error *error) {
    const far_loss *loss = state;
    const int64_t count = loss->aim->rows.count * loss->columns;
    float greatest = 0;
    for (int64_t i = 0; i < count; i++)
        greatest = loss->wanted[i] > greatest ? loss->wanted[i] : greatest;
    cgh_bins lit[2] = {{greatest > 0 ? count : 0, 0}, {greatest > 0 ? count : 0, 0}};
    for (int64_t i = 0; i < count; i++)
        for (int axis = 0; axis < 2 && loss->wanted[i] > FAINT_AMPLITUDE * greatest; axis++) {
            const int64_t index = axis == CGH_X ? i % loss->columns : i / loss->columns;
            lit[axis] = (cgh_bins){cgh_min(lit[axis].low, index), cgh_max(lit[axis].high, index)};
        }
    cgh_power_cells cells = {0};
    for (int axis = 0; axis < 2; axis++) {
        cells.centre[axis] = cycles_of(loss, axis, (double)(lit[axis].low + lit[axis].high) / 2);
        cells.half[axis] = cycles_of(loss, axis, (double)lit[axis].high + 0.5) - cells.centre[axis];
    }
    for (int64_t row = lit[CGH_Y].low; row <= lit[CGH_Y].high; row++)
        for (int64_t x = lit[CGH_X].low; x <= lit[CGH_X].high; x++) {
            const double wanted = fmax((double)loss->wanted[row * loss->columns + x], 0);
            cgh_add_to_cells(&cells, cycles_of(loss, CGH_X, (double)x),
                             cycles_of(loss, CGH_Y, (double)row), wanted * wanted);
        }
    return cgh_map_rays(&loss->solver->encoder->beam, &cells, field, error);
}

/* ---- Comparing ---- */

static double pixel_count(const far_loss *loss) {
    return (double)loss->scene->size[CGH_X] * (double)loss->scene->size[CGH_Y];
}

/* The gain also undoes that of a forward and an inverse transform. */
static void take_aim(void *state, int focus, double scale, double weight) {
    (void)focus;
    far_loss *loss = state;
    const cgh_box all = {0, 0, (int32_t)loss->columns, (int32_t)loss->aim->rows.count};
    loss->miss = (cgh_miss_args){all, all, all.width, (float)scale,
                                 .gain = (float)(weight * loss->area / pixel_count(loss))};
}

static cgh_window subframe_rows(const far_loss *loss, const cgh_focused_light *light,
                                int subframe) {
    return rows_of(
        loss, (cgh_slab){light->slab.matrix, light->slab.top + subframe * light->subframe_rows});
}

/* Begins a pass with the targets and the intensity in the second buffer, and the last subframe's
 * field in the main one. */
static void expose(cgh_program *program, const far_loss *loss, const cgh_focused_light *light) {
    const int count = loss->scene->subframes;
    cgh_charge_to(program, CGH_STEP_PROPAGATE);
    begin_with_targets(program, loss);
    for (int subframe = 0; subframe < count; subframe = cgh_next_item(program, subframe, count)) {
        cgh_add_load(program, HIFFT_MAIN, subframe_rows(loss, light, subframe));
        cgh_expose_args *args = cgh_add_apply(program, &cgh_expose_op, (double)loss->columns);
        if (args)
            *args = (cgh_expose_args){(float)(1 / (count * pixel_count(loss))), subframe > 0};
    }
}

static void add_comparison(cgh_program *program, void *state, const cgh_focused_light *light,
                           bool returns) {
    far_loss *loss = state;
    const int count = returns ? loss->scene->subframes : 0;
    expose(program, loss, light);
    for (int i = 0; i < count; i = cgh_next_item(program, i, count)) {
        if (i > 0)
            cgh_add_load(program, HIFFT_MAIN, subframe_rows(loss, light, count - 1 - i));
        cgh_add_shared_apply(program, &cgh_pull_op, (double)loss->columns, &loss->miss);
        cgh_add_store(program, HIFFT_MAIN, subframe_rows(loss, light, count - 1 - i));
    }
    cgh_add_shared_apply(program, &cgh_tally_op, (double)loss->columns, &loss->miss);
    cgh_add_store(program, HIFFT_SECOND, (cgh_window){ROW_SUMS, HIFFT_COLUMNS, .count = 1});
}

static cgh_likeness likeness(const void *state, int focus, const cgh_runtime *runtime) {
    (void)focus;
    const far_loss *loss = state;
    return cgh_likeness_of_tally(loss->scene, hifft_matrix_data(runtime->matrices[ROW_SUMS]),
                                 loss->aim->rows.count, loss->area, (double)loss->miss.scale,
                                 loss->count, loss->aim->energy);
}

/* ---- Judging ---- */

static int judge_rows(void *state, int64_t first_row, int64_t count, void *rows, int64_t stride) {
    const far_loss *loss = state;
    const cgh_sample real = cgh_real_sample(loss->scene);
    for (int64_t row = 0; row < count; row++) {
        const char *pairs = (char *)rows + row * stride;
        cgh_verdict sum = {0};
        for (int64_t x = 0; x < loss->columns; x++) {
            const double wanted = cgh_sample_at(real, pairs, 2 * x),
                         left = fill_factor(loss, first_row + row, x);
            if (wanted > (double)CGH_FREE)
                cgh_likeness_add(&sum.likeness,
                                 cgh_likeness_of(left * cgh_sample_at(real, pairs, 2 * x + 1),
                                                 left * wanted * wanted));
        }
        loss->rows[first_row + row] = sum;
    }
    return 0;
}

static cgh_status sum_judged_rows(void *state, int64_t index, const cgh_runtime *runtime) {
    (void)index, (void)runtime;
    far_loss *loss = state;
    loss->verdict = (cgh_verdict){0};
    for (int64_t row = 0; row < loss->aim->rows.count; row++)
        cgh_likeness_add(&loss->verdict.likeness, loss->rows[row].likeness);
    loss->verdict.light = loss->verdict.likeness.found * loss->area / pixel_count(loss);
    return CGH_OK;
}

static void add_judgement(cgh_program *program, void *state, const cgh_focused_light *light) {
    expose(program, state, light);
    emit_pairs(program, state, judge_rows);
    cgh_add_call(program, CGH_STEP_PROPAGATE, sum_judged_rows, state, 0);
}

static cgh_verdict verdict(const void *state, int focus) {
    (void)focus;
    return ((const far_loss *)state)->verdict;
}

static void stop(void *state, const cgh_runtime *runtime) {
    (void)state, (void)runtime;
}

static void free_loss(void *state) {
    far_loss *loss = state;
    free(loss->wanted);
    free(loss->rows);
}

const cgh_loss_kind cgh_far_loss = {
    sizeof(far_loss), describe, declare,       start,   add_targets, make_first_field, take_aim,
    add_comparison,   likeness, add_judgement, verdict, stop,        free_loss};
