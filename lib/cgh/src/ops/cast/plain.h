/* Between the pixels and spots on a screen, by each pair's own range. */
#ifndef CGH_CAST_PLAIN_H
#define CGH_CAST_PLAIN_H

#include "ops/formulas/far.h"

/* A value, carried from the spot to the pixel or back. */
CGH_INLINE complex_value cast_value(const cgh_cast_args *args, bool gathers, complex_value value,
                                    int32_t spot, row_number row, int32_t column) {
    const double *place = args->HERE(on) + 3 * (int64_t)spot;
    const wide x = (wide)column * args->pitch[0] - place[0],
               y = (wide)row * args->pitch[1] - place[1], z = place[2];
    const real turns = wrapped(wide_root(x * x + (y * y + z * z)) * ((wide)1 / args->wavelength));
    return times(value, phasor(gathers ? turns : -turns));
}

CGH_INLINE void cast_plain(const cgh_cast_args *args, site at, const complex_value *line) {
    if (at.column >= (args->gathers ? args->count : args->width))
        return;
    complex_value sum = complex_of(0, 0);
    for (int32_t i = 0; i < (args->gathers ? args->width : args->count); i++)
        sum =
            plus(sum, cast_value(args, args->gathers, load(line + i), args->gathers ? at.column : i,
                                 at.row, args->gathers ? i : at.column));
    store(at.main, sum);
}

#endif
