/* The light that reaches each spot of a group. */
#ifndef CGH_COLLECT_PLAIN_H
#define CGH_COLLECT_PLAIN_H

#include "ops/formulas/far.h"

CGH_INLINE int32_t spots_in_group(const cgh_spot_args *args, int32_t group) {
    return args->HERE(on).starts[group + 1] - args->HERE(on).starts[group];
}

/* Over every `step`th row from `first`. */
CGH_INLINE complex_value collected(const cgh_spot_args *args, site at, const complex_value *line,
                                   int32_t first, int32_t step) {
    const complex_value *factors = factors_down(args, args->HERE(on).starts[at.row] + at.column);
    real re = 0, im = 0;
#ifdef CGH_IN_ANY_ORDER
#pragma omp simd reduction(+ : re, im)
#endif
    for (int32_t row = first; row < at.length; row += step) {
        re += line[row].re * factors[row].re + line[row].im * factors[row].im;
        im += line[row].im * factors[row].re - line[row].re * factors[row].im;
    }
    return complex_of(re, im);
}

CGH_INLINE void collect_plain(const cgh_spot_args *args, site at, const complex_value *line) {
    if (at.column < spots_in_group(args, at.row))
        store(at.main, collected(args, at, line, 0, 1));
}

#endif
