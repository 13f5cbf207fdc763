/* The cases of the ops for points, spectra and coding. */
#include "choices.h"

static void set_up_points(trial *own) {
    const int32_t fold = 1 + own->round % 3;
    cgh_points_args *args = &own->args.points;
    *args =
        some_points(own, 6 - choose(own, 7), some_width(own, fold * own->length), rows_around(own));
    args->fold = fold;
    args->behind = choose(own, 2) ? uniform(0.5, 1) : 0;
    own->work *= args->count;
}

static cgh_bins some_bins(const trial *own, cgh_span whole) {
    const cgh_span kept = some_of(own, whole);
    return (cgh_bins){kept.first, choose(own, 10) == 1 ? kept.first - 1 : cgh_end(kept) - 1};
}

/* The finer pitch puts the outer bins beyond the grazing wave. */
static void set_up_transfer(trial *own) {
    const bool is_fine = choose(own, 2);
    const double pitch = is_fine ? 0.3e-6 : PITCH,
                 distance = uniform(-1, 1) * (is_fine ? 1e-4 : 0.1);
    const double reach =
        own->is_typical ? 1 : fabs(distance) * WAVELENGTH / pitch * uniform(0.2, 1);
    const int64_t stride = 1 + choose(own, 3), width = stride * own->line_count;
    own->args.transfer = (cgh_transfer_args){
        .first_bin = -(width / 2) - own->first_line * stride,
        .bin_stride = stride,
        .passband = {some_bins(own, (cgh_span){-(width / 2), width}),
                     some_bins(own, (cgh_span){-(own->length / 2), own->length})},
        .bin_frequency = {1 / ((double)width * pitch), 1 / ((double)own->length * pitch)},
        .reach = {reach, 1.2 * reach},
        .wave_number_squared = 1 / (WAVELENGTH * WAVELENGTH),
        .least_fz_squared =
            fmax(1e-15 / (WAVELENGTH * WAVELENGTH),
                 1 / (WAVELENGTH * WAVELENGTH) -
                     (choose(own, 2) ? pow(uniform(0.1, 0.5) / pitch, 2) : HUGE_VAL)),
        .distance = distance,
        .scale = uniform(0.5, 1),
        .path = choose(own, 4) == 1 ? 0 : distance,
        .add = own->round % 2};
}

static void set_up_add(trial *own) {
    (void)own;
}

static void set_up_interleave(trial *own) {
    const int32_t fold = (int32_t)cgh_min(1 + (own->round + 3) % 7, own->length);
    own->args.interleave = (cgh_interleave_args){fold, some_width(own, own->length / fold)};
}

static void set_up_shrink(trial *own) {
    const int32_t fine = some_width(own, own->length), step = 40 - choose(own, 40);
    own->args.shrink = (cgh_shrink_args){fine, some_width(own, cgh_divide_up(fine, step))};
}

/* Every 36 rounds go through each quantity, sample and kind of carrier. */
static void set_up_coding(trial *own) {
    const cgh_sample samples[] = {CGH_UINT8, CGH_UINT16,
                                  own->precision == HIFFT_DOUBLE ? CGH_FLOAT64 : CGH_FLOAT32};
    const cgh_sample sample = samples[own->round / 6 % 3];
    const cgh_span columns = some_of(own, (cgh_span){0, own->length});
    own->args.coding =
        (cgh_coding_args){.carrier = some_carrier(own->round / 18 % 2),
                          .quantity = (cgh_quantity)(own->round % 6),
                          .sample = sample,
                          .levels = (sample == CGH_UINT16 ? 1 << 16 : 1 << 8) >> choose(own, 8),
                          .first_column = (int32_t)columns.first,
                          .width = (int32_t)columns.count,
                          .gain = uniform(0.5, 1.5),
                          .field_tilt = uniform(-0.5, 0.5),
                          .invert = choose(own, 2)};
}

static void set_up_decode(trial *own) {
    set_up_coding(own);
    own->args.coding.gaps = choose(own, 2);
    own->args.coding.width >>= own->args.coding.gaps;
}

/* Single precision cannot place a value among so many levels, so it may be off by one. */
static void accept_levels(const trial *own, const void *found, void *expected, tally *all) {
    const cgh_coding_args *args = &own->args.coding;
    const bool is_wide = args->sample == CGH_UINT16;
    for (int32_t i = 0; i < args->width; i++) {
        const int level = is_wide ? ((const uint16_t *)found)[i] : ((const uint8_t *)found)[i],
                  wanted = is_wide ? ((uint16_t *)expected)[i] : ((uint8_t *)expected)[i];
        const int apart = abs(level - wanted);
        const bool is_excused =
            is_wide && own->precision == HIFFT_SINGLE && (apart == 1 || apart == args->levels - 1);
        if (apart && !is_excused && all->wrong++ == 0)
            all->first_wrong = format("level %d of a line in round %d is %d, not %d", i, own->round,
                                      level, wanted);
    }
    all->compared += args->width;
    memcpy(expected, found, (size_t)args->width << is_wide);
}

static void accept_samples(const trial *own, hifft_buffer buffer, const void *found, void *expected,
                           tally *all) {
    const cgh_coding_args *args = &own->args.coding;
    if (buffer == HIFFT_MAIN)
        return;
    if (args->quantity == CGH_AS_FIELD)
        accept_reals(own, own->precision, found, expected, 2 * (int64_t)args->width, 1, all);
    else if (args->quantity == CGH_AS_INTENSITY || args->sample > CGH_UINT16)
        accept_reals(own, own->precision, found, expected, args->width, 1, all);
    else
        accept_levels(own, found, expected, all);
}

const op_case waves_cases[] = {
    {&cgh_points_op, set_up_points, LONG_PHASES, 0, NULL},
    {&cgh_transfer_op, set_up_transfer, LONG_PHASES, 0, NULL},
    {&cgh_add_op, set_up_add, EXACT, 0, NULL},
    {&cgh_interleave_op, set_up_interleave, EXACT, 0, NULL},
    {&cgh_encode_op, set_up_coding, LONG_PHASES, LEVEL_JUMPS, accept_samples},
    {&cgh_decode_op, set_up_decode, LONG_PHASES, 0, NULL},
    {&cgh_measure_op, set_up_coding, ROUNDING, 0, accept_totals},
    {&cgh_shrink_op, set_up_shrink, ROUNDING, 0, NULL},
    {&cgh_normalise_op, set_up_add, ROUNDING, 0, NULL},
    {0}};
