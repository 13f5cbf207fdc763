/* One pixel of Gerchberg-Saxton and of gradient descent, for C and CUDA. */
#ifndef CGH_FIT_FORMULAS_H
#define CGH_FIT_FORMULAS_H

#include "fit_ops.h"
#include "formulas.h"

CGH_INLINE real magnitude(real x) {
    return x < 0 ? -x : x;
}

CGH_INLINE real opacity_at(const cgh_placed_image *image, int32_t row, int32_t column) {
    return image->opacity
               ? sample_sheet(image, image->opacity, column - image->x.first, row - image->y.first)
               : 0;
}

/* `own` and `other` are the step's images on this device. The pixel lies within `own`. */
CGH_INLINE complex_value settle_target(const cgh_target_args *args, const cgh_placed_image *own,
                                       const cgh_placed_image *other, complex_value target,
                                       int32_t row, int32_t column) {
    const int32_t x = column - other->x.first, y = row - other->y.first;
    if (!covers(&args->other, other, x, y))
        return target;
    const real light = sample_sheet(other, other->amplitude, x, y), rank = (real)args->other_rank;
    if (args->other.layer == args->own.layer)
        return complex_of(light, rank);
    const real own_clearness = 1 - opacity_at(own, row, column);
    /* In one plane intensities add, and the last layer answers for them all. */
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

CGH_INLINE bool is_judged(complex_value target, real rank) {
    return (target.im == rank) | ((target.im == -rank) & (target.re > 0));
}

/* The amplitude found, less that wanted. */
CGH_INLINE real miss_of(const cgh_miss_args *args, complex_value field, complex_value target) {
    const real miss = root(intensity_of(field)) - (real)args->scale * target.re;
    return is_judged(target, (real)args->rank) ? miss : 0;
}

/* What to add to the field to cancel the miss and keep the phase. */
CGH_INLINE complex_value making_up(complex_value field, real miss) {
    const real found = root(intensity_of(field));
    return scaled(field, -miss / (found > 0 ? found : 1));
}

CGH_INLINE real wrapped_turns(real turns) {
    return turns - nearest(turns);
}

/* A pair from the table of levels.h. */
CGH_INLINE complex_value level_near(const cgh_phase_args *args, const void *levels, real turns) {
    const int32_t index = 2 * ((int32_t)nearest(turns * (real)args->cells) & (args->cells - 1));
    return complex_of(((const real *)levels)[index], ((const real *)levels)[index + 1]);
}

CGH_INLINE bool is_within(complex_value level, real turns, real fraction) {
    return magnitude(wrapped_turns(turns - level.re)) <= fraction * magnitude(level.im);
}

/* The step's own choices, passed apart so that a loop can hold them constant. */
typedef struct phase_kind {
    cgh_phase_rule rule;
    bool curved, rounds;
} phase_kind;

/* With g the misses carried back and v the pixel's light, the squared miss falls by
 * 4 pi Im(g conj v) a turn. The velocity is Nesterov's. */
CGH_INLINE complex_value moved_state(const cgh_phase_args *args, phase_kind kind,
                                     const void *levels, complex_value state, complex_value field,
                                     real carrier) {
    if (kind.rule == CGH_TAKE_PHASE)
        return complex_of(wrapped_turns(code_of(CGH_AS_PHASE, field, carrier, 0, false)), 0);
    if (kind.rule == CGH_KEEP_PHASE)
        return state;
    const complex_value pull = scaled(times(field, phasor(carrier - state.re)), (real)args->rate);
    const real change = kind.rule == CGH_PROJECT ? angle_of(complex_of(1 + pull.re, pull.im))
                                                 : pull.im * (real)(0.5 / M_PI);
    const real velocity = (real)args->momentum * state.im + change;
    const real move = change + (real)args->momentum * velocity;
    if (!kind.rounds)
        return complex_of(wrapped_turns(state.re + move), velocity);
    /* Factors of 0 or 1 keep the look-ups out of branches, so that the loop vectorises. */
    const complex_value before = level_near(args, levels, state.re);
    const real is_free = is_within(before, state.re, (real)args->locked_within) ? 0 : 1;
    const real turns = wrapped_turns(state.re + is_free * move);
    const complex_value level = level_near(args, levels, turns);
    const real snaps = ((level.im < 0) | is_within(level, turns, (real)args->locks_within)) ? 1 : 0;
    return complex_of(snaps * level.re + (1 - snaps) * turns, velocity);
}

CGH_INLINE void phase_pixel(const cgh_phase_args *args, phase_kind kind, const void *levels,
                            complex_value *field, complex_value *state, int32_t row,
                            int32_t column) {
    const real carrier = carrier_turns(&args->carrier, kind.curved, row, column);
    const complex_value moved = moved_state(args, kind, levels, complex_of(state->re, state->im),
                                            complex_of(field->re, field->im), carrier);
    const complex_value light = phasor(moved.re - carrier);
    state->re = moved.re;
    state->im = moved.im;
    field->re = light.re;
    field->im = light.im;
}

CGH_INLINE complex_value turned(const cgh_rotate_args *args, complex_value field, real turns) {
    return times(field, phasor((real)args->sign * turns));
}

#endif
