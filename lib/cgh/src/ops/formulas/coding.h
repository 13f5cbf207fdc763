/* What encoding, decoding and the optimisers share. */
#ifndef CGH_FORMULAS_CODING_H
#define CGH_FORMULAS_CODING_H

#include "ops/formulas/waves.h"

/* In the dark a field's phase is noise, which would scatter light into the picture. So a faint flat
 * wave, `steady`, settles it there. Both have amplitudes of up to 1. */
CGH_INLINE real steadied_turns(complex_value value, complex_value steady) {
    return angle_of(plus(value, scaled(steady, (real)0.01)));
}

/* Double phase alternates like a chequerboard, and `even` says which colour of square this is. */
CGH_INLINE real double_phase_of(complex_value value, complex_value steady, bool even) {
    const real turns = steadied_turns(value, steady);
    const real power = intensity_of(value), cosine_squared = power < 1 ? power : 1;
    const real apart = angle_of(complex_of(root(cosine_squared), root(1 - cosine_squared)));
    return even ? turns + apart : turns - apart;
}

/* Turns for a phase, and otherwise a fraction of full. */
CGH_INLINE real code_of(cgh_quantity quantity, complex_value value, real carrier, real gain) {
    if (quantity == CGH_AS_AMPLITUDE || quantity == CGH_AS_SIGN) {
        const real part = times(value, phasor(carrier)).re, fraction = (1 + part * gain) / 2;
        return quantity == CGH_AS_SIGN ? (part > 0 ? (real)1 : 0)
               : fraction < 0          ? 0
               : fraction > 1          ? 1
                                       : fraction;
    }
    return value.re != 0 || value.im != 0 ? angle_of(value) + carrier : 0;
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
