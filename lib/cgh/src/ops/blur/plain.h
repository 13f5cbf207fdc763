/* Blurs a picture as a round pupil does out of focus. */
#ifndef CGH_BLUR_PLAIN_H
#define CGH_BLUR_PLAIN_H

#include "ops/fit_ops.h"
#include "ops/formulas/misses.h"

/* 2 J1(x) / x, to 0.0005: by its series, and then by Hankel's expansion. */
CGH_INLINE real disc_spectrum(real x) {
    const real series[] = {
        (real)(-1 / 203212800.0), (real)(1 / 3628800.0), (real)(-1 / 86400.0), (real)(1 / 2880.0),
        (real)(-1 / 144.0),       (real)(1 / 12.0),      (real)-0.5,           1};
    const real inverse = 1 / at_least(1, x), near = x < 4 ? x : 0;
    const real wave = phasor((x + (real)0.375 * inverse) * (real)(0.5 / M_PI) - (real)0.375).re;
    const real far = 2 * inverse * root(inverse * (real)(2 / M_PI)) *
                     (1 + (real)0.1875 * inverse * inverse) * wave;
    return x < 4 ? POLYNOMIAL(series, near * near / 4) : far;
}

/* From 1 at 0 to nothing at 1. A sudden end would ring far into the black. */
CGH_INLINE real faded(real share) {
    const real fourth = share * share * (share * share), left = at_least(0, 1 - fourth * fourth);
    return left * left;
}

CGH_INLINE void blur_plain(const cgh_blur_args *args, site at) {
    const real x = (real)(2 * at.row < args->width ? at.row : args->width - at.row),
               y = (real)(2 * at.column < at.length ? at.column : at.length - at.column);
    const real radians =
        root(intensity_of(complex_of(x * (real)args->radius[0], y * (real)args->radius[1])));
    const real factor = disc_spectrum(radians) * faded(x * (real)args->fading[0]) *
                        faded(y * (real)args->fading[1]);
    store(at.main, scaled(load(at.main), factor * (real)args->scale));
}

#endif
