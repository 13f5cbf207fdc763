/* The mask on a few rows of a column, which share their samples of the image. */
#ifndef CGH_MASK_ROWS_H
#define CGH_MASK_ROWS_H

#include "ops/formulas/rungs.h"
#include "ops/mask/plain.h"

template <int ROWS> CGH_INLINE void mask_rows(const cgh_layer_args *args, site at) {
    const cgh_placed_image *image = &args->HERE(on);
    const int32_t x = at.column - image->x.first, y = at.row - image->y.first;
    real opacity[ROWS] = {};
    bool is_covered[ROWS], is_any_covered = false;
#pragma unroll
    for (int i = 0; i < ROWS; i++)
        is_any_covered |= is_covered[i] = hides(args, image, x, y + i);
    if (is_any_covered)
        row_taps<ROWS>(image, at.row).sample(image, image->opacity, x, opacity);
#pragma unroll
    for (int i = 0; i < ROWS; i++)
        at.main[i] = masked(args, at.main[i], is_covered[i] ? opacity[i] : 0);
}

#endif
