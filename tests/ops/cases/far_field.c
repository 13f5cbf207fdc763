/* The cases of the ops for the far field. */
#include "choices.h"

static cgh_beam_args some_beam(trial *own, int32_t width, int64_t height) {
    const bool has_image = choose(own, 2) && width * height < 1 << 18;
    const mirrored table = some_reals(own, width + height + (has_image ? width * height : 0), 0);
    return (cgh_beam_args){table.on[0], table.on[1], width, (int32_t)height,
                           .has_image = has_image};
}

static void set_up_light(trial *own) {
    const int32_t gaps = own->length > 1 && own->round % 5 == 4;
    own->args.beam =
        some_beam(own, some_width(own, own->length >> gaps), own->first_line + own->line_count);
    own->args.beam.gaps = gaps;
    own->args.beam.undoes = own->round % 2;
    own->args.beam.copies = own->round / 2 % 2;
}

static void set_up_sum(trial *own) {
    own->args.sum = (cgh_sum_args){
        some_beam(own, some_width(own, own->length), own->first_line + own->line_count),
        own->round % 2, 1, -(float)choose(own, 2)};
}

/* Groups of up to `largest` spots, some of them empty, with three keys among them. */
static void set_up_spots(trial *own, int32_t groups, int32_t largest, int64_t stride) {
    enum { KEYS = 3 };
    int32_t *starts = scratch(groups + 1, sizeof *starts);
    for (int32_t i = 0; i < groups; i++)
        starts[i + 1] = starts[i] + largest - choose(own, largest + 1);
    const int64_t count = starts[groups] + 1;
    const mirrored keys = some_indices(own, count, (cgh_span){0, KEYS}),
                   down = some_reals(own, stride * 2 * KEYS, 0),
                   weights = some_reals(own, 2 * count, 0);
    own->args.spots = (cgh_spot_args){{starts, keys.on[0], down.on[0], weights.on[0]},
                                      {on_gpu(own, starts, (groups + 1) * (int64_t)sizeof *starts),
                                       keys.on[1], down.on[1], weights.on[1]},
                                      groups,
                                      (int32_t)stride};
}

static void set_up_spread(trial *own) {
    set_up_spots(own, some_width(own, own->length), 4, own->first_line + own->line_count);
    own->work *= 4;
}

static void set_up_collect(trial *own) {
    const int32_t largest = (int32_t)cgh_min(own->length, 40);
    set_up_spots(own, (int32_t)(own->first_line + own->line_count), largest, own->length);
    own->work *= largest;
}

/* One side is short, as with a grid of spots, or else each has up to a few hundred. */
static void set_up_mix(trial *own) {
    const int64_t most[3][2] = {{32, 1 << 20}, {1 << 20, 32}, {300, 300}},
                  *sides = most[own->round % 3];
    const int32_t inputs = some_width(own, cgh_min(own->length, sides[0])),
                  outputs = some_width(own, cgh_min(own->length, sides[1]));
    const mirrored matrix = some_reals(own, 2 * (int64_t)inputs * (outputs + CGH_PANEL), 0);
    own->args.mix = (cgh_mix_args){matrix.on[0], matrix.on[1], inputs, outputs};
    own->work *= inputs;
}

static void set_up_cast(trial *own) {
    const int32_t count = some_width(own, cgh_min(own->length, 4));
    double *places = scratch(3 * (int64_t)count, sizeof *places);
    for (int32_t i = 0; i < 3 * count; i++)
        places[i] = i % 3 == 2 ? uniform(0.05, 0.2) : uniform(-0.03, 0.03);
    own->args.cast = (cgh_cast_args){places,
                                     on_gpu(own, places, count * (int64_t)sizeof(double[3])),
                                     count,
                                     some_width(own, own->length),
                                     {PITCH, 0.9 * PITCH},
                                     WAVELENGTH,
                                     own->round % 2};
    own->work *= count;
}

/* The table ends within the lines, which are far from the first. */
static void set_up_chirp(trial *own) {
    const int32_t few = 1 + choose(own, 40);
    const int32_t many = (int32_t)cgh_min(
        (own->first_line + own->line_count / 2) * own->length / few + 1, INT32_MAX);
    const bool inputs_are_waves = own->round % 2 || many > 1 << 16;
    const int32_t waves = inputs_are_waves ? few : many;
    cgh_chirp *chirps = scratch(waves, sizeof *chirps);
    for (int32_t i = 0; i < waves; i++)
        chirps[i] = (cgh_chirp){some_seed(), some_seed(), some_seed()};
    own->args.chirp = (cgh_chirp_args){chirps,
                                       on_gpu(own, chirps, waves * (int64_t)sizeof *chirps),
                                       waves,
                                       inputs_are_waves ? many : few,
                                       few + choose(own, 3),
                                       choose(own, 2) ? 1 : CGH_PANEL,
                                       inputs_are_waves,
                                       choose(own, 2)};
}

static cgh_far_optics some_optics(const trial *own, double bins_x, double bins_y) {
    return (cgh_far_optics){{bins_x, bins_y},
                            {(float)uniform(0, 0.8), (float)uniform(0, 0.8)},
                            {(float)uniform(0, 0.1), (float)uniform(-0.1, 0)},
                            own->round % 2};
}

/* The picture is smooth and the lines cross its edges. */
static void set_up_sketch(trial *own) {
    const int32_t width = 9 - choose(own, 9), height = 7 - choose(own, 7),
                  stride = 1 + choose(own, 3);
    void *pairs = scratch((int64_t)width * height, 2 * sizeof(double));
    for (int64_t i = 0; i < (int64_t)width * height; i++) {
        set_real(own->precision, pairs, 2 * i, uniform(0.5, 1));
        set_real(own->precision, pairs, 2 * i + 1, choose(own, 8) == 1 ? 0.2 : 1);
    }
    const double bins = (double)(stride * own->line_count);
    own->args.sketch = (cgh_sketch_args){
        pairs,
        on_gpu(own, pairs, (int64_t)sizeof(double[2]) * width * height),
        {width, height},
        (int32_t)(-own->first_line * stride - (int64_t)bins / 2),
        stride,
        some_optics(own, 1.2 * bins + 1, 1.2 * (double)own->length),
        {(float)uniform(-0.4, -0.2), (float)uniform(-0.4, -0.2)},
        {(float)uniform(1.5, 2) * (float)width, (float)uniform(1.5, 2) * (float)height},
        (float)uniform(0.5, 1),
        !(own->round / 2 % 2),
        (uint32_t)choose(own, 9),
        some_seed()};
}

static void set_up_resample(trial *own) {
    const bool along_rows = own->round / 2 % 2;
    const double length = (double)own->length, step = 0.6 / (length + (double)own->line_count);
    own->args.resample = (cgh_resample_args){
        some_optics(own, 1.3 * length + 50, 1.3 * length + 50),
        {uniform(-0.5, 0), uniform(-0.5, 0) - (along_rows ? (double)own->first_line * step : 0)},
        step,
        (int32_t)(along_rows ? -choose(own, own->length) : -own->first_line),
        some_width(own, own->length),
        floor(length / 4) / length,
        (float)uniform(0.5, 1),
        along_rows,
        choose(own, 2)};
}

const op_case far_field_cases[] = {
    {&cgh_light_op, set_up_light, ROUNDING, 0, NULL},
    {&cgh_chirp_op, set_up_chirp, ROUNDING, 0, NULL},
    {&cgh_spread_op, set_up_spread, ROUNDING, 0, NULL},
    {&cgh_mix_op, set_up_mix, LONG_SUMS, 0, NULL},
    {&cgh_cast_op, set_up_cast, MANY_WAVES, 0, NULL},
    {&cgh_collect_op, set_up_collect, LONG_SUMS, 0, NULL},
    {&cgh_sum_op, set_up_sum, ROUNDING, 0, accept_totals},
    {&cgh_sketch_op, set_up_sketch, ROUNDING, LEVEL_JUMPS / 10, NULL},
    {&cgh_resample_op, set_up_resample, LONG_PHASES, 0, NULL},
    {0}};
