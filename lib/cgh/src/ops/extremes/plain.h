/* The least and the greatest different depths in a row. */
#ifndef CGH_EXTREMES_PLAIN_H
#define CGH_EXTREMES_PLAIN_H

#include "ops/formulas/samples.h"

/* The least of `sign` times a depth that is above `bound`, in every `step`th column from `first`.
 */
CGH_INLINE float next_depth(const cgh_depth_args *args, int32_t row, float sign, float bound,
                            int32_t first, int32_t step) {
    float least = INFINITY;
    for (int32_t column = first; column < args->image.width; column += step) {
        const float stored = stored_at(&args->image, row, column, 0), key = sign * stored;
        least = (is_depth(args, stored) & (key > bound) & (key < least)) ? key : least;
    }
    return least;
}

/* The line's first two columns each make one list. */
CGH_INLINE void extremes_plain(const cgh_depth_args *args, site at, void *samples) {
    const float sign = at.column ? -1 : 1;
    float bound = -INFINITY;
    for (int32_t i = 0; at.column < 2 && i < CGH_MOST_EXTREMES; i++) {
        bound = next_depth(args, at.row, sign, bound, 0, 1);
        ((float *)samples)[at.column * CGH_MOST_EXTREMES + i] = sign * bound;
    }
}

#endif
