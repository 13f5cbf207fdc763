/* One pixel of Gerchberg-Saxton and of gradient descent. */
#ifndef CGH_PHASE_PLAIN_H
#define CGH_PHASE_PLAIN_H

#include "ops/fit_ops.h"
#include "ops/formulas/coding.h"

CGH_INLINE real wrapped_turns(real turns) {
    return turns - nearest(turns);
}

/* The phase of the level that `turns` rounds to, and that level's reach. */
CGH_INLINE complex_value level_near(const cgh_phase_args *args, real turns) {
    const real *levels = (const real *)args->HERE(levels_on);
    const int32_t index = 2 * ((int32_t)nearest(turns * (real)args->cells) & (args->cells - 1));
    return complex_of(levels[index], levels[index + 1]);
}

CGH_INLINE bool is_within(complex_value level, real turns, real fraction) {
    return magnitude(wrapped_turns(turns - level.re)) <= fraction * magnitude(level.im);
}

/* These repeat some of the arguments, so that a loop can be compiled with them as constants. */
typedef struct phase_kind {
    cgh_phase_rule rule;
    bool curved, rounds;
} phase_kind;

/* With g the misses carried back and v the pixel's light, the squared miss falls by
 * 4 pi Im(g conj v) a turn. The velocity is Nesterov's. */
CGH_INLINE complex_value moved_state(const cgh_phase_args *args, phase_kind kind,
                                     complex_value state, complex_value field, real carrier) {
    if (kind.rule == CGH_TAKE_PHASE)
        return complex_of(wrapped_turns(code_of(CGH_AS_PHASE, field, carrier, 0)), 0);
    if (kind.rule == CGH_KEEP_PHASE)
        return state;
    const complex_value pull =
        scaled(times(field, phasor(carrier - state.re)), narrowed(args->rate));
    const real change = kind.rule == CGH_PROJECT ? angle_of(complex_of(1 + pull.re, pull.im))
                                                 : pull.im * (real)(0.5 / M_PI);
    const real velocity = narrowed(args->momentum) * state.im + change;
    const real move = change + narrowed(args->momentum) * velocity;
    if (!kind.rounds)
        return complex_of(wrapped_turns(state.re + move), velocity);
    /* Factors of 0 or 1 keep the look-ups out of branches, so that the loop vectorises. */
    const complex_value before = level_near(args, state.re);
    const real is_free = is_within(before, state.re, narrowed(args->locked_within)) ? 0 : 1;
    const real turns = wrapped_turns(state.re + is_free * move);
    const complex_value level = level_near(args, turns);
    const real snaps =
        ((level.im < 0) | is_within(level, turns, narrowed(args->locks_within))) ? 1 : 0;
    return complex_of(snaps * level.re + (1 - snaps) * turns, velocity);
}

CGH_INLINE void phase_pixel(const cgh_phase_args *args, phase_kind kind, complex_value *field,
                            complex_value *state, int32_t row, int32_t column) {
    const real carrier = carrier_turns(&args->carrier, kind.curved, row, column);
    const complex_value moved = moved_state(args, kind, complex_of(state->re, state->im),
                                            complex_of(field->re, field->im), carrier);
    const complex_value light = phasor(moved.re - carrier);
    state->re = moved.re;
    state->im = moved.im;
    field->re = light.re;
    field->im = light.im;
}

CGH_INLINE void phase_plain(const cgh_phase_args *args, site at) {
    const phase_kind kind = {args->rule, narrowed(args->carrier.turns_per_metre) != 0,
                             args->rounds};
    if (at.column < args->width)
        phase_pixel(args, kind, at.main, at.second, at.row, at.column);
    else
        store(at.main, complex_of(0, 0));
}

#endif
