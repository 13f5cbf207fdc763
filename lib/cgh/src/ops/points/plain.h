/* The direct sum of the waves of points. */
#ifndef CGH_POINTS_PLAIN_H
#define CGH_POINTS_PLAIN_H

#include "ops/formulas/waves.h"

enum { MOST_POINT_ROWS = 4 };

/* `at.main` points at the column's values in `rows` rows. */
CGH_INLINE void points_on_rows(const cgh_points_args *args, site at, int rows) {
    const real behind = narrowed(args->behind);
    for (int i = 0; i < rows; i++)
        store(at.main + i, behind != 0 ? scaled(load(at.main + i), behind) : complex_of(0, 0));
    for (int32_t column = at.column; column < args->width; column += at.length) {
        complex_value sums[MOST_POINT_ROWS] = {{0, 0}};
        for (int32_t point = 0; point < args->count; point++)
            for (int i = 0; i < rows; i++)
                sums[i] =
                    plus(sums[i], point_wave(args, args->HERE(on)[point], at.row + i, column));
        for (int i = 0; i < rows; i++)
            store(at.main + i, plus(load(at.main + i),
                                    times(sums[i], phasor(tilt_turns(args->tilt, 0, column)))));
    }
}

CGH_INLINE void points_plain(const cgh_points_args *args, site at) {
    points_on_rows(args, at, 1);
}

#endif
