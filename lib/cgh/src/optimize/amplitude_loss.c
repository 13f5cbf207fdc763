/* The squared difference between the amplitudes found and each layer's own, in its own plane. A
 * miss is the amplitude found less `scale` times that wanted. */
#include <stdlib.h>

#include "loss.h"
#include "ops/fit_ops.h"
#include "sources/layer_source.h"

/* The layers' rectangles, one below another; and a pair of sums for each row, on the host. */
enum { TARGETS = CGH_FIRST_LOSS_MATRIX, ROW_SUMS };

/* What the passes that make the targets take for each plane. */
enum { TARGET_ACTION_BYTES = 2 << 10 };

typedef struct judged_plane {
    const cgh_plane *source;
    cgh_miss_args args;
    int64_t target_shift; /* from a row to its targets in the matrix */
} judged_plane;

typedef struct row_tally {
    double pixels, energy;
} row_tally;

typedef struct amplitude_loss {
    const cgh_solver *solver;
    const cgh_placed_layer *layers;
    int64_t target_size[2];
    int count; /* of planes that have pixels */
    cgh_plane *planes;
    judged_plane *judged;

    /* Rows are tallied apart, so that the totals do not depend on the workers. */
    row_tally *tallies;
    cgh_span tallied_columns;
    double pixels, energy;
    double scale, squares, products; /* the sums of miss^2, and of miss * amplitude wanted */
} amplitude_loss;

static cgh_span covered(const cgh_placed_layer *layer, int axis) {
    return layer->image.placement[axis].covered;
}

static int64_t rows_before(const amplitude_loss *loss, int layer) {
    int64_t rows = 0;
    for (int i = 0; i < layer; i++)
        rows += covered(&loss->layers[i], CGH_Y).count;
    return rows;
}

static void describe(void *state, const cgh_solver *solver, cgh_needs *needs) {
    amplitude_loss *loss = state;
    const cgh_scene *scene = solver->scene;
    loss->solver = solver;
    loss->layers = ((const cgh_layers *)solver->sources->states[CGH_LAYER_SOURCE])->items;
    loss->target_size[CGH_X] = 1;
    for (int i = 0; i < scene->layer_count; i++)
        loss->target_size[CGH_X] =
            cgh_max(loss->target_size[CGH_X], covered(&loss->layers[i], CGH_X).count);
    loss->target_size[CGH_Y] = cgh_max(rows_before(loss, scene->layer_count), 1);
    needs->uploaded_bytes += CGH_GPU_PAGE_BYTES;
    needs->held_bytes += (double)solver->sources->total.plane_count *
                             (sizeof(cgh_plane) + sizeof(judged_plane) + TARGET_ACTION_BYTES) +
                         sizeof(row_tally) * (double)scene->size[CGH_Y];
}

static void declare(const void *state, cgh_setting *setting) {
    const amplitude_loss *loss = state;
    setting->matrices[TARGETS] = (cgh_matrix){loss->target_size[CGH_X], loss->target_size[CGH_Y],
                                              setting->choice.field_place, setting->precision};
    setting->matrices[ROW_SUMS] =
        (cgh_matrix){loss->solver->scene->size[CGH_Y], 1, HIFFT_ON_HOST, setting->precision};
}

static cgh_status list_planes(void *state, cgh_error *error) {
    amplitude_loss *loss = state;
    const cgh_sources *sources = loss->solver->sources;
    const cgh_plane *end = sources->planes + sources->plane_count;
    loss->planes = calloc((size_t)sources->plane_count, sizeof *loss->planes);
    loss->judged = calloc((size_t)sources->plane_count, sizeof *loss->judged);
    loss->tallies = calloc((size_t)loss->solver->scene->size[CGH_Y], sizeof *loss->tallies);
    if (!loss->planes || !loss->judged || !loss->tallies)
        return cgh_out_of_memory(error);
    for (const cgh_plane *source = sources->planes; source < end; source++) {
        const cgh_placed_layer *layer = source->context;
        const cgh_span all = covered(layer, CGH_Y), columns = covered(layer, CGH_X),
                       rows = layer->image.layer->depth.planes
                                  ? cgh_overlap(all, layer->image.plane_rows[source->index])
                                  : all;
        if (rows.count <= 0 || columns.count <= 0)
            continue;
        int32_t rank = 1;
        for (const cgh_plane *other = sources->planes; other < end; other++)
            rank += other->distance > source->distance;
        loss->planes[loss->count] = (cgh_plane){.distance = source->distance, .rows = rows};
        loss->judged[loss->count++] =
            (judged_plane){source,
                           {(int32_t)columns.first, (int32_t)columns.count, rank, 0},
                           rows_before(loss, layer->index) - all.first};
    }
    return CGH_OK;
}

static const cgh_plane *planes_for(const cgh_program *program, const void *state, int *count) {
    const amplitude_loss *loss = state;
    *count = loss->count;
    return program->setting.is_outline ? cgh_planes_for(program, loss->solver->sources, count)
                                       : loss->planes;
}

static cgh_window target_rows(const judged_plane *plane) {
    return (cgh_window){TARGETS,           HIFFT_ROWS, plane->target_shift,
                        plane->args.first, 0,          plane->args.count};
}

/* ---- Making the targets ---- */

static void aim_at(amplitude_loss *loss, double scale) {
    loss->scale = scale;
    loss->squares = loss->products = 0;
    for (int i = 0; i < loss->count; i++)
        loss->judged[i].args.scale = scale;
}

static cgh_status begin_wavelength(void *state, int64_t colour, const cgh_runtime *runtime) {
    (void)colour, (void)runtime;
    amplitude_loss *loss = state;
    loss->pixels = loss->energy = 0;
    aim_at(loss, 0);
    return CGH_OK;
}

static cgh_status begin_tally(void *state, int64_t layer, const cgh_runtime *runtime) {
    (void)runtime;
    amplitude_loss *loss = state;
    loss->tallied_columns = covered(&loss->layers[layer], CGH_X);
    return CGH_OK;
}

static int tally_rows(void *state, int64_t first_row, int64_t count, void *rows, int64_t stride) {
    const amplitude_loss *loss = state;
    const cgh_sample real = cgh_real_sample(loss->solver->scene);
    for (int64_t row = 0; row < count; row++) {
        row_tally tally = {0};
        for (int64_t x = loss->tallied_columns.first; x < cgh_end(loss->tallied_columns); x++) {
            const double wanted = cgh_sample_at(real, (char *)rows + row * stride, 2 * x),
                         rank = cgh_sample_at(real, (char *)rows + row * stride, 2 * x + 1);
            tally.pixels += rank > 0 || (rank < 0 && wanted > 0);
            tally.energy += rank != 0 ? wanted * wanted : 0;
        }
        loss->tallies[first_row + row] = tally;
    }
    return 0;
}

static cgh_status end_tally(void *state, int64_t layer, const cgh_runtime *runtime) {
    (void)runtime;
    amplitude_loss *loss = state;
    const cgh_span rows = covered(&loss->layers[layer], CGH_Y);
    for (int64_t row = rows.first; row < cgh_end(rows); row++) {
        loss->pixels += loss->tallies[row].pixels;
        loss->energy += loss->tallies[row].energy;
    }
    return CGH_OK;
}

typedef struct wavelength {
    amplitude_loss *loss;
    int colour;
} wavelength;

/* Either the layer's own planes claim their pixels, or the other layers' hide or share them. */
static void settle_with_planes(cgh_program *program, const wavelength *at, const cgh_plane *own,
                               bool of_own_layer) {
    const amplitude_loss *loss = at->loss;
    const cgh_span columns = covered(own->context, CGH_X);
    for (int i = 0; i < loss->count; i++) {
        const cgh_plane *other = loss->judged[i].source;
        const cgh_placed_layer *layer = other->context;
        if ((other->context == own->context) != of_own_layer ||
            (!of_own_layer && layer->image.is_black) ||
            cgh_overlap(columns, covered(layer, CGH_X)).count <= 0)
            continue;
        cgh_limit_to(program, loss->planes[i].rows);
        cgh_target_args *args = cgh_add_apply(program, &cgh_target_op, (double)columns.count);
        if (args)
            *args =
                (cgh_target_args){cgh_layer_args_of(own, at->colour),
                                  cgh_layer_args_of(other, at->colour), loss->judged[i].args.rank};
    }
    cgh_lift_limit(program);
}

static void write_layer_targets(cgh_program *program, const void *context, int64_t index) {
    const wavelength *at = context;
    amplitude_loss *loss = at->loss;
    const cgh_placed_layer *layer = &loss->layers[index];
    int plane = 0;
    while (plane < loss->count && loss->judged[plane].source->context != layer)
        plane++;
    if (plane == loss->count)
        return;
    const int64_t length = cgh_end(covered(layer, CGH_X));
    cgh_add_call(program, CGH_STEP_SOURCE, begin_tally, loss, index);
    cgh_begin_rows(program, covered(layer, CGH_Y), length);
    cgh_charge_to(program, CGH_STEP_SOURCE);
    cgh_add_clear(program, HIFFT_MAIN, 0, length);
    settle_with_planes(program, at, loss->judged[plane].source, true);
    settle_with_planes(program, at, loss->judged[plane].source, false);
    cgh_add_store(program, HIFFT_MAIN, target_rows(&loss->judged[plane]));
    cgh_add_io(program, CGH_EMIT, HIFFT_MAIN, length * cgh_value_bytes(program->setting.precision),
               tally_rows, loss);
    cgh_add_call(program, CGH_STEP_SOURCE, end_tally, loss, index);
}

static void add_targets(cgh_program *program, void *state, int colour) {
    const wavelength at = {state, colour};
    cgh_add_call(program, CGH_STEP_SOURCE, begin_wavelength, state, colour);
    cgh_add_laps(program, at.loss->solver->scene->layer_count, write_layer_targets, &at, sizeof at);
}

/* ---- Comparing ---- */

static void add_comparison(cgh_program *program, void *state, int index) {
    const amplitude_loss *loss = state;
    const judged_plane widest = {.args.count = (int32_t)loss->target_size[CGH_X]},
                       *plane = program->setting.is_outline ? &widest : &loss->judged[index];
    cgh_add_load(program, HIFFT_SECOND, target_rows(plane));
    cgh_add_shared_apply(program, &cgh_miss_op, plane->args.count,
                         plane == &widest ? NULL : &plane->args);
    cgh_add_store(program, HIFFT_SECOND, (cgh_window){ROW_SUMS, HIFFT_COLUMNS, .count = 1});
}

static cgh_status collect(void *state, int64_t plane, const cgh_runtime *runtime) {
    amplitude_loss *loss = state;
    const cgh_sample real = cgh_real_sample(loss->solver->scene);
    const void *sums = hifft_matrix_data(runtime->matrices[ROW_SUMS]);
    const cgh_span rows = loss->planes[plane].rows;
    for (int64_t row = rows.first; row < cgh_end(rows); row++) {
        loss->squares += cgh_sample_at(real, sums, 2 * row);
        loss->products += cgh_sample_at(real, sums, 2 * row + 1);
    }
    return CGH_OK;
}

/* At the scale that this finds, the gradient of the squared misses is that of the loss. So a fit
 * cannot gain by merely dimming the picture. */
static cgh_quality conclude(void *state) {
    amplitude_loss *loss = state;
    const double overlap = loss->products + loss->scale * loss->energy;
    const double light = loss->squares + loss->scale * (loss->products + overlap);
    cgh_quality quality = {loss->count,    loss->pixels,     loss->energy,
                           fmax(light, 0), loss->energy > 0, 0};
    if (light > 0 && overlap > 0) {
        const double unexplained = loss->squares - loss->products * loss->products / loss->energy;
        quality.loss = fmax(unexplained, 0) / light;
        quality.scale = light / overlap;
    }
    aim_at(loss, quality.scale);
    return quality;
}

static void free_loss(void *state) {
    amplitude_loss *loss = state;
    free(loss->planes);
    free(loss->judged);
    free(loss->tallies);
}

const cgh_loss_kind cgh_amplitude_loss = {
    sizeof(amplitude_loss), describe, declare,  list_planes, planes_for, add_targets,
    add_comparison,         collect,  conclude, free_loss};
