/* Finds a row's greatest and total intensity. */
#ifndef CGH_MEASURE_PLAIN_H
#define CGH_MEASURE_PLAIN_H

#include "ops/formulas/shapes.h"

CGH_INLINE totals measure_plain(const cgh_coding_args *args, site at) {
    const running_sum intensity =
        at.column < args->width ? (running_sum)intensity_of(load(at.main)) : 0;
    const totals own = {intensity, intensity};
    return own;
}

CGH_INLINE totals measure_combine(totals a, totals b) {
    const totals both = {a.first > b.first ? a.first : b.first, a.second + b.second};
    return both;
}

#endif
