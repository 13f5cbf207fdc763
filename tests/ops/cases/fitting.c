/* The cases of the ops for the optimisers. */
#include "choices.h"

static cgh_box some_box(const trial *own) {
    const cgh_span across = some_of(own, (cgh_span){0, own->length}),
                   down = some_of(own, rows_around(own));
    return (cgh_box){(int32_t)across.first, (int32_t)down.first, (int32_t)across.count,
                     (int32_t)down.count};
}

/* Away from zero, where a root or a quotient would magnify the rounding. */
static void make_positive(const trial *own, hifft_buffer buffer) {
    for (int64_t index = 0; index < own->line_count; index++) {
        void *line = line_in(own, own->lines[buffer], index);
        for (int64_t i = 0; i < 2 * own->length; i++)
            set_real(own->precision, line, i, 0.05 + 0.9 * fabs(real_at(own->precision, line, i)));
    }
}

static void set_up_blur(trial *own) {
    const int64_t width = own->first_line + own->line_count + choose(own, 9);
    own->args.blur = (cgh_blur_args){
        (int32_t)width,
        {(float)(uniform(0, 20) / (double)width), (float)(uniform(0, 20) / (double)own->length)},
        {(float)(uniform(1, 3) / (double)width), (float)(uniform(1, 3) / (double)own->length)},
        (float)uniform(0.5, 1)};
}

static void set_up_overlay(trial *own) {
    make_positive(own, HIFFT_MAIN);
    own->args.box = some_box(own);
}

static void set_up_expose(trial *own) {
    own->args.expose = (cgh_expose_args){(float)uniform(0.1, 1), choose(own, 2)};
}

static void set_up_blend(trial *own) {
    own->args.blend =
        (cgh_blend_args){(int32_t)(1 + random_below(own->length)),
                         (float)(uniform(0, 0.3) + 0.7 * choose(own, 2)), choose(own, 2)};
}

static void set_up_miss(trial *own) {
    make_positive(own, HIFFT_SECOND);
    for (int64_t i = 0; i < own->line_count; i++)
        set_real(own->precision, line_in(own, own->lines[HIFFT_SECOND], i),
                 2 * random_below(own->length), (double)CGH_FREE);
    own->args.miss = (cgh_miss_args){
        some_box(own),          some_box(own),          some_width(own, own->length),
        (float)uniform(0.5, 2), (float)uniform(0.1, 1), (float)uniform(0.1, 1),
        (float)uniform(0, 0.1)};
}

/* The gain keeps double phase from its greatest amplitude, where its angle is ill-conditioned. */
static void set_up_guess(trial *own) {
    own->args.guess = (cgh_guess_args){(cgh_first_guess)(own->round % 3),
                                       some_seed(),
                                       some_width(own, own->length),
                                       choose(own, 8),
                                       choose(own, 3),
                                       0.6F,
                                       (float)uniform(0, 1),
                                       (float)uniform(0, 0.5)};
}

/* There are eight levels, and the phases round one of them are out of reach. The rate keeps a
 * pixel's light from cancelling, where its phase would be ill-conditioned. */
static void set_up_phase(trial *own) {
    enum { CELLS = 64, LEVELS = 8 };
    void *table = scratch(CELLS, 2 * sizeof(double));
    for (int64_t cell = 0; cell < CELLS; cell++) {
        const double level = rint((double)cell * LEVELS / CELLS);
        set_real(own->precision, table, 2 * cell, remainder(level / LEVELS, 1));
        set_real(own->precision, table, 2 * cell + 1, (level == 3 ? -0.5 : 0.5) / LEVELS);
    }
    own->args.phase =
        (cgh_phase_args){.carrier = some_carrier(own->round / 8 % 2),
                         .rule = (cgh_phase_rule)((own->round + CGH_DESCEND) % 4),
                         .width = some_width(own, own->length),
                         .cells = CELLS,
                         .levels_on_host = table,
                         .levels_on_gpu = on_gpu(own, table, sizeof(double[CELLS][2])),
                         .rate = uniform(0.1, 0.5),
                         .momentum = choose(own, 2) ? 0 : 0.9,
                         .locked_within = uniform(-0.5, 0.5),
                         .locks_within = uniform(-0.5, 1.5),
                         .bias = choose(own, 2) ? 0.5F : 0,
                         .rounds = own->round / 4 % 2};
}

static void set_up_rotate(trial *own) {
    own->args.rotate = (cgh_rotate_args){some_width(own, own->length), choose(own, 2) ? -1 : 1};
}

static void set_up_snap(trial *own) {
    set_up_phase(own);
    const cgh_phase_args phase = own->args.phase;
    own->args.snap =
        (cgh_snap_args){phase.levels_on_host, phase.levels_on_gpu,    phase.width,
                        phase.cells,          (float)uniform(0, 0.1), own->round % 4 == 3};
}

const op_case fitting_cases[] = {{&cgh_blur_op, set_up_blur, ROUNDING, LEVEL_JUMPS / 10, NULL},
                                 {&cgh_overlay_op, set_up_overlay, ROUNDING, 0, NULL},
                                 {&cgh_expose_op, set_up_expose, ROUNDING, 0, NULL},
                                 {&cgh_pull_op, set_up_miss, ROUNDING, 0, NULL},
                                 {&cgh_tally_op, set_up_miss, ROUNDING, 0, accept_totals},
                                 {&cgh_guess_op, set_up_guess, ROUNDING, LEVEL_JUMPS / 10, NULL},
                                 {&cgh_blend_op, set_up_blend, LONG_PHASES, 0, NULL},
                                 {&cgh_bit_op, set_up_phase, LONG_PHASES, LEVEL_JUMPS / 10, NULL},
                                 {&cgh_phase_op, set_up_phase, LONG_PHASES, LEVEL_JUMPS / 10, NULL},
                                 {&cgh_rotate_op, set_up_rotate, ROUNDING, 0, NULL},
                                 {&cgh_snap_op, set_up_snap, ROUNDING, LEVEL_JUMPS, NULL},
                                 {0}};
