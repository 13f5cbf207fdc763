/* Dims the light from behind a layer by its opacity. */
#ifndef CGH_MASK_PLAIN_H
#define CGH_MASK_PLAIN_H

#include "ops/formulas/sheets.h"

CGH_INLINE complex_value masked(const cgh_layer_args *args, complex_value light, real opacity) {
    const real passed = (1 - opacity) * (1 + opacity),
               clearness = args->mixes_power ? root(passed > 0 ? passed : 0) : 1 - opacity;
    return scaled(light, narrowed(args->behind) * clearness);
}

CGH_INLINE bool hides(const cgh_layer_args *args, const cgh_placed_image *image, int32_t x,
                      int32_t y) {
    return covers(args, image, x, y) || has_backdrop(args, image, x, y);
}

CGH_INLINE void mask_plain(const cgh_layer_args *args, site at) {
    const cgh_placed_image *image = &args->HERE(on);
    const int32_t x = at.column - image->x.first, y = at.row - image->y.first;
    const real opacity = hides(args, image, x, y) ? sample_sheet(image, image->opacity, x, y) : 0;
    store(at.main, masked(args, load(at.main), opacity));
}

CGH_INLINE bool mask_quick(const cgh_layer_args *args, site at) {
    const bool is_clear = misses_plane(args, at) & (args->backdrop_step == 0);
    store(at.main, scaled(load(at.main), is_clear ? (real)args->narrow_behind : 1));
    return is_clear;
}

#endif
