/* What encoding, decoding and the optimisers share. */
#ifndef CGH_FORMULAS_CODING_H
#define CGH_FORMULAS_CODING_H

#include "ops/formulas/waves.h"

/* Turns for the phase encodings, and otherwise a fraction of full. Double phase alternates
 * like a chequerboard, and `even` says which colour of square this is. */
CGH_INLINE real code_of(cgh_quantity quantity, complex_value value, real carrier, real gain,
                        bool even) {
    if (quantity == CGH_AS_AMPLITUDE || quantity == CGH_AS_SIGN) {
        const real part = times(value, phasor(carrier)).re, fraction = (1 + part * gain) / 2;
        return quantity == CGH_AS_SIGN ? (part > 0 ? (real)1 : 0)
               : fraction < 0          ? 0
               : fraction > 1          ? 1
                                       : fraction;
    }
    const real turns = value.re != 0 || value.im != 0 ? angle_of(value) + carrier : 0;
    if (quantity == CGH_AS_PHASE)
        return turns;
    const real power = intensity_of(scaled(value, gain)), cosine_squared = power < 1 ? power : 1;
    const real apart = angle_of(complex_of(root(cosine_squared), root(1 - cosine_squared)));
    return even ? turns + apart : turns - apart;
}

/* These repeat some of the arguments, so that a loop can be compiled with them as constants. */
typedef struct coding_kind {
    cgh_quantity quantity;
    cgh_sample sample;
    bool curved;
} coding_kind;

CGH_INLINE coding_kind coding_kind_of(const cgh_coding_args *args) {
    const coding_kind kind = {args->quantity, args->sample,
                              narrowed(args->carrier.turns_per_metre) != 0};
    return kind;
}

#endif
