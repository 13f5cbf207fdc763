/* Lays a plane over others as ordinary light would show it, in focus. */
#ifndef CGH_PAINT_PLAIN_H
#define CGH_PAINT_PLAIN_H

#include "ops/fit_ops.h"
#include "ops/formulas/sheets.h"

/* The sheet holds the square root of the opacity, as it does for any random phase. */
CGH_INLINE void paint_plain(const cgh_layer_args *args, site at) {
    const cgh_placed_image *image = &args->HERE(on);
    const int32_t x = at.column - image->x.first, y = at.row - image->y.first;
    if (image->planes.values && lies_in(image, x, y) &&
        look_up(&image->planes, x, y) >= (real)args->plane)
        store(at.second, complex_of(1, 0));
    if (!covers(args, image, x, y))
        return;
    const real amplitude = sample_sheet(image, image->amplitude, x, y),
               hidden = image->opacity ? sample_sheet(image, image->opacity, x, y) : 0;
    store(at.main, plus(scaled(load(at.main), 1 - hidden * hidden),
                        complex_of(amplitude * amplitude, hidden * hidden)));
}

#endif
