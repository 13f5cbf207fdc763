/* Sums the misses along a row of the picture. */
#ifndef CGH_TALLY_PLAIN_H
#define CGH_TALLY_PLAIN_H

#include "ops/fit_ops.h"
#include "ops/formulas/misses.h"

CGH_INLINE real miss_of(const cgh_miss_args *args, complex_value pair) {
    const real miss = amplitude_found(pair) - (real)args->scale * amplitude_wanted(pair);
    return is_wanted(pair) ? miss : 0;
}

CGH_INLINE totals tally_plain(const cgh_miss_args *args, site at) {
    const complex_value pair =
        is_in_box(&args->judged, at.row, at.column) ? load(at.second) : complex_of(0, 0);
    const real miss = miss_of(args, pair);
    const totals own = {(running_sum)(miss * miss), (running_sum)(miss * amplitude_wanted(pair))};
    return own;
}

CGH_INLINE totals tally_combine(totals a, totals b) {
    const totals both = {a.first + b.first, a.second + b.second};
    return both;
}

#endif
