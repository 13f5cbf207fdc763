/* One pixel of a fit to a binary hologram. Its value moves freely between -1 and 1 until it locks
 * on one of them. */
#ifndef CGH_BIT_PLAIN_H
#define CGH_BIT_PLAIN_H

#include "ops/fit_ops.h"
#include "ops/formulas/waves.h"

CGH_INLINE real within_one(real value) {
    return value < -1 ? -1 : value > 1 ? 1 : value;
}

/* `pull` is the real part of the field, with the carrier on. */
CGH_INLINE complex_value moved_bit(const cgh_phase_args *args, complex_value state, real pull) {
    const real change = pull * narrowed(args->rate) / (1 - (real)args->bias),
               velocity = narrowed(args->momentum) * state.im + change;
    const real is_free = 1 - magnitude(state.re) <= narrowed(args->locked_within) ? (real)0 : 1;
    const real value =
        within_one(state.re + is_free * (change + narrowed(args->momentum) * velocity));
    const real level = value > 0 ? (real)1 : -1;
    return complex_of(1 - magnitude(value) <= narrowed(args->locks_within) ? level : value,
                      velocity);
}

CGH_INLINE void bit_plain(const cgh_phase_args *args, site at) {
    if (at.column >= args->width) {
        store(at.main, complex_of(0, 0));
        return;
    }
    const complex_value carrier = phasor(carrier_turns(
        &args->carrier, narrowed(args->carrier.turns_per_metre) != 0, at.row, at.column));
    const real part = times(load(at.main), carrier).re;
    const complex_value state = args->rule == CGH_TAKE_PHASE ? complex_of(within_one(part), 0)
                                : args->rule == CGH_KEEP_PHASE
                                    ? load(at.second)
                                    : moved_bit(args, load(at.second), part);
    store(at.second, state);
    store(at.main, scaled(complex_of(carrier.re, -carrier.im),
                          (real)args->bias + (1 - (real)args->bias) * state.re));
}

#endif
