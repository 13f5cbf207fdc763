/* Turns the samples of a hologram into a field. */
#ifndef CGH_DECODE_PLAIN_H
#define CGH_DECODE_PLAIN_H

#include "ops/formulas/coding.h"

CGH_INLINE complex_value decode_pixel(const cgh_coding_args *args, coding_kind kind,
                                      const void *samples, int32_t row, int32_t column) {
    real turns = carrier_turns(&args->carrier, kind.curved, row, column);
    complex_value value = complex_of(1, 0);
    if (kind.quantity == CGH_AS_FIELD)
        value = complex_of(((const complex_value *)samples)[column].re,
                           ((const complex_value *)samples)[column].im);
    else if (kind.quantity == CGH_AS_AMPLITUDE)
        value.re = ((const real *)samples)[column];
    else if (kind.sample == CGH_UINT8)
        turns += (real)(((const uint8_t *)samples)[column] & (args->levels - 1)) *
                 (1 / (real)args->levels);
    else if (kind.sample == CGH_UINT16)
        turns += (real)(((const uint16_t *)samples)[column] & (args->levels - 1)) *
                 (1 / (real)args->levels);
    else
        turns += wrapped((wide)((const real *)samples)[column] * (0.5 / M_PI));
    return times(scaled(value, narrowed(args->gain)), phasor(turns));
}

CGH_INLINE void decode_plain(const cgh_coding_args *args, site at, const void *samples) {
    const int32_t row = at.row >> args->gaps, column = at.column >> args->gaps;
    store(at.main, column < args->width && !((at.row | at.column) & args->gaps)
                       ? decode_pixel(args, coding_kind_of(args), samples, row, column)
                       : complex_of(0, 0));
}

#endif
