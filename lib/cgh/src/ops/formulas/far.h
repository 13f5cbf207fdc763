/* What the far field's ops share. */
#ifndef CGH_FORMULAS_FAR_H
#define CGH_FORMULAS_FAR_H

#include "ops/far_ops.h"
#include "ops/formulas/waves.h"

/* sin(pi x) / (pi x). A GPU's sine is too rough near zero, so a series takes over there. */
CGH_INLINE real sinc(real x) {
    const real angle = (real)M_PI * x, square = angle * angle;
    return magnitude(x) < (sizeof(real) == 8 ? (real)1e-3 : (real)0.05)
               ? 1 - square * (1 - square * (real)0.05) * (real)(1.0 / 6)
               : phasor(x / 2).im / angle;
}

/* What is left of the amplitude in the direction with these sines. */
CGH_INLINE real envelope(const cgh_far_optics *optics, real sine_x, real sine_y) {
    return sinc((real)optics->lit_width[0] * (sine_x + (real)optics->steering[0])) *
           sinc((real)optics->lit_width[1] * (sine_y + (real)optics->steering[1]));
}

CGH_INLINE complex_value conjugate(complex_value value) {
    return complex_of(value.re, -value.im);
}

CGH_INLINE const complex_value *factors_down(const cgh_spot_args *args, int32_t spot) {
    const cgh_spot_tables *tables = &args->HERE(on);
    return (const complex_value *)tables->down + (int64_t)tables->keys[spot] * args->stride;
}

#endif
