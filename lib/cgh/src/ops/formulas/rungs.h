/* What the ops' forms for several rows share. Only GPUs run those. */
#ifndef CGH_FORMULAS_RUNGS_H
#define CGH_FORMULAS_RUNGS_H

#include "ops/formulas/sheets.h"

/* Where some consecutive rows lie in an image. Those outside it take its nearest. */
template <int ROWS> struct row_taps {
    int32_t first, low[ROWS];
    real weight[ROWS];

    __device__ row_taps(const cgh_placed_image *image, int32_t row) : first(row - image->y.first) {
        const int32_t last = image->y.count - 1;
        if (first >= 0 && first + ROWS - 1 <= last)
            read(image, [&](int i) { return (int64_t)first + i; });
        else
            read(image, [&](int i) { return max(min(first + i, last), 0); });
    }
    template <typename Tap> __device__ void read(const cgh_placed_image *image, Tap tap_of) {
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            low[i] = image->y.low[tap_of(i)];
            weight[i] = ((const real *)image->y.weight)[tap_of(i)];
        }
    }
    __device__ bool lies_in(const cgh_placed_image *image, int i) const {
        return (uint32_t)(first + i) < (uint32_t)image->y.count;
    }
    /* As sample_sheet. In a much enlarged image, the rows mostly lie between the same two. */
    __device__ void sample(const cgh_placed_image *image, const void *sheet, int32_t x,
                           real (&samples)[ROWS]) const {
        const real *column = (const real *)sheet + image->x.low[x] - image->top * image->stride;
        const real across = ((const real *)image->x.weight)[x];
        const auto sample_at = [&](int32_t row) {
            const real *left = column + (int64_t)row * (int32_t)image->stride;
            return between(left[0], left[1], across);
        };
        real upper = sample_at(low[0]), lower = sample_at(low[0] + 1);
        if (low[0] == low[ROWS - 1]) {
#pragma unroll
            for (int i = 0; i < ROWS; i++)
                samples[i] = between(upper, lower, weight[i]);
            return;
        }
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            if (i > 0 && low[i] != low[i - 1]) {
                upper = low[i] == low[i - 1] + 1 ? lower : sample_at(low[i]);
                lower = sample_at(low[i] + 1);
            }
            samples[i] = between(upper, lower, weight[i]);
        }
    }
};

#endif
