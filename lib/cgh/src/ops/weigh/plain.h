/* One term of an interpolation between lines. */
#ifndef CGH_WEIGH_PLAIN_H
#define CGH_WEIGH_PLAIN_H

#include "ops/eye_ops.h"
#include "ops/formulas/shapes.h"

CGH_INLINE real weight_at(const cgh_weigh_args *args, int32_t index) {
    real weight = 1;
#ifndef __CUDACC__
#pragma GCC unroll 32
#endif
    for (int i = 0; i < CGH_MOST_NODES; i++)
        weight *= (real)args->slope[i] * (real)index + (real)args->offset[i];
    return weight;
}

CGH_INLINE void add_weighed(complex_value *value, complex_value *total, real weight, bool add) {
    const complex_value term = scaled(load(value), weight),
                        sum = add ? plus(load(total), term) : term;
    store(value, sum);
    store(total, sum);
}

CGH_INLINE void weigh_plain(const cgh_weigh_args *args, site at) {
    const int32_t index = at.column - args->first;
    if (index >= 0 && index < args->count)
        add_weighed(at.main, at.second, weight_at(args, index), args->add);
}

#endif
