/* The arguments that each op is tried with, and how close it must come to its plain form. */
#include "base/base.h"
#include "trial.h"

/* Devices fuse different multiplications and additions, and a GPU has its own sine. Each is good
 * to a few units in the last place, and a result adds up to a few dozen such terms. */
static const double ROUNDING[] = {1e-5, 1e-13};
/* A phase of up to a million turns is formed in double precision, whose rounding then shows. */
static const double LONG_PHASES[] = {1e-5, 1e-8};
/* A focus is the sum of some hundred waves of long phase. */
static const double MANY_WAVES[] = {3e-4, 1e-7};
/* Up to a thousand products, in another order. */
static const double LONG_SUMS[] = {1e-4, 1e-12};
static const double EXACT[] = {0, 0};
/* An error of 3e-7 turns moves about one value in 10,000 to the next of 256 levels. */
#define LEVEL_JUMPS 1e-4

static const double PITCH = 8e-6, WAVELENGTH = 532e-9;

/* ---- Random choices ---- */

/* A typical trial always gets 0. */
static int32_t choose(const trial *own, int64_t count) {
    return own->is_typical ? 0 : (int32_t)random_below(count);
}

static double uniform(double least, double most) {
    return least + (most - least) * random_fraction();
}

/* Often all of `whole`, and never empty. */
static cgh_span some_of(const trial *own, cgh_span whole) {
    const int64_t skipped = choose(own, 2) ? choose(own, whole.count) : 0,
                  left = whole.count - skipped;
    return (cgh_span){whole.first + skipped, left - (choose(own, 2) ? choose(own, left) : 0)};
}

static int32_t some_width(const trial *own, int64_t most) {
    return (int32_t)some_of(own, (cgh_span){0, most}).count;
}

static uint64_t some_seed(void) {
    return (uint64_t)random_below(INT64_C(1) << 32) << 32 |
           (uint64_t)random_below(INT64_C(1) << 32);
}

static cgh_tilt some_tilt(void) {
    return (cgh_tilt){uniform(-1, 1), uniform(-0.5, 0.5), uniform(-0.5, 0.5)};
}

static cgh_carrier some_carrier(bool curved) {
    return (cgh_carrier){.tilt = some_tilt(),
                         .source = {uniform(-0.01, 0.01), uniform(-0.01, 0.01), uniform(0.01, 0.2)},
                         .pitch = {PITCH, 0.9 * PITCH},
                         .turns_per_metre = curved ? -1 / WAVELENGTH : 0};
}

/* ---- Layers ---- */

/* A table, on the host and on the GPU. */
typedef struct mirrored {
    const void *on[2];
} mirrored;

/* Fractions, about a third of them zero; or whole numbers below `whole_below`, unless that is 0. */
static mirrored some_reals(trial *own, int64_t count, int whole_below) {
    const size_t size = own->precision == HIFFT_DOUBLE ? sizeof(double) : sizeof(float);
    void *reals = scratch(count, size);
    for (int64_t i = 0; i < count; i++)
        set_real(own->precision, reals, i,
                 whole_below ? (double)random_below(whole_below) : fmax(uniform(-0.5, 1), 0));
    return (mirrored){{reals, on_gpu(own, reals, count * (int64_t)size)}};
}

/* Spreads `count` taps over some samples, which may enlarge or shrink them. */
static mirrored some_indices(trial *own, int64_t count, cgh_span samples) {
    int32_t *indices = scratch(count + 1, sizeof *indices);
    for (int64_t i = 0; i <= count; i++)
        indices[i] = (int32_t)(samples.first + i * samples.count / (count + 1));
    return (mirrored){{indices, on_gpu(own, indices, (count + 1) * (int64_t)sizeof *indices)}};
}

typedef struct image_parts {
    bool opacity, planes, phase;
} image_parts;

static void place_image(trial *own, cgh_layer_args *args, cgh_span columns, cgh_span rows,
                        image_parts has) {
    const int64_t width = 200 - choose(own, 200), height = 40 - choose(own, 40),
                  top = choose(own, 3), size = (height + 2) * width + 2;
    const mirrored none = {0}, amplitude = some_reals(own, size, 0),
                   opacity = has.opacity ? some_reals(own, size, 2) : none,
                   planes = has.planes ? some_reals(own, size, 3) : none,
                   phase = has.phase ? some_reals(own, size, 0) : none,
                   x = some_indices(own, columns.count, (cgh_span){0, width}),
                   y = some_indices(own, rows.count, (cgh_span){top, height}),
                   x_weight = some_reals(own, columns.count + 1, 0),
                   y_weight = some_reals(own, rows.count + 1, 0);
    for (int i = 0; i < 2; i++)
        *(i ? &args->on_gpu : &args->on_host) = (cgh_placed_image){
            .amplitude = amplitude.on[i],
            .opacity = opacity.on[i],
            .stride = width,
            .top = top,
            .x = {(int32_t)columns.first, (int32_t)columns.count, x.on[i], x_weight.on[i]},
            .y = {(int32_t)rows.first, (int32_t)rows.count, y.on[i], y_weight.on[i]},
            .planes = {planes.on[i], width, top, x.on[i], y.on[i]},
            .phase = {phase.on[i], width, top, x.on[i], y.on[i]}};
}

/* The trial's rows, and a few on each side. */
static cgh_span rows_around(const trial *own) {
    const int64_t first = cgh_max(own->first_line - 3, 0);
    return (cgh_span){first, own->first_line + own->line_count + 3 - first};
}

static cgh_layer_args some_layer(trial *own, int32_t fold, image_parts has) {
    cgh_layer_args args = {.tilt = some_tilt(),
                           .seed = some_seed(),
                           .layer = (uint32_t)choose(own, 1000),
                           .colour = (uint32_t)choose(own, 3),
                           .fold = fold,
                           .plane = choose(own, 3),
                           .behind = uniform(0.5, 1),
                           .random = !choose(own, 2),
                           .add = choose(own, 2)};
    cgh_span columns = some_of(own, (cgh_span){0, fold * own->length}),
             rows = some_of(own, rows_around(own));
    if (choose(own, 12) == 1)
        (choose(own, 2) ? &columns : &rows)->count = 0;
    place_image(own, &args, columns, rows, has);
    return args;
}

static void set_up_layer(trial *own) {
    own->args.layer = some_layer(own, 1 + own->round % 4, (image_parts){0});
}

static void set_up_mapped_layer(trial *own) {
    const int maps = 1 + choose(own, 3);
    own->args.layer =
        some_layer(own, 1 + own->round % 4, (image_parts){.planes = maps & 1, .phase = maps & 2});
}

static void set_up_mask(trial *own) {
    own->args.layer = some_layer(own, 1, (image_parts){.opacity = true, .planes = choose(own, 2)});
    own->args.layer.mixes_power = own->round % 2;
    own->args.layer.backdrop_step = own->args.layer.on_host.planes.values && own->round / 2 % 2;
}

static void set_up_backdrop(trial *own) {
    own->args.layer =
        some_layer(own, 1, (image_parts){.opacity = true, .planes = true, .phase = choose(own, 2)});
    own->args.layer.backdrop_step = 1 + choose(own, 2);
}

/* ---- Points and spectra ---- */

/* A near point reaches only some of the pixels. The first point is never near: in a search,
 * flipping a pixel that no point sees is a tie, which rounding would decide. */
static cgh_points_args some_points(trial *own, int32_t count, int32_t width, cgh_span rows) {
    cgh_emitter *points = scratch(count + 1, sizeof *points);
    for (int32_t i = 0; i < count; i++) {
        const double z = (i > 0 && choose(own, 2) ? uniform(1e-3, 5e-3) : uniform(0.1, 0.3)) *
                         (choose(own, 2) ? -1 : 1);
        points[i] = (cgh_emitter){uniform(0, width) * PITCH,
                                  uniform((double)rows.first, (double)cgh_end(rows)) * PITCH, z,
                                  uniform(0.5, 1) * z * z, uniform(-0.5, 0.5)};
    }
    return (cgh_points_args){.on_host = points,
                             .on_gpu = on_gpu(own, points, (count + 1) * (int64_t)sizeof *points),
                             .tilt = some_tilt(),
                             .count = count,
                             .width = width,
                             .pitch = {PITCH, PITCH},
                             .wavelength = WAVELENGTH};
}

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

/* ---- Coding ---- */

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

/* A line's totals are summed in another order, and their rounding grows like a random walk. */
static void accept_totals(const trial *own, hifft_buffer buffer, const void *found, void *expected,
                          tally *all) {
    if (buffer == HIFFT_MAIN)
        accept_reals(own, own->precision, found, expected, 2 * own->length, 1, all);
    else
        accept_reals(own, own->precision, found, expected, 2, sqrt((double)own->length), all);
}

/* ---- Fitting ---- */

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

static void set_up_paint(trial *own) {
    own->args.layer =
        some_layer(own, 1, (image_parts){.opacity = choose(own, 2), .planes = choose(own, 2)});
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

/* ---- The far field ---- */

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

static void set_up_snap(trial *own) {
    set_up_phase(own);
    const cgh_phase_args phase = own->args.phase;
    own->args.snap =
        (cgh_snap_args){phase.levels_on_host, phase.levels_on_gpu,    phase.width,
                        phase.cells,          (float)uniform(0, 0.1), own->round % 4 == 3};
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

/* ---- The eye ---- */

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

/* ---- The search ---- */

/* Thresholds the pixels before `end`, as an earlier pass would have. */
static void threshold_until(const trial *own, int64_t end) {
    trial earlier = *own;
    earlier.op = &cgh_threshold_op;
    earlier.args.search.end_visit = end;
    run_plain_form(&earlier, own->lines);
}

/* A GPU gives each point a lane, up to a warp, so some rounds have more points than that. The
 * deviation of a lone point is only rounding, so it is given no weight. */
static void set_up_search(trial *own) {
    const int32_t counts[] = {16, 1, 2, 3, 7, 37}, count = counts[own->round % COUNT(counts)],
                  width = own->is_typical ? 64 : 1 + choose(own, 24),
                  height = own->is_typical ? 64 : 1 + choose(own, 12);
    double *weights = scratch(count, sizeof *weights);
    for (int32_t i = 0; i < count; i++)
        weights[i] = uniform(0.5, 2);
    cgh_search_args *args = &own->args.search;
    *args =
        (cgh_search_args){.points = some_points(own, count, width, (cgh_span){0, height}),
                          .weights_on_host = weights,
                          .weights_on_gpu = on_gpu(own, weights, count * (int64_t)sizeof *weights),
                          .carrier = some_carrier(choose(own, 2)),
                          .seed = some_seed(),
                          .colour = (uint32_t)choose(own, 3),
                          .pixels = (int64_t)width * height,
                          .alpha = count > 1 ? uniform(0, 1) : 0,
                          .softness = choose(own, 2) ? 0 : 0.1};
    if (choose(own, 2)) {
        void *table = scratch(width + height, sizeof(double));
        for (int32_t i = 0; i < width + height; i++)
            set_real(own->precision, table, i, uniform(0.5, 1));
        args->beam =
            (cgh_beam_args){table, on_gpu(own, table, (width + height) * (int64_t)sizeof(double)),
                            width, .height = height};
    }
    while ((args->pixels - 1) >> args->index_bits)
        args->index_bits++;
    const int64_t bytes = (int64_t)(sizeof(cgh_standing) + (size_t)count * sizeof(cgh_focus)) +
                          4 * cgh_divide_up(args->pixels, CGH_WORD_BITS);
    own->length = cgh_divide_up(bytes, 2 * sizeof(double));
    own->line_count = cgh_min(own->line_count, own->is_typical ? 256 : 6);
    own->work = (double)(own->line_count * args->pixels * count);
    fill_lines(own);
}

static void set_up_threshold(trial *own) {
    set_up_search(own);
    cgh_search_args *args = &own->args.search;
    const cgh_span words = some_of(own, (cgh_span){0, cgh_divide_up(args->pixels, CGH_WORD_BITS)});
    if (words.first > 0)
        threshold_until(own, words.first * CGH_WORD_BITS);
    args->first_visit = words.first * CGH_WORD_BITS;
    args->end_visit = cgh_min(cgh_end(words) * CGH_WORD_BITS, args->pixels);
}

static void set_up_flip(trial *own) {
    set_up_search(own);
    cgh_search_args *args = &own->args.search;
    threshold_until(own, args->pixels);
    ((cgh_standing *)line_in(own, own->lines[HIFFT_MAIN], 0))->is_settled = choose(own, 4) == 1;
    const cgh_span visits = some_of(own, (cgh_span){0, args->pixels});
    args->iteration = 1 + (uint32_t)choose(own, 5);
    args->first_visit = visits.first;
    args->end_visit = cgh_end(visits);
    args->fewest_flips = choose(own, 20);
}

/* The bits and the counts must be equal, so every flip must be the same. */
static void accept_restart(const trial *own, hifft_buffer buffer, const void *found, void *expected,
                           tally *all) {
    accept_reals(own, HIFFT_DOUBLE, found, expected, offsetof(cgh_standing, flips) / sizeof(double),
                 1, all);
    if (buffer == HIFFT_MAIN)
        accept_reals(own, HIFFT_DOUBLE, (const cgh_standing *)found + 1,
                     (cgh_standing *)expected + 1, 3 * (int64_t)own->args.search.points.count, 1,
                     all);
}

const op_case *case_of(const hifft_op *op) {
    static const op_case cases[] = {
        {&cgh_layer_op, set_up_layer, LONG_PHASES, 0, NULL},
        {&cgh_mapped_layer_op, set_up_mapped_layer, LONG_PHASES, 0, NULL},
        {&cgh_backdrop_op, set_up_backdrop, LONG_PHASES, 0, NULL},
        {&cgh_mask_op, set_up_mask, ROUNDING, 0, NULL},
        {&cgh_random_phase_op, set_up_layer, ROUNDING, 0, NULL},
        {&cgh_points_op, set_up_points, LONG_PHASES, 0, NULL},
        {&cgh_transfer_op, set_up_transfer, LONG_PHASES, 0, NULL},
        {&cgh_add_op, set_up_add, EXACT, 0, NULL},
        {&cgh_interleave_op, set_up_interleave, EXACT, 0, NULL},
        {&cgh_encode_op, set_up_coding, LONG_PHASES, LEVEL_JUMPS, accept_samples},
        {&cgh_decode_op, set_up_decode, LONG_PHASES, 0, NULL},
        {&cgh_measure_op, set_up_coding, ROUNDING, 0, accept_totals},
        {&cgh_paint_op, set_up_paint, ROUNDING, 0, NULL},
        {&cgh_blur_op, set_up_blur, ROUNDING, LEVEL_JUMPS / 10, NULL},
        {&cgh_normalise_op, set_up_add, ROUNDING, 0, NULL},
        {&cgh_overlay_op, set_up_overlay, ROUNDING, 0, NULL},
        {&cgh_expose_op, set_up_expose, ROUNDING, 0, NULL},
        {&cgh_pull_op, set_up_miss, ROUNDING, 0, NULL},
        {&cgh_tally_op, set_up_miss, ROUNDING, 0, accept_totals},
        {&cgh_guess_op, set_up_guess, ROUNDING, LEVEL_JUMPS / 10, NULL},
        {&cgh_blend_op, set_up_blend, LONG_PHASES, 0, NULL},
        {&cgh_bit_op, set_up_phase, LONG_PHASES, LEVEL_JUMPS / 10, NULL},
        {&cgh_phase_op, set_up_phase, LONG_PHASES, LEVEL_JUMPS / 10, NULL},
        {&cgh_rotate_op, set_up_rotate, ROUNDING, 0, NULL},
        {&cgh_light_op, set_up_light, ROUNDING, 0, NULL},
        {&cgh_chirp_op, set_up_chirp, ROUNDING, 0, NULL},
        {&cgh_spread_op, set_up_spread, ROUNDING, 0, NULL},
        {&cgh_mix_op, set_up_mix, LONG_SUMS, 0, NULL},
        {&cgh_cast_op, set_up_cast, MANY_WAVES, 0, NULL},
        {&cgh_snap_op, set_up_snap, ROUNDING, LEVEL_JUMPS, NULL},
        {&cgh_collect_op, set_up_collect, LONG_SUMS, 0, NULL},
        {&cgh_sum_op, set_up_sum, ROUNDING, 0, accept_totals},
        {&cgh_sketch_op, set_up_sketch, ROUNDING, LEVEL_JUMPS / 10, NULL},
        {&cgh_resample_op, set_up_resample, LONG_PHASES, 0, NULL},
        {&cgh_converge_op, set_up_converge, LONG_PHASES, 0, NULL},
        {&cgh_pupil_op, set_up_pupil, ROUNDING, 0, NULL},
        {&cgh_weigh_op, set_up_weigh, ROUNDING, 0, NULL},
        {&cgh_threshold_op, set_up_threshold, MANY_WAVES, 0, accept_restart},
        {&cgh_flip_op, set_up_flip, MANY_WAVES, 0, accept_restart}};
    for (int i = 0; i < COUNT(cases); i++)
        if (cases[i].op == op)
            return &cases[i];
    fail_msg("the op \"%s\" has no case in " __FILE__, op->name);
    return NULL;
}
