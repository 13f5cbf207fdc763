/* Plane and spherical waves. docs/conventions.md states them in words. */
#ifndef CGH_FORMULAS_WAVES_H
#define CGH_FORMULAS_WAVES_H

#include "ops/formulas/shapes.h"

#ifdef CGH_NARROW
/* In units of 2^-64 of a turn. Whole numbers wrap exactly, and take few instructions. */
CGH_INLINE uint64_t fixed_tilt(cgh_tilt tilt, int32_t row, int32_t column) {
    return fixed_turns(tilt.at_origin) + fixed_turns(tilt.per_row) * (uint32_t)row +
           fixed_turns(tilt.per_column) * (uint32_t)column;
}
#endif

/* The row and the column are not negative. */
CGH_INLINE real tilt_turns(cgh_tilt tilt, row_number row, int32_t column) {
#ifdef CGH_NARROW
    return (float)(int32_t)(fixed_tilt(tilt, row, column) >> 32) * 0x1p-32F;
#else
    return wrapped(tilt.at_origin + tilt.per_row * row + tilt.per_column * column);
#endif
}

/* The Rayleigh-Sommerfeld wave of one point, where its fringes stay within half a cycle a pixel. */
CGH_INLINE complex_value point_wave(const cgh_points_args *args, cgh_emitter point, row_number row,
                                    int32_t column) {
    const wide x = (wide)column * args->pitch[0] - point.x,
               y = (wide)row * args->pitch[1] - point.y;
    const wide range_squared = x * x + (wide)point.z * point.z + y * y,
               range = wide_root(range_squared);
    const wide limit = range * ((wide)args->wavelength / 2);
    real strength = absolute(x) * args->pitch[0] <= limit ? narrowed(point.strength) : 0;
    strength = absolute(y) * args->pitch[1] <= limit ? strength : 0;
    const real turns = wrapped(range * ((wide)1 / args->wavelength));
    return scaled(phasor((narrowed(point.z) < 0 ? -turns : turns) +
                         (wrapped((wide)point.turns) - (real)0.25)),
                  strength / narrowed(range_squared));
}

CGH_INLINE real beam_at(const cgh_beam_args *beam, int32_t row, int32_t column) {
    const real *across = (const real *)beam->HERE(on), *down = across + beam->width;
    return across[column] * down[row] *
           (beam->has_image ? down[beam->height + (int64_t)row * beam->width + column] : 1);
}

CGH_INLINE real sphere_turns(const cgh_carrier *carrier, row_number row, int32_t column) {
    const wide x = (wide)column * carrier->pitch[0] - carrier->source[0],
               y = (wide)row * carrier->pitch[1] - carrier->source[1], z = carrier->source[2];
    return wrapped(wide_root(x * x + y * y + z * z) * carrier->turns_per_metre);
}

CGH_INLINE real carrier_turns(const cgh_carrier *carrier, bool curved, row_number row,
                              int32_t column) {
    const real sphere = curved ? sphere_turns(carrier, row, column) : 0;
    return tilt_turns(carrier->tilt, row, column) + sphere;
}

#endif
