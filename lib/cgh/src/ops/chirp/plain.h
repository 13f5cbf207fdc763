/* A table of the waves of spots behind a lens. */
#ifndef CGH_CHIRP_PLAIN_H
#define CGH_CHIRP_PLAIN_H

#include "ops/formulas/far.h"

CGH_INLINE void chirp_plain(const cgh_chirp_args *args, site at) {
    const uint64_t entry = (uint64_t)at.row * (uint32_t)at.length + (uint32_t)at.column,
                   panel = (uint32_t)args->panel, inputs = (uint32_t)args->inputs;
    const uint64_t input = entry / panel % inputs,
                   output = entry / panel / inputs * panel + entry % panel;
    const uint64_t wave = args->inputs_are_waves ? input : output,
                   pixel = args->inputs_are_waves ? output : input;
    if (wave >= (uint32_t)args->waves || pixel >= (uint32_t)args->pixels) {
        store(at.main, complex_of(0, 0));
        return;
    }
    const cgh_chirp own = args->HERE(on)[wave];
    const uint64_t turns = own.at_origin + pixel * (own.per_pixel + pixel * own.per_square);
    const complex_value value = phasor((real)(int64_t)turns * (real)0x1p-64);
    store(at.main, args->conjugates ? conjugate(value) : value);
}

#endif
