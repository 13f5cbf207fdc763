/* Finds a row's greatest and total intensity. */
#ifndef CGH_MEASURE_PLAIN_H
#define CGH_MEASURE_PLAIN_H

#include "ops/formulas/shapes.h"

CGH_INLINE totals measure_plain(const cgh_coding_args *args, site at) {
    const double intensity = at.column < args->width ? (double)intensity_of(load(at.main)) : 0;
    const totals own = {intensity, intensity};
    return own;
}

CGH_INLINE totals measure_combine(totals a, totals b) {
    const totals both = {fmax(a.first, b.first), a.second + b.second};
    return both;
}

#endif
