/* Turns a field into the samples of a hologram. */
#ifndef CGH_ENCODE_PLAIN_H
#define CGH_ENCODE_PLAIN_H

#include "ops/formulas/coding.h"

/* Writes sample `i` of a row. */
CGH_INLINE void encode_pixel(const cgh_coding_args *args, coding_kind kind, complex_value value,
                             int32_t row, int32_t i, void *samples) {
    const int32_t column = args->first_column + i, top = args->levels - 1;
    const real carrier = carrier_turns(&args->carrier, kind.curved, row, column);
    if (kind.quantity == CGH_AS_INTENSITY) {
        ((real *)samples)[i] = intensity_of(value);
        return;
    }
    if (kind.quantity == CGH_AS_FIELD) {
        const complex_value carried = times(value, phasor(carrier));
        ((complex_value *)samples)[i].re = carried.re;
        ((complex_value *)samples)[i].im = carried.im;
        return;
    }
    const cgh_tilt field_tilt = {0, args->field_tilt, 0};
    const real code = kind.quantity == CGH_AS_DOUBLE_PHASE
                          ? carrier + double_phase_of(scaled(value, narrowed(args->gain)),
                                                      phasor(tilt_turns(field_tilt, 0, column)),
                                                      ((row + column) & 1) == 0)
                          : code_of(kind.quantity, value, carrier, narrowed(args->gain));
    const bool wraps = kind.quantity == CGH_AS_PHASE || kind.quantity == CGH_AS_DOUBLE_PHASE;
    const int32_t level = wraps
                              ? (int32_t)nearest(code * (real)args->levels) & top
                              : (int32_t)(code * (real)top + (real)0.5) ^ (args->invert ? top : 0);
    if (kind.sample == CGH_UINT8)
        ((uint8_t *)samples)[i] = (uint8_t)level;
    else if (kind.sample == CGH_UINT16)
        ((uint16_t *)samples)[i] = (uint16_t)level;
    else
        ((real *)samples)[i] = code;
}

CGH_INLINE void encode_plain(const cgh_coding_args *args, site at, void *samples) {
    const int32_t i = at.column - args->first_column;
    if (i >= 0 && i < args->width)
        encode_pixel(args, coding_kind_of(args), load(at.main), at.row, i, samples);
}

#endif
