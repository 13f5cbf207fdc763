/* From a spectrum's bins to equal steps across the target plane, one axis at a time. */
#ifndef CGH_RESAMPLE_PLAIN_H
#define CGH_RESAMPLE_PLAIN_H

#include "ops/formulas/far.h"

/* A windowed sinc, good to a part in 3,000 where half of the line is padding. It holds for a
 * hologram centred on zero, so each bin is first turned as if ours were. */
CGH_INLINE complex_value between_bins(const cgh_resample_args *args, const complex_value *line,
                                      int32_t length, int32_t first_bin, wide bin) {
    const int32_t whole = (int32_t)nearest(narrowed(bin));
    const real fraction = narrowed(bin - (wide)whole), middle = sinc(fraction);
    const cgh_tilt centring = {0, args->centre, 0};
    const complex_value turn = phasor(narrowed(args->centre));
    complex_value sum = complex_of(0, 0);
    int32_t index = ((whole + CGH_TAP_REACH - first_bin) % length + length) % length;
#ifndef __CUDACC__
#pragma GCC unroll 16
#endif
    for (int32_t tap = CGH_TAP_REACH; tap >= -CGH_TAP_REACH; tap--) {
        const real apart = fraction - (real)tap, edge = apart * (real)(1 / (CGH_TAP_REACH + 0.5)),
                   taper = (1 - edge * edge) * (1 - edge * edge),
                   weight = tap == 0 ? middle : (tap % 2 ? -middle : middle) * fraction / apart;
        sum = plus(times(sum, turn), scaled(load(line + index), weight * taper * taper));
        index = (index ? index : length) - 1;
    }
    return times(
        sum, phasor(tilt_turns(centring, 0, ((whole - CGH_TAP_REACH) % length + length) % length)));
}

CGH_INLINE wide slope_at(const cgh_resample_args *args, int axis, int32_t index) {
    return (wide)index * args->step + args->first[axis];
}

CGH_INLINE complex_value down_column(const cgh_resample_args *args, site at,
                                     const complex_value *line) {
    const wide one = 1, sine_x = (wide)(args->first_bin + at.row) / args->optics.bins_a_sine[0],
               y = slope_at(args, 1, at.column);
    const wide sine_y =
        args->optics.is_screen ? y * wide_root(absolute(one - sine_x * sine_x) / (one + y * y)) : y;
    return between_bins(args, line, at.length, 0, sine_y * args->optics.bins_a_sine[1]);
}

CGH_INLINE complex_value along_row(const cgh_resample_args *args, site at,
                                   const complex_value *line) {
    const wide one = 1, x = slope_at(args, 0, at.column), y = slope_at(args, 1, at.row),
               cosine = args->optics.is_screen ? one / wide_root(one + x * x + y * y) : one;
    const real slant = args->is_irradiance ? narrowed(cosine * cosine) : 1;
    return scaled(between_bins(args, line, at.length, args->first_bin,
                               x * cosine * args->optics.bins_a_sine[0]),
                  (real)args->gain * slant *
                      envelope(&args->optics, narrowed(x * cosine), narrowed(y * cosine)));
}

CGH_INLINE void resample_plain(const cgh_resample_args *args, site at, const complex_value *line) {
    if (at.column < args->count)
        store(at.main, args->along_rows ? along_row(args, at, line) : down_column(args, at, line));
}

#endif
