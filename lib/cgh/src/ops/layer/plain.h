/* A layer's light: its amplitude, random phase and tilt. */
#ifndef CGH_LAYER_PLAIN_H
#define CGH_LAYER_PLAIN_H

#include "ops/formulas/random.h"
#include "ops/formulas/sheets.h"
#include "ops/formulas/waves.h"

CGH_INLINE void layer_plain(const cgh_layer_args *args, site at) {
    const cgh_placed_image *image = &args->HERE(on);
    complex_value sum = complex_of(0, 0);
    for (int32_t segment = 0; segment < args->fold; segment++) {
        const int32_t column = at.column + segment * at.length;
        const int32_t x = column - image->x.first, y = at.row - image->y.first;
        if (!lies_in(image, x, y))
            continue;
        const real turns = args->random ? random_turns(args, at.row, column) : 0;
        sum = plus(sum, scaled(phasor(turns + tilt_turns(args->tilt, 0, column)),
                               sample_sheet(image, image->amplitude, x, y)));
    }
    store(at.main, args->add ? plus(sum, load(at.main)) : sum);
}

#endif
