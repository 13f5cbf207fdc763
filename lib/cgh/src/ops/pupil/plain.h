/* An eye's pupil and focus, and the dimming by the pixels' own width. */
#ifndef CGH_PUPIL_PLAIN_H
#define CGH_PUPIL_PLAIN_H

#include "ops/eye_ops.h"
#include "ops/formulas/far.h"

CGH_INLINE real pixel_envelope(const float cycles[3], real x, real y) {
    return sinc((real)cycles[0] + (real)cycles[1] * x + (real)cycles[2] * y);
}

CGH_INLINE void pupil_plain(const cgh_pupil_args *args, site at) {
    const real across = (real)(at.row - args->centre[0]),
               down = (real)(at.column - args->centre[1]), x = across * (real)args->per_bin[0],
               y = down * (real)args->per_bin[1];
    const real aslant = x * (real)args->slope[0] + y * (real)args->slope[1],
               q = x * x + y * y + aslant * aslant;
    const real inside = (real)0.5 + (1 - q) * (real)args->sharpness, open = inside < 0   ? 0
                                                                            : inside > 1 ? 1
                                                                                         : inside;
    /* Less its mean, the phase changes half as much from place to place. */
    const real blur = q * (1 + (real)args->coma * aslant + (real)args->spherical * q) - (real)0.5,
               turns = (real)args->defocus * blur + across * (real)args->turns_a_bin[0] +
                       down * (real)args->turns_a_bin[1];
    const real factor = open * (real)args->gain * pixel_envelope(args->cycles[0], x, y) *
                        pixel_envelope(args->cycles[1], x, y);
    store(at.main,
          open > 0 ? scaled(times(load(at.main), phasor(turns)), factor) : complex_of(0, 0));
}

#endif
