/* Where a fit starts. A smooth start matters, because no iteration removes the vortices of a random
 * one. */
#ifndef CGH_GUESS_PLAIN_H
#define CGH_GUESS_PLAIN_H

#include "ops/fit_ops.h"
#include "ops/formulas/coding.h"
#include "ops/formulas/random.h"

CGH_INLINE void guess_plain(const cgh_guess_args *args, site at) {
    if (at.column >= args->width)
        return;
    const random_words counter = {
        {(uint32_t)at.column, (uint32_t)at.row, ~(uint32_t)args->subframe, (uint32_t)args->colour}};
    const real noise =
        (real)args->noise * (2 * drawn_turns(philox(counter, args->seed).v[0], 0) - 1);
    const complex_value field = scaled(load(at.main), (real)args->gain), steady = complex_of(1, 0);
    if (args->kind == CGH_GUESS_REAL) {
        const complex_value dither =
            scaled(phasor(drawn_turns(philox(counter, args->seed).v[1], 0)), noise);
        store(at.main, plus(times(field, phasor((real)args->turns)), dither));
        return;
    }
    const bool even = ((at.row + at.column + args->subframe) & 1) == 0;
    store(at.main,
          phasor(noise + (args->kind == CGH_GUESS_PHASE ? steadied_turns(field, steady)
                                                        : double_phase_of(field, steady, even))));
}

#endif
