/* Multiplies a spectrum by the angular spectrum method's transfer function. */
#ifndef CGH_TRANSFER_PLAIN_H
#define CGH_TRANSFER_PLAIN_H

#include <float.h>

#include "ops/formulas/shapes.h"

/* This includes the band limit. It is even in both bins. */
CGH_INLINE complex_value transfer(const cgh_transfer_args *args, double bin_x, double bin_y) {
    const double fx = bin_x * args->bin_frequency[0], fy = bin_y * args->bin_frequency[1];
    const double fz_squared = args->wave_number_squared - fx * fx - fy * fy;
    const double fz = sqrt(fz_squared > 0 ? fz_squared : 0);
    /* A grazing wave has fz = 0, whichever way this device rounds. */
    double gain = fz_squared > 4 * DBL_EPSILON * args->wave_number_squared ? args->scale : 0;
    gain = fabs(args->path * fx) <= args->reach[0] * fz ? gain : 0;
    gain = fabs(args->path * fy) <= args->reach[1] * fz ? gain : 0;
    return scaled(phasor(wrapped(args->distance * fz)), (real)gain);
}

CGH_INLINE bool keeps(cgh_bins passband, int64_t bin) {
    return bin >= passband.low && bin <= passband.high;
}

CGH_INLINE void transfer_bin(const cgh_transfer_args *args, int64_t bin_x, site at,
                             complex_value factor) {
    if (keeps(args->passband[0], bin_x) && keeps(args->passband[1], at.column)) {
        const complex_value product = times(load(at.main), factor);
        store(at.second, args->add ? plus(load(at.second), product) : product);
    } else if (!args->add) {
        store(at.second, complex_of(0, 0));
    }
}

CGH_INLINE void transfer_plain(const cgh_transfer_args *args, site up, site down) {
    const int64_t bin_x = args->first_bin + up.row * args->bin_stride;
    const complex_value factor = transfer(args, (double)bin_x, up.column);
    transfer_bin(args, bin_x, up, factor);
    transfer_bin(args, bin_x, down, factor);
}

#endif
