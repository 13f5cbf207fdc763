/* The physics of one pixel, for C and CUDA. docs/conventions.md states it in words. */
#ifndef CGH_FORMULAS_H
#define CGH_FORMULAS_H

#include <Random123/philox.h>
#include <float.h>

#include "arithmetic.h"
#include "ops.h"

CGH_INLINE real tilt_turns(cgh_tilt tilt, double row, int32_t column) {
    return wrapped(tilt.at_origin + tilt.per_row * row + tilt.per_column * column);
}

enum { PHILOX_ROUNDS = 10 };

/* Saved seeds depend on these two functions: they can never change. */
CGH_INLINE philox4x32_ctr_t draw_phases(const cgh_layer_args *args, uint32_t row_group,
                                        uint32_t column) {
    const philox4x32_ctr_t counter = {{column, row_group, args->layer, args->colour}};
    const philox4x32_key_t key = {{(uint32_t)args->seed, (uint32_t)(args->seed >> 32)}};
    return philox4x32_R(PHILOX_ROUNDS, counter, key);
}

/* Row i of a group takes word i / 2 of the draw, low half first. */
CGH_INLINE real drawn_turns(uint32_t word, int row_in_group) {
    return (real)(int32_t)(word >> 16 * (row_in_group % 2) & 0xFFFF) * (real)0x1p-16;
}

CGH_INLINE real random_turns(const cgh_layer_args *args, int32_t row, int32_t column) {
    const int32_t in_group = row % CGH_DRAW_ROWS;
    return drawn_turns(
        draw_phases(args, (uint32_t)row / CGH_DRAW_ROWS, (uint32_t)column).v[in_group / 2],
        in_group);
}

CGH_INLINE real between(real from, real to, real weight) {
    return from + (to - from) * weight;
}

/* A row of one of the image's sheets, under tap `tap` of the x axis. */
CGH_INLINE real sample_row(const cgh_placed_image *image, const void *sheet, int64_t image_row,
                           int32_t tap) {
    const real *row = (const real *)sheet + (image_row - image->top) * image->stride;
    const int32_t low = image->x.low[tap];
    return between(row[low], row[low + 1], ((const real *)image->x.weight)[tap]);
}

CGH_INLINE real sample_sheet(const cgh_placed_image *image, const void *sheet, int32_t x,
                             int32_t y) {
    const int32_t low = image->y.low[y];
    return between(sample_row(image, sheet, low, x), sample_row(image, sheet, low + 1, x),
                   ((const real *)image->y.weight)[y]);
}

CGH_INLINE real look_up(const cgh_map *map, int32_t x, int32_t y) {
    return ((const real *)map->values)[(map->y[y] - map->top) * map->stride + map->x[x]];
}

CGH_INLINE bool covers(const cgh_layer_args *args, const cgh_placed_image *image, int32_t x,
                       int32_t y) {
    return x >= 0 && x < image->x.count && y >= 0 && y < image->y.count &&
           (!image->planes.values || look_up(&image->planes, x, y) == (real)args->plane);
}

CGH_INLINE real clearness(const cgh_layer_args *args, const cgh_placed_image *image, int32_t row,
                          int32_t column) {
    const int32_t x = column - image->x.first, y = row - image->y.first;
    return (real)args->behind *
           (covers(args, image, x, y) ? 1 - sample_sheet(image, image->opacity, x, y) : 1);
}

/* Most pixels lie in other planes, so each makes its own draw only when it needs one. */
CGH_INLINE complex_value mapped_pixel(const cgh_layer_args *args, const cgh_placed_image *image,
                                      int32_t row, int32_t column) {
    const int32_t x = column - image->x.first, y = row - image->y.first,
                  in_group = row % CGH_DRAW_ROWS;
    if (!covers(args, image, x, y))
        return complex_of(0, 0);
    real turns = image->phase.values ? look_up(&image->phase, x, y) : 0;
    if (args->random)
        turns = drawn_turns(
            draw_phases(args, (uint32_t)row / CGH_DRAW_ROWS, (uint32_t)column).v[in_group / 2],
            in_group);
    return scaled(phasor(turns + tilt_turns(args->tilt, 0, column)),
                  sample_sheet(image, image->amplitude, x, y));
}

/* The Rayleigh-Sommerfeld wave of one point, where its fringes stay within half a cycle a pixel. */
CGH_INLINE complex_value point_wave(const cgh_points_args *args, cgh_emitter point, double row,
                                    int32_t column) {
    const double x = column * args->pitch[0] - point.x, y = row * args->pitch[1] - point.y;
    const double range_squared = x * x + y * y + point.z * point.z, range = sqrt(range_squared);
    const double limit = range * args->wavelength / 2;
    double strength = fabs(x) * args->pitch[0] <= limit ? point.strength : 0;
    strength = fabs(y) * args->pitch[1] <= limit ? strength : 0;
    return scaled(phasor(wrapped(range * copysign(1 / args->wavelength, point.z) - 0.25)),
                  (real)strength / (real)range_squared);
}

CGH_INLINE real carrier_turns(const cgh_carrier *carrier, bool curved, double row, int32_t column) {
    const double x = column * carrier->pitch[0] - carrier->source[0],
                 y = row * carrier->pitch[1] - carrier->source[1];
    const real sphere =
        curved ? wrapped(sqrt(x * x + y * y + carrier->source[2] * carrier->source[2]) *
                         carrier->turns_per_metre)
               : 0;
    return tilt_turns(carrier->tilt, row, column) + sphere;
}

/* The angular spectrum's transfer function, with the band limit. It is even in both bins. */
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

CGH_INLINE real intensity_of(complex_value value) {
    return value.re * value.re + value.im * value.im;
}

/* Turns for the phase encodings, and otherwise a fraction of full. `even` is the chequerboard. */
CGH_INLINE real code_of(cgh_quantity quantity, complex_value value, real carrier, real gain,
                        bool even) {
    if (quantity == CGH_AS_AMPLITUDE || quantity == CGH_AS_SIGN) {
        const real part = times(value, phasor(carrier)).re, fraction = (1 + part * gain) / 2;
        return quantity == CGH_AS_SIGN ? (part > 0 ? (real)1 : 0)
               : fraction < 0          ? 0
               : fraction > 1          ? 1
                                       : fraction;
    }
    const real turns = value.re != 0 || value.im != 0 ? angle_of(value) + carrier : 0;
    if (quantity == CGH_AS_PHASE)
        return turns;
    const real power = intensity_of(scaled(value, gain)), cosine_squared = power < 1 ? power : 1;
    const real apart = angle_of(complex_of(root(cosine_squared), root(1 - cosine_squared)));
    return even ? turns + apart : turns - apart;
}

/* The step's own choices, passed apart so that a loop can hold them constant. */
typedef struct coding_kind {
    cgh_quantity quantity;
    cgh_sample sample;
    bool curved;
} coding_kind;

CGH_INLINE void encode_pixel(const cgh_coding_args *args, coding_kind kind,
                             const complex_value *line, int32_t row, int32_t i, void *samples) {
    const int32_t column = args->first_column + i, top = args->levels - 1;
    const complex_value value = complex_of(line[column].re, line[column].im);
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
    const real code =
        code_of(kind.quantity, value, carrier, (real)args->gain, ((row + column) & 1) == 0);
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
        turns += (real)((const uint8_t *)samples)[column] * (1 / (real)args->levels);
    else if (kind.sample == CGH_UINT16)
        turns += (real)((const uint16_t *)samples)[column] * (1 / (real)args->levels);
    else
        turns += wrapped((double)((const real *)samples)[column] / (2 * M_PI));
    return times(scaled(value, (real)args->gain), phasor(turns));
}

#endif
