/* Dims the light from behind a layer by its opacity. */
#ifndef CGH_MASK_PLAIN_H
#define CGH_MASK_PLAIN_H

#include "ops/formulas/sheets.h"

CGH_INLINE void mask_plain(const cgh_layer_args *args, site at) {
    const cgh_placed_image *image = &args->HERE(on);
    const int32_t x = at.column - image->x.first, y = at.row - image->y.first;
    const real clearness =
        covers(args, image, x, y) ? 1 - sample_sheet(image, image->opacity, x, y) : 1;
    store(at.main, scaled(load(at.main), (real)args->behind * clearness));
}

#endif
