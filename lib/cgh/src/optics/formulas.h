/* The physics of one pixel, for C and CUDA. docs/conventions.md states it in words. */
#ifndef CGH_FORMULAS_H
#define CGH_FORMULAS_H

#include <Random123/philox.h>
#include <float.h>

#include "arithmetic.h"
#include "steps.h"

CGH_INLINE real tilt_turns(cgh_tilt tilt, double row, int32_t column) {
    return wrapped(tilt.at_origin + tilt.per_row * row + tilt.per_column * column);
}

enum { PHILOX_ROUNDS = 10 };

/* Saved seeds depend on these two functions: they can never change.
 * The counter's last word is the wavelength's index. */
CGH_INLINE philox4x32_ctr_t draw_phases(uint64_t seed, uint32_t layer, uint32_t row_group,
                                        uint32_t column) {
    const philox4x32_ctr_t counter = {{column, row_group, layer, 0}};
    const philox4x32_key_t key = {{(uint32_t)seed, (uint32_t)(seed >> 32)}};
    return philox4x32_R(PHILOX_ROUNDS, counter, key);
}

/* Row i of a group takes word i / 2 of the draw, low half first. */
CGH_INLINE real drawn_turns(uint32_t word, int row_in_group) {
    return (real)(int32_t)(word >> 16 * (row_in_group % 2) & 0xFFFF) * (real)0x1p-16;
}

CGH_INLINE real between(real from, real to, real weight) {
    return from + (to - from) * weight;
}

/* The amplitude of an image row under tap `tap` of the x axis. */
CGH_INLINE real sample_row(const cgh_placed_image *image, int64_t image_row, int32_t tap) {
    const real *row = (const real *)image->amplitude + image_row * image->pitch;
    const int32_t low = image->x.low[tap];
    return between(row[low], row[low + 1], ((const real *)image->x.weight)[tap]);
}

/* The angular spectrum's transfer function, with the band limit. It is even in both bins. */
CGH_INLINE complex_value transfer(const cgh_transfer_step *step, double bin_x, double bin_y) {
    const double fx = bin_x * step->bin_frequency[0], fy = bin_y * step->bin_frequency[1];
    const double fz_squared = step->wave_number_squared - fx * fx - fy * fy;
    const double fz = sqrt(fz_squared > 0 ? fz_squared : 0);
    /* A grazing wave has fz = 0, whichever way this device rounds. */
    double gain = fz_squared > 4 * DBL_EPSILON * step->wave_number_squared ? step->scale : 0;
    gain = fabs(step->distance * fx) <= step->reach[0] * fz ? gain : 0;
    gain = fabs(step->distance * fy) <= step->reach[1] * fz ? gain : 0;
    return scaled(phasor(wrapped(step->distance * fz)), (real)gain);
}

/* `levels` is a power of two. */
CGH_INLINE int32_t phase_level(complex_value value, real tilt, int32_t levels) {
    const real turns = value.re != 0 || value.im != 0 ? angle_of(value) + tilt : 0;
    return (int32_t)nearest(turns * (real)levels) & (levels - 1);
}

/* `quantity` and `sample` are the step's, passed apart so that a loop can hold them constant. */
CGH_INLINE void encode_pixel(const cgh_coding_step *step, cgh_quantity quantity, cgh_sample sample,
                             const complex_value *line, double row, int32_t i, void *samples) {
    const int32_t column = step->first_column + i;
    const complex_value value = complex_of(line[column].re, line[column].im);
    const real tilt = tilt_turns(step->tilt, row, column);
    if (quantity == CGH_AS_INTENSITY) {
        ((real *)samples)[i] = value.re * value.re + value.im * value.im;
    } else if (quantity == CGH_AS_FIELD) {
        const complex_value tilted = times(value, phasor(tilt));
        ((complex_value *)samples)[i].re = tilted.re;
        ((complex_value *)samples)[i].im = tilted.im;
    } else if (sample == CGH_UINT8) {
        ((uint8_t *)samples)[i] = (uint8_t)phase_level(value, tilt, step->levels);
    } else {
        ((uint16_t *)samples)[i] = (uint16_t)phase_level(value, tilt, step->levels);
    }
}

CGH_INLINE complex_value decode_pixel(const cgh_coding_step *step, cgh_sample sample,
                                      const void *samples, double row, int32_t column) {
    const real tilt = tilt_turns(step->tilt, row, column), level_turns = 1 / (real)step->levels;
    if (sample == CGH_UINT8)
        return phasor((real)((const uint8_t *)samples)[column] * level_turns + tilt);
    if (sample == CGH_UINT16)
        return phasor((real)((const uint16_t *)samples)[column] * level_turns + tilt);
    if (sample == CGH_FLOAT32 || sample == CGH_FLOAT64)
        return phasor(wrapped((double)((const real *)samples)[column] / (2 * M_PI)) + tilt);
    const complex_value *value = (const complex_value *)samples + column;
    return times(complex_of(value->re, value->im), phasor(tilt));
}

#endif
