/* Compares a field with its targets. */
#ifndef CGH_MISS_PLAIN_H
#define CGH_MISS_PLAIN_H

#include "ops/fit_ops.h"
#include "ops/formulas/shapes.h"

CGH_INLINE bool is_judged(complex_value target, real rank) {
    return (target.im == rank) | ((target.im == -rank) & (target.re > 0));
}

/* The amplitude found, less that wanted. */
CGH_INLINE real miss_of(const cgh_miss_args *args, complex_value field, complex_value target) {
    const real miss = root(intensity_of(field)) - narrowed(args->scale) * target.re;
    return is_judged(target, (real)args->rank) ? miss : 0;
}

/* What to add to the field to cancel the miss and keep the phase. */
CGH_INLINE complex_value making_up(complex_value field, real miss) {
    const real found = root(intensity_of(field));
    return scaled(field, -miss / (found > 0 ? found : 1));
}

CGH_INLINE totals miss_plain(const cgh_miss_args *args, site at) {
    const bool has_target = at.column >= args->first && at.column < args->first + args->count;
    const complex_value field = has_target ? load(at.main) : complex_of(0, 0),
                        target = has_target ? load(at.second) : complex_of(0, 0);
    const real miss = miss_of(args, field, target);
    store(at.main, making_up(field, miss));
    const totals own = {(running_sum)(miss * miss), (running_sum)(miss * target.re)};
    return own;
}

CGH_INLINE totals miss_combine(totals a, totals b) {
    const totals both = {a.first + b.first, a.second + b.second};
    return both;
}

#endif
