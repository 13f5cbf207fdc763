/* The light of a layer that has a map of planes or of phases. */
#ifndef CGH_MAPPED_LAYER_PLAIN_H
#define CGH_MAPPED_LAYER_PLAIN_H

#include "ops/formulas/random.h"
#include "ops/formulas/sheets.h"
#include "ops/formulas/waves.h"

/* Most pixels lie in other planes, so each makes its own draw only when it needs one. */
CGH_INLINE complex_value mapped_pixel(const cgh_layer_args *args, int32_t row, int32_t column) {
    const cgh_placed_image *image = &args->HERE(on);
    const int32_t x = column - image->x.first, y = row - image->y.first;
    if (!covers(args, image, x, y))
        return complex_of(0, 0);
    const real turns = args->random ? random_turns(args, row, column) : mapped_turns(image, x, y);
    return scaled(phasor(turns + tilt_turns(args->tilt, 0, column)),
                  sample_sheet(image, image->amplitude, x, y));
}

CGH_INLINE void mapped_layer_plain(const cgh_layer_args *args, site at) {
    complex_value sum = complex_of(0, 0);
    for (int32_t segment = 0; segment < args->fold; segment++)
        sum = plus(sum, mapped_pixel(args, at.row, at.column + segment * at.length));
    if (!args->add)
        store(at.main, sum);
    else if (sum.re != 0 || sum.im != 0)
        store(at.main, plus(load(at.main), sum));
}

CGH_INLINE bool mapped_layer_quick(const cgh_layer_args *args, site at) {
    if (!args->add)
        store(at.main, complex_of(0, 0));
    return misses_plane(args, at) & (args->fold == 1);
}

#endif
