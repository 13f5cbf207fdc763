/* Adds a subframe's intensity to what a camera has gathered. */
#ifndef CGH_EXPOSE_PLAIN_H
#define CGH_EXPOSE_PLAIN_H

#include "ops/fit_ops.h"
#include "ops/formulas/shapes.h"

CGH_INLINE void expose_plain(const cgh_expose_args *args, site at) {
    const complex_value pair = load(at.second);
    const real intensity =
        (args->add ? pair.im : 0) + intensity_of(load(at.main)) * (real)args->weight;
    store(at.second, complex_of(pair.re, intensity));
}

#endif
