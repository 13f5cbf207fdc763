/* Plane and spherical waves. docs/conventions.md states them in words. */
#ifndef CGH_FORMULAS_WAVES_H
#define CGH_FORMULAS_WAVES_H

#include "ops/formulas/shapes.h"

CGH_INLINE real tilt_turns(cgh_tilt tilt, double row, int32_t column) {
    return wrapped(tilt.at_origin + tilt.per_row * row + tilt.per_column * column);
}

/* The Rayleigh-Sommerfeld wave of one point, where its fringes stay within half a cycle a pixel. */
CGH_INLINE complex_value point_wave(const cgh_points_args *args, cgh_emitter point, double row,
                                    int32_t column) {
    const double x = column * args->pitch[0] - point.x, y = row * args->pitch[1] - point.y;
    const double range_squared = x * x + y * y + point.z * point.z, range = sqrt(range_squared);
    const double limit = range * args->wavelength / 2;
    double strength = fabs(x) * args->pitch[0] <= limit ? point.strength : 0;
    strength = fabs(y) * args->pitch[1] <= limit ? strength : 0;
    return scaled(
        phasor(wrapped(range * copysign(1 / args->wavelength, point.z) + (point.turns - 0.25))),
        (real)strength / (real)range_squared);
}

CGH_INLINE real carrier_turns(const cgh_carrier *carrier, bool curved, double row, int32_t column) {
    const double x = column * carrier->pitch[0] - carrier->source[0],
                 y = row * carrier->pitch[1] - carrier->source[1];
    const real sphere =
        curved ? wrapped(sqrt(x * x + y * y + carrier->source[2] * carrier->source[2]) *
                         carrier->turns_per_metre)
               : 0;
    return tilt_turns(carrier->tilt, row, column) + sphere;
}

#endif
