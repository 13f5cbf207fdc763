/* Works out what an optimiser should aim for at each pixel of a layer. */
#ifndef CGH_TARGET_PLAIN_H
#define CGH_TARGET_PLAIN_H

#include "ops/fit_ops.h"
#include "ops/formulas/sheets.h"

CGH_INLINE real opacity_at(const cgh_placed_image *image, int32_t row, int32_t column) {
    return image->opacity
               ? sample_sheet(image, image->opacity, column - image->x.first, row - image->y.first)
               : 0;
}

CGH_INLINE complex_value settle_target(const cgh_target_args *args, complex_value target,
                                       int32_t row, int32_t column) {
    const cgh_placed_image *own = &args->own.HERE(on), *other = &args->other.HERE(on);
    const int32_t x = column - other->x.first, y = row - other->y.first;
    if (!covers(&args->other, other, x, y))
        return target;
    const real light = sample_sheet(other, other->amplitude, x, y), rank = (real)args->other_rank;
    if (args->other.layer == args->own.layer)
        return complex_of(light, rank);
    const real own_clearness = 1 - opacity_at(own, row, column);
    /* Layers in one plane add their intensities, and only the last one keeps the target. */
    if (magnitude(target.im) == rank)
        return complex_of(root(intensity_of(complex_of(target.re, light * own_clearness))),
                          args->other.layer > args->own.layer ? 0 : target.im);
    const real hidden = rank > magnitude(target.im) ? opacity_at(other, row, column) : 0;
    if (hidden >= (real)0.5)
        return complex_of(0, 0);
    /* The other plane's light, out of focus, has to pass through where this one is empty. */
    return complex_of(target.re * (1 - hidden),
                      own_clearness == 1 ? -magnitude(target.im) : target.im);
}

CGH_INLINE void target_plain(const cgh_target_args *args, site at) {
    const cgh_taps *own = &args->own.HERE(on).x;
    if (at.column >= own->first && at.column < own->first + own->count)
        store(at.main, settle_target(args, load(at.main), at.row, at.column));
}

#endif
