/* From a depth to its plane. A pixel with no depth lies in the farthest. */
#ifndef CGH_QUANTISE_PLAIN_H
#define CGH_QUANTISE_PLAIN_H

#include "ops/formulas/samples.h"

CGH_INLINE void quantise_plain(const cgh_depth_args *args, site at, void *samples) {
    if (at.column >= args->image.width)
        return;
    const float stored = stored_at(&args->image, at.row, at.column, 0);
    int32_t last = args->planes - 1, first = is_depth(args, stored) ? 0 : last;
    while (first < last) {
        const int32_t middle = (first + last) / 2;
        if (args->sign * stored >= args->HERE(bounds_on)[middle])
            first = middle + 1;
        else
            last = middle;
    }
    ((real *)args->HERE(map_on))[(int64_t)at.row * args->image.width + at.column] = (real)first;
    ((uint8_t *)samples)[first] = 1;
}

#endif
