/* Multiplies a spectrum by the angular spectrum method's transfer function. */
#ifndef CGH_TRANSFER_PLAIN_H
#define CGH_TRANSFER_PLAIN_H

#include "ops/formulas/shapes.h"

#ifdef CGH_NARROW
#include "ops/transfer/narrow.h"
typedef int32_t bin_number;
#else
typedef int64_t bin_number;

/* This includes the band limit and the iris. It is even in both bins. */
CGH_INLINE complex_value transfer(const cgh_transfer_args *args, double bin_x, double bin_y) {
    const double fx = bin_x * args->bin_frequency[0], fy = bin_y * args->bin_frequency[1];
    const double fz_squared = args->wave_number_squared - fx * fx - fy * fy;
    const double fz = sqrt(fz_squared > 0 ? fz_squared : 0);
    double gain = fz_squared > args->least_fz_squared ? args->scale : 0;
    gain = fabs(args->path * fx) <= args->reach[0] * fz ? gain : 0;
    gain = fabs(args->path * fy) <= args->reach[1] * fz ? gain : 0;
    return scaled(phasor(wrapped(args->distance * fz)), (real)gain);
}
#endif

CGH_INLINE bool keeps(cgh_bins passband, bin_number bin) {
    return (bin >= (bin_number)passband.low) & (bin <= (bin_number)passband.high);
}

CGH_INLINE bin_number bin_of_line(const cgh_transfer_args *args, int32_t line) {
    return (bin_number)args->first_bin + line * (bin_number)args->bin_stride;
}

CGH_INLINE void transfer_bin(const cgh_transfer_args *args, bin_number bin_x, site at,
                             complex_value factor) {
    const bool is_kept = keeps(args->passband[0], bin_x) && keeps(args->passband[1], at.column);
    const complex_value sum = args->add ? load(at.second) : complex_of(0, 0);
    const complex_value own = load(at.main);
    store(at.second,
          plus(sum, times(complex_of(is_kept ? own.re : 0, is_kept ? own.im : 0), factor)));
}

CGH_INLINE void transfer_plain(const cgh_transfer_args *args, site up, site down) {
    const bin_number bin_x = bin_of_line(args, up.row);
    const complex_value factor = transfer(args, (row_number)bin_x, up.column);
    transfer_bin(args, bin_x, up, factor);
    transfer_bin(args, bin_x, down, factor);
}

#endif
