/* One restart of the binary search, and one pixel's effect on it. Sums are doubles in either
 * precision, because a flip changes them by one part in the number of pixels. */
#ifndef CGH_FORMULAS_RESTART_H
#define CGH_FORMULAS_RESTART_H

#include "ops/formulas/random.h"
#include "ops/formulas/waves.h"
#include "ops/search_ops.h"

typedef struct restart {
    cgh_standing *standing;
    cgh_focus *foci;
    uint32_t *bits; /* pixel i is bit i % 32 of word i / 32 */
    const cgh_emitter *points;
    const double *weights;
    uint32_t index;
} restart;

CGH_INLINE restart restart_in(const cgh_search_args *args, int32_t row, void *line) {
    cgh_standing *standing = (cgh_standing *)line;
    cgh_focus *foci = (cgh_focus *)(standing + 1);
    const restart own = {standing,
                         foci,
                         (uint32_t *)(foci + args->points.count),
                         args->points.HERE(on),
                         args->HERE(weights_on),
                         (uint32_t)row};
    return own;
}

CGH_INLINE bool is_clear(const restart *own, int64_t pixel) {
    return own->bits[pixel / CGH_WORD_BITS] >> pixel % CGH_WORD_BITS & 1;
}

CGH_INLINE random_words draw_for(const cgh_search_args *args, const restart *own, uint32_t point) {
    const random_words counter = {{point, args->iteration, own->index, args->colour}};
    return philox(counter, args->seed);
}

CGH_INLINE cgh_focus first_focus(const cgh_search_args *args, const restart *own, int32_t point) {
    const cgh_focus focus = {0, 0, draw_for(args, own, (uint32_t)point).v[0] * 0x1p-32};
    return focus;
}

/* A random order that needs no table. Each round permutes the numbers of `index_bits` bits, and
 * one that lands beyond the pixels goes round again. */
CGH_INLINE int64_t pixel_at_visit(const cgh_search_args *args, random_words key, int64_t visit) {
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15U, mask = ((uint64_t)1 << args->index_bits) - 1;
    uint64_t index = (uint64_t)visit;
    do {
        for (int round = 0; round < 3; round++) {
            index = (index + key.v[round]) * golden_ratio & mask;
            index ^= index >> (args->index_bits / 2 + 1);
        }
    } while (index >= (uint64_t)args->pixels);
    return (int64_t)index;
}

/* The light that falls on a pixel, conjugated as the points' waves are. */
CGH_INLINE complex_value lighting(const cgh_search_args *args, int32_t row, int32_t column) {
    return scaled(
        phasor(carrier_turns(&args->carrier, args->carrier.turns_per_metre != 0, row, column)),
        args->beam.on_host ? beam_at(&args->beam, row, column) : 1);
}

/* The conjugate of what a pixel sends to a point, before its weight. */
CGH_INLINE complex_value wave_at(const cgh_search_args *args, cgh_emitter point, int32_t row,
                                 int32_t column, complex_value light) {
    return times(point_wave(&args->points, point, row, column), light);
}

/* One point's share of the real field that is thresholded. */
CGH_INLINE real fringe_of(cgh_focus focus, complex_value wave) {
    return times(wave, phasor((real)focus.turns)).re;
}

CGH_INLINE cgh_focus with_wave(cgh_focus focus, complex_value wave, double weight) {
    focus.re += weight * (double)wave.re;
    focus.im += weight * (double)wave.im;
    return focus;
}

CGH_INLINE double amplitude_of(cgh_focus focus) {
    return sqrt(focus.re * focus.re + focus.im * focus.im);
}

typedef struct score {
    double mean, variance;
    double value; /* the objective, with its deviation softened */
} score;

/* From the sums of the amplitudes' differences from `centre`, and of their squares. */
CGH_INLINE score score_of(const cgh_search_args *args, double blur, double centre, double sum,
                          double squares) {
    const double each = 1.0 / args->points.count, shift = sum * each;
    const double spread = squares * each - shift * shift, variance = spread > 0 ? spread : 0;
    const score result = {centre + shift, variance,
                          centre + shift - args->alpha * sqrt(variance + blur * blur)};
    return result;
}

CGH_INLINE score present_score(const cgh_search_args *args, const restart *own, double blur) {
    const double centre = amplitude_of(own->foci[0]);
    double sum = 0, squares = 0;
    for (int32_t point = 0; point < args->points.count; point++) {
        const double difference = amplitude_of(own->foci[point]) - centre;
        sum += difference;
        squares += difference * difference;
    }
    return score_of(args, blur, centre, sum, squares);
}

/* The margin keeps rounding from flipping pixels that no point sees. */
CGH_INLINE bool is_better(double value, score present) {
    return value > present.value + 1e-13 * present.mean;
}

CGH_INLINE void flip_bit(const restart *own, int64_t pixel) {
    own->standing->clear_pixels += is_clear(own, pixel) ? -1 : 1;
    own->standing->flips++;
    own->bits[pixel / CGH_WORD_BITS] ^= 1U << pixel % CGH_WORD_BITS;
}

/* After the last visit of an iteration. */
CGH_INLINE void end_iteration(const cgh_search_args *args, const restart *own) {
    const score present = present_score(args, own, 0);
    cgh_standing *standing = own->standing;
    standing->mean = present.mean;
    standing->deviation = sqrt(present.variance);
    if (args->iteration == 0)
        standing->first_mean = present.mean;
    standing->is_settled = standing->flips < args->fewest_flips;
    standing->flips = 0;
}

#endif
