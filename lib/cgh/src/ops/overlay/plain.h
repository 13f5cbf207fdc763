/* Lays a blurred plane over the picture of those behind it. */
#ifndef CGH_OVERLAY_PLAIN_H
#define CGH_OVERLAY_PLAIN_H

#include "ops/fit_ops.h"
#include "ops/formulas/misses.h"

CGH_INLINE void overlay_plain(const cgh_box *picture, site at) {
    const complex_value plane = load(at.main);
    const real behind = at.second->re, clearness = at_least(0, 1 - at_least(0, plane.im));
    const real amplitude = root(behind * behind * clearness + at_least(0, plane.re));
    store(at.second, complex_of(is_in_box(picture, at.row, at.column) ? amplitude : 0, 0));
}

#endif
