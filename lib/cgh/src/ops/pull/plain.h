/* Finds what to add to a field so that the camera sees what is wanted. The field keeps its phase.
 */
#ifndef CGH_PULL_PLAIN_H
#define CGH_PULL_PLAIN_H

#include "ops/fit_ops.h"
#include "ops/formulas/misses.h"

CGH_INLINE void pull_plain(const cgh_miss_args *args, site at) {
    const complex_value pair = load(at.second);
    const bool is_pictured = is_in_box(&args->picture, at.row, at.column);
    const real found = amplitude_found(pair), wanted = (real)args->scale * amplitude_wanted(pair);
    const real gain =
        (real)(is_in_box(&args->judged, at.row, at.column) ? args->gain : args->rim_gain);
    const real pull =
        (is_wanted(pair) ? gain : 0) * (wanted - found) / at_least((real)1e-12, found);
    const real in_margin = at.column < args->width ? -(real)args->margin_gain : 0;
    store(at.main, scaled(load(at.main), is_pictured ? pull : in_margin));
}

#endif
