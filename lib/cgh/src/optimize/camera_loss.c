/* The squared difference between the amplitudes that a camera finds and those of the focal stack.
 */
#include <stdlib.h>

#include "demand.h"

/* A pair of sums for each row of each focus, on the host. */
enum { ROW_SUMS = CGH_AFTER_TARGETS };

/* An iris stops the light that is not wanted, so the margin can be held dark at little cost. But it
 * cannot make a sharp edge, and trying hard would ring far into the picture. */
static const double MARGIN_WEIGHT = 0.02, RIM_WEIGHT = 0.1;

typedef struct camera_loss {
    const cgh_scene *scene;
    cgh_aim *aim;
    cgh_targets targets;
    cgh_demand demand;
    cgh_miss_args misses[CGH_MOST_FOCUSES];
    cgh_verdict *rows; /* kept apart, so that the totals do not depend on the workers */
    cgh_verdict verdicts[CGH_MOST_FOCUSES];
} camera_loss;

static const cgh_span *fine_picture(const camera_loss *loss) {
    return loss->targets.picture[true];
}

static cgh_status describe(void *state, const cgh_solver *solver, cgh_aim *aim, cgh_needs *needs) {
    camera_loss *loss = state;
    const cgh_scene *scene = loss->scene = solver->scene;
    /* Intensity has twice the band of the field. */
    const bool is_fine =
        scene->iris == 0 || scene->iris * fmax(scene->pitch[CGH_Y] / scene->pitch[CGH_X], 1) > 0.5;
    CGH_TRY(cgh_targets_describe(&loss->targets, solver, !is_fine, needs));
    const cgh_span *picture = fine_picture(loss);
    *(loss->aim = aim) = (cgh_aim){
        .focuses = loss->targets.stack.focuses,
        .focus_count = loss->targets.stack.focus_count,
        .is_fine = is_fine,
        .rows = scene->iris > 0 ? (cgh_span){0, scene->size[CGH_Y] << is_fine} : picture[CGH_Y],
        .judged_rows = picture[CGH_Y]};
    loss->demand = (cgh_demand){&loss->targets, .aim = aim};
    needs->held_bytes += (double)cgh_most_demand_cells(&loss->targets) * sizeof(double) +
                         (double)picture[CGH_Y].count * sizeof *loss->rows;
    return CGH_OK;
}

static void declare(const void *state, cgh_setting *setting) {
    const camera_loss *loss = state;
    cgh_targets_declare(&loss->targets, setting);
    setting->matrices[ROW_SUMS] = (cgh_matrix){cgh_end(loss->aim->rows), loss->aim->focus_count,
                                               HIFFT_ON_HOST, setting->precision};
}

static cgh_status start(void *state, const cgh_runtime *runtime) {
    camera_loss *loss = state;
    loss->demand.cells = calloc((size_t)cgh_most_demand_cells(&loss->targets), sizeof(double));
    loss->rows = calloc((size_t)fine_picture(loss)[CGH_Y].count, sizeof *loss->rows);
    return loss->demand.cells && loss->rows ? cgh_targets_start(&loss->targets, runtime)
                                            : cgh_out_of_memory(runtime->caller->error);
}

static void add_targets(cgh_program *program, void *state, int colour) {
    camera_loss *loss = state;
    cgh_add_targets(program, &loss->targets, colour);
    cgh_add_demand(program, &loss->demand, colour);
}

/* ---- Comparing ---- */

static cgh_box judged_box(const camera_loss *loss, bool is_fine) {
    const cgh_span across = cgh_judged_span(fine_picture(loss)[CGH_X]),
                   down = cgh_judged_span(fine_picture(loss)[CGH_Y]);
    const int64_t spacing = is_fine ? 1 : 2;
    return (cgh_box){(int32_t)(across.first / spacing), (int32_t)(down.first / spacing),
                     (int32_t)cgh_divide_up(across.count, spacing),
                     (int32_t)cgh_divide_up(down.count, spacing)};
}

static void take_aim(void *state, int focus, double scale, double weight) {
    camera_loss *loss = state;
    const bool is_fine = loss->aim->is_fine;
    const double gain = is_fine ? weight / 4 : weight;
    loss->misses[focus] =
        (cgh_miss_args){.picture = cgh_picture_box(&loss->targets, is_fine),
                        .judged = judged_box(loss, is_fine),
                        .width = (int32_t)(loss->scene->size[CGH_X] << is_fine),
                        .scale = (float)scale,
                        .gain = (float)gain,
                        .rim_gain = (float)(loss->scene->iris > 0 ? gain * RIM_WEIGHT : gain),
                        .margin_gain = (float)(loss->scene->iris > 0 ? gain * MARGIN_WEIGHT : 0)};
}

static cgh_slab subframe_slab(const cgh_focused_light *light, int subframe) {
    return (cgh_slab){light->slab.matrix, light->slab.top + subframe * light->subframe_rows};
}

/* Begins a pass with the targets and the intensity in the second buffer, and the last subframe's
 * field in the main one. */
static void expose(cgh_program *program, const camera_loss *loss, const cgh_focused_light *light,
                   cgh_span rows) {
    const cgh_propagator *propagator = light->propagator;
    const cgh_window targets = cgh_target_rows(&loss->targets, propagator->is_fine, light->focus);
    const int64_t length = propagator->geometry.grid[CGH_X] << propagator->is_fine;
    const int count = loss->scene->subframes;
    cgh_begin_rows(program, rows, length);
    cgh_charge_to(program, CGH_STEP_PROPAGATE);
    cgh_add_load(program, HIFFT_SECOND, targets);
    cgh_add_clear(program, HIFFT_SECOND, targets.count, length - targets.count);
    for (int subframe = 0; subframe < count; subframe = cgh_next_item(program, subframe, count)) {
        propagator->kind->take_rows(program, propagator, subframe_slab(light, subframe), rows.first,
                                    0);
        cgh_expose_args *args = cgh_add_apply(program, &cgh_expose_op, (double)length);
        if (args)
            *args = (cgh_expose_args){1 / (float)count, subframe > 0};
    }
}

static void add_comparison(cgh_program *program, void *state, const cgh_focused_light *light,
                           bool returns) {
    camera_loss *loss = state;
    const cgh_propagator *propagator = light->propagator;
    const cgh_span rows = loss->aim->rows;
    const int count = returns ? loss->scene->subframes : 0;
    const double length = (double)(propagator->geometry.grid[CGH_X] << propagator->is_fine);
    expose(program, loss, light, rows);
    for (int i = 0; i < count; i = cgh_next_item(program, i, count)) {
        if (i > 0) {
            propagator->kind->put_rows(program, propagator, subframe_slab(light, count - i),
                                       rows.first);
            propagator->kind->take_rows(program, propagator, subframe_slab(light, count - 1 - i),
                                        rows.first, 0);
        }
        cgh_add_shared_apply(program, &cgh_pull_op, length, &loss->misses[light->focus]);
    }
    /* The sums use up the second buffer. Before the last transform, they can share its kernel. */
    cgh_add_shared_apply(program, &cgh_tally_op, length, &loss->misses[light->focus]);
    cgh_add_store(program, HIFFT_SECOND,
                  (cgh_window){ROW_SUMS, HIFFT_COLUMNS, .matrix_start = light->focus, .count = 1});
    if (returns)
        propagator->kind->put_rows(program, propagator, light->slab, rows.first);
}

/* Sums of misses keep their precision where those of the amplitudes would cancel. */
cgh_likeness cgh_likeness_of_tally(const cgh_scene *scene, const void *sums, int64_t rows,
                                   double area, double scale, double count, double energy) {
    double squares = 0, products = 0;
    for (int64_t row = 0; row < rows; row++) {
        squares += area * cgh_sample_at(cgh_real_sample(scene), sums, 2 * row);
        products += area * cgh_sample_at(cgh_real_sample(scene), sums, 2 * row + 1);
    }
    const double overlap = products + scale * energy;
    return (cgh_likeness){count, squares + scale * (products + overlap), energy, overlap};
}

/* For the same reason, the average focus's energy serves for any. */
static cgh_likeness likeness(const void *state, int focus, const cgh_runtime *runtime) {
    const camera_loss *loss = state;
    const cgh_aim *aim = loss->aim;
    const cgh_miss_args *miss = &loss->misses[focus];
    const char *sums = hifft_matrix_data(runtime->matrices[ROW_SUMS]);
    const double area = aim->is_fine ? 0.25 : 1,
                 judged = (double)miss->judged.width * miss->judged.height;
    return cgh_likeness_of_tally(loss->scene,
                                 sums + (focus * cgh_end(aim->rows) + aim->rows.first) *
                                            cgh_value_bytes(loss->scene->precision),
                                 aim->rows.count, area, (double)miss->scale, area * judged,
                                 aim->energy * judged /
                                     ((double)miss->picture.width * miss->picture.height));
}

/* ---- Judging ---- */

static int judge_rows(void *state, int64_t first_row, int64_t count, void *rows, int64_t stride) {
    const camera_loss *loss = state;
    const cgh_span *picture = fine_picture(loss), judged = cgh_judged_span(picture[CGH_X]);
    const cgh_sample real = cgh_real_sample(loss->scene);
    for (int64_t row = 0; row < count; row++) {
        const char *pairs = (char *)rows + row * stride;
        cgh_verdict sum = {0};
        for (int64_t x = picture[CGH_X].first; x < cgh_end(picture[CGH_X]); x++) {
            const double wanted = cgh_sample_at(real, pairs, 2 * x),
                         found = cgh_sample_at(real, pairs, 2 * x + 1);
            sum.light += found;
            if (x >= judged.first && x < cgh_end(judged))
                cgh_likeness_add(&sum.likeness, cgh_likeness_of(found, wanted * wanted));
        }
        loss->rows[first_row + row - picture[CGH_Y].first] = sum;
    }
    return 0;
}

static cgh_status sum_judged_rows(void *state, int64_t focus, const cgh_runtime *runtime) {
    (void)runtime;
    camera_loss *loss = state;
    const cgh_span all = {0, fine_picture(loss)[CGH_Y].count}, judged = cgh_judged_span(all);
    const double samples = 4 * (double)loss->scene->size[CGH_X] * (double)loss->scene->size[CGH_Y];
    cgh_verdict sum = {0};
    for (int64_t row = 0; row < all.count; row++) {
        sum.light += loss->rows[row].light / samples;
        if (row >= judged.first && row < cgh_end(judged))
            cgh_likeness_add(&sum.likeness, loss->rows[row].likeness);
    }
    loss->verdicts[focus] = sum;
    return CGH_OK;
}

static void add_judgement(cgh_program *program, void *state, const cgh_focused_light *light) {
    const camera_loss *loss = state;
    expose(program, loss, light, loss->aim->judged_rows);
    cgh_add_io(program, CGH_EMIT, HIFFT_SECOND,
               cgh_end(fine_picture(loss)[CGH_X]) * cgh_value_bytes(loss->scene->precision),
               judge_rows, state);
    cgh_add_call(program, CGH_STEP_PROPAGATE, sum_judged_rows, state, light->focus);
}

static cgh_verdict verdict(const void *state, int focus) {
    return ((const camera_loss *)state)->verdicts[focus];
}

static void stop(void *state, const cgh_runtime *runtime) {
    cgh_targets_stop(&((camera_loss *)state)->targets, runtime);
}

static void free_loss(void *state) {
    camera_loss *loss = state;
    cgh_targets_free(&loss->targets);
    free(loss->demand.cells);
    free(loss->rows);
}

const cgh_loss_kind cgh_camera_loss = {
    sizeof(camera_loss), describe, declare,       start,   add_targets, NULL,     take_aim,
    add_comparison,      likeness, add_judgement, verdict, stop,        free_loss};
