/* Dims the light from behind a layer by its opacity. */
#ifndef CGH_MASK_PLAIN_H
#define CGH_MASK_PLAIN_H

#include "ops/formulas/sheets.h"

CGH_INLINE complex_value masked(const cgh_layer_args *args, complex_value light, real opacity) {
    return scaled(light, narrowed(args->behind) * (1 - opacity));
}

CGH_INLINE void mask_plain(const cgh_layer_args *args, site at) {
    const cgh_placed_image *image = &args->HERE(on);
    const int32_t x = at.column - image->x.first, y = at.row - image->y.first;
    const real opacity = covers(args, image, x, y) ? sample_sheet(image, image->opacity, x, y) : 0;
    store(at.main, masked(args, load(at.main), opacity));
}

#endif
