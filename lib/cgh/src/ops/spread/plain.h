/* The first half of the spots' sum: down the hologram. */
#ifndef CGH_SPREAD_PLAIN_H
#define CGH_SPREAD_PLAIN_H

#include "ops/formulas/far.h"

CGH_INLINE void spread_plain(const cgh_spot_args *args, site at) {
    if (at.column >= args->groups)
        return;
    const cgh_spot_tables *tables = &args->HERE(on);
    complex_value sum = complex_of(0, 0);
    for (int32_t spot = tables->starts[at.column]; spot < tables->starts[at.column + 1]; spot++)
        sum = plus(sum, times(load((const complex_value *)tables->weights + spot),
                              load(factors_down(args, spot) + at.row)));
    store(at.second, sum);
}

#endif
