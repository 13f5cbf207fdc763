/* Takes a pixel from an earlier solution part of the way to a fresh guess. */
#ifndef CGH_BLEND_PLAIN_H
#define CGH_BLEND_PLAIN_H

#include "ops/fit_ops.h"
#include "ops/formulas/coding.h"

CGH_INLINE void blend_plain(const cgh_blend_args *args, site at) {
    if (at.column >= args->width)
        return;
    const real earlier = load(at.main).re, fresh = load(at.second).re, share = (real)args->share;
    const complex_value pull = scaled(phasor(fresh - earlier), share);
    const real change = args->is_real ? share * (fresh - earlier)
                                      : angle_of(complex_of(1 - share + pull.re, pull.im));
    store(at.second, complex_of(earlier + change, 0));
}

#endif
