/* The cases of the ops for the eye. */
#include "choices.h"

static void set_up_converge(trial *own) {
    own->args.converge =
        (cgh_converge_args){some_tilt(),
                            {some_carrier(true), some_carrier(true), some_carrier(own->round % 2)},
                            some_width(own, own->length)};
}

static float some_float(double most) {
    return (float)uniform(-most, most);
}

static void set_up_pupil(trial *own) {
    const float length = (float)own->length, lines = (float)own->line_count;
    own->args.pupil = (cgh_pupil_args){
        {(int32_t)(own->first_line + own->line_count / 2), (int32_t)own->length / 3},
        {2 / lines, 3 / length},
        {some_float(0.5), some_float(0.5)},
        .sharpness = 4,
        .defocus = some_float(1),
        .coma = some_float(0.1),
        .spherical = some_float(0.1),
        .turns_a_bin = {some_float(0.5) / lines, some_float(0.5) / length},
        .cycles = {{some_float(2), some_float(0.2), some_float(0.1)},
                   {some_float(1), some_float(0.1), some_float(0.2)}},
        .gain = 0.5F};
}

static void set_up_weigh(trial *own) {
    const cgh_span values = some_of(own, (cgh_span){0, own->length});
    cgh_weigh_args *args = &own->args.weigh;
    *args = (cgh_weigh_args){
        .first = (int32_t)values.first, .count = (int32_t)values.count, .add = !choose(own, 2)};
    for (int i = 0; i < CGH_MOST_NODES; i++) {
        args->slope[i] = some_float(0.1) / (float)values.count;
        args->offset[i] = 1 + some_float(0.05);
    }
}

const op_case eye_cases[] = {{&cgh_converge_op, set_up_converge, LONG_PHASES, 0, NULL},
                             {&cgh_pupil_op, set_up_pupil, ROUNDING, 0, NULL},
                             {&cgh_weigh_op, set_up_weigh, ROUNDING, 0, NULL},
                             {0}};
