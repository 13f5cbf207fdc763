/* Takes a blurred plane's light and opacity as shares of all the surface that could show there, so
 * that its blur opens no gap beside a nearer plane. */
#ifndef CGH_NORMALISE_PLAIN_H
#define CGH_NORMALISE_PLAIN_H

#include "ops/fit_ops.h"
#include "ops/formulas/misses.h"

CGH_INLINE void normalise_plain(const cgh_no_args *args, site at) {
    (void)args;
    store(at.main, scaled(load(at.main), 1 / at_least((real)1e-3, at.second->re)));
}

#endif
