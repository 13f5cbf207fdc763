/* The transfer function with no doubles, for single precision on a GPU. The phase is within 2e-7
 * of `transfer` in plain.h for up to a metre, and the band limit keeps the same bins.
 *
 * Frequencies count bins in y, so that a bin's square is exact in two floats. The compiler does
 * what depends on the line alone once for all the bins that a thread holds. */
#ifndef CGH_TRANSFER_NARROW_H
#define CGH_TRANSFER_NARROW_H

#include "ops/formulas/shapes.h"

CGH_INLINE wide joined(const float parts[2]) {
    return wide(parts[0], parts[1]);
}

CGH_INLINE wide lesser(wide a, wide b) {
    const bool is_first = a <= b;
    return wide(is_first ? a.high : b.high, is_first ? a.low : b.low);
}

/* The greatest bin whose square is at most `square`, or a negative number. A choice here would
 * become a branch, which the compiler repeats for every bin. */
CGH_INLINE float last_bin_within(wide square) {
    const float positive = fmaxf(square.high, 1e-30F), guess = rintf(positive * rsqrtf(positive));
    return guess - (float)!(wide(guess) * guess <= square);
}

CGH_INLINE complex_value transfer(const cgh_transfer_args *args, int32_t bin_x, int32_t bin_y) {
    const cgh_narrow_transfer *own = &args->narrow;
    const wide x_squared = wide((float)bin_x) * (float)bin_x;
    const wide left = joined(own->wave_number_squared) - x_squared * joined(own->x_weight);
    const float last_bin = last_bin_within(
        lesser(lesser(joined(own->x_bound[0]) - x_squared * joined(own->x_bound[1]),
                      joined(own->y_bound[0]) - x_squared * joined(own->y_bound[1])),
               joined(own->iris_squared) - x_squared * joined(own->x_weight)));

    const float y = (float)bin_y, y_squared = __fmul_rn(y, y), high = left.high - y_squared;
    const float low = ((left.high - high) - y_squared) + (left.low - fmaf(y, y, -y_squared));
    const wide fz = wide_root(wide(high, low));
    const float distance = own->distance[0], product = __fmul_rn(distance, fz.high);
    const float turns =
        fmaf(distance, fz.low,
             fmaf(own->distance[1], fz.high, fmaf(distance, fz.high, -rintf(product))));
    const float angle = turns * (float)(2 * M_PI);
    return scaled(complex_of(__cosf(angle), __sinf(angle)), fabsf(y) <= last_bin ? own->scale : 0);
}

#endif
