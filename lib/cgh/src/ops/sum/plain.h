/* The light that a row sends straight ahead. */
#ifndef CGH_SUM_PLAIN_H
#define CGH_SUM_PLAIN_H

#include "ops/formulas/far.h"

CGH_INLINE totals sum_plain(const cgh_sum_args *args, site at) {
    const complex_value given = load(at.main),
                        level = complex_of((real)(given.re > 0 ? args->positive : args->other), 0);
    const complex_value lit =
        at.column < args->beam.width
            ? scaled(args->has_two_levels ? level : given, beam_at(&args->beam, at.row, at.column))
            : complex_of(0, 0);
    const totals own = {(running_sum)lit.re, (running_sum)lit.im};
    return own;
}

CGH_INLINE totals sum_combine(totals a, totals b) {
    const totals both = {a.first + b.first, a.second + b.second};
    return both;
}

#endif
