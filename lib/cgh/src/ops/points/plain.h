/* The direct sum of the waves of points. */
#ifndef CGH_POINTS_PLAIN_H
#define CGH_POINTS_PLAIN_H

#include "ops/formulas/waves.h"

CGH_INLINE void points_plain(const cgh_points_args *args, site at) {
    complex_value total =
        args->behind != 0 ? scaled(load(at.main), (real)args->behind) : complex_of(0, 0);
    for (int32_t column = at.column; column < args->width; column += at.length) {
        complex_value sum = complex_of(0, 0);
        for (int32_t point = 0; point < args->count; point++)
            sum = plus(sum, point_wave(args, args->HERE(on)[point], at.row, column));
        total = plus(total, times(sum, phasor(tilt_turns(args->tilt, 0, column))));
    }
    store(at.main, total);
}

#endif
