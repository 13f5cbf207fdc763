/* A layer's light on a few rows of a column, which share one random draw. */
#ifndef CGH_LAYER_ROWS_H
#define CGH_LAYER_ROWS_H

#include "ops/formulas/rungs.h"
#include "ops/layer/plain.h"

/* The tilt at the columns of a folded row, one after another. */
#ifdef CGH_NARROW
struct tilted_column {
    uint64_t turns, step;

    __device__ tilted_column(cgh_tilt tilt, site at)
        : turns(fixed_tilt(tilt, 0, at.column)),
          step(fixed_turns(tilt.per_column) * (uint32_t)at.length) {
    }
    __device__ void advance() {
        turns += step;
    }
    /* Whole numbers wrap by themselves. */
    __device__ complex_value drawn_phasor(uint32_t word, int row) const {
        const uint32_t sum = (row % 2 ? word & 0xFFFF0000U : word << 16) + (uint32_t)(turns >> 32);
        const float angle = (float)(int32_t)sum * (float)(2 * M_PI * 0x1p-32);
        return complex_of(__cosf(angle), __sinf(angle));
    }
};
#else
struct tilted_column {
    cgh_tilt tilt;
    site at;

    __device__ void advance() {
        at.column += at.length;
    }
    __device__ complex_value drawn_phasor(uint32_t word, int row) const {
        return phasor(drawn_turns(word, row) + tilt_turns(tilt, 0, at.column));
    }
};
#endif

/* Moves the draw's words down, so that the first belongs to the first of `ROWS` rows. */
template <int ROWS> CGH_INLINE random_words from_row(random_words draw, int32_t row) {
    if (ROWS < 8 && (row & 4))
        draw.v[0] = draw.v[2], draw.v[1] = draw.v[3];
    if (ROWS < 4 && (row & 2))
        draw.v[0] = draw.v[1];
    if (ROWS < 2 && (row & 1))
        draw.v[0] >>= 16;
    return draw;
}

template <int ROWS> CGH_INLINE void layer_rows(const cgh_layer_args *args, site at) {
    const cgh_placed_image *image = &args->HERE(on);
    const row_taps<ROWS> taps(image, at.row);
    complex_value sum[ROWS] = {};
    tilted_column wave{args->tilt, at};
    const uint32_t random_bits = args->random ? ~0U : 0;
#pragma unroll 1
    for (int32_t segment = 0; segment < args->fold; segment++, wave.advance()) {
        const int32_t column = at.column + segment * at.length, x = column - image->x.first;
        if (x < 0 || x >= image->x.count)
            continue;
        /* With no branch between them, the draw fills the wait for the image. */
        const random_words draw = from_row<ROWS>(
            draw_phases(args, (uint32_t)at.row / CGH_DRAW_ROWS, (uint32_t)column), at.row);
        real amplitude[ROWS];
        taps.sample(image, image->amplitude, x, amplitude);
#pragma unroll
        for (int i = 0; i < ROWS; i++)
            sum[i] = plus(sum[i],
                          scaled(wave.drawn_phasor(draw.v[i / 2] & random_bits, i), amplitude[i]));
    }
#pragma unroll
    for (int i = 0; i < ROWS; i++)
        at.main[i] = plus(taps.lies_in(image, i) ? sum[i] : complex_of(0, 0),
                          args->add ? at.main[i] : complex_of(0, 0));
}

#endif
