/* What the ops' forms for several rows share. Only GPUs run those. */
#ifndef CGH_FORMULAS_RUNGS_H
#define CGH_FORMULAS_RUNGS_H

#include "ops/formulas/sheets.h"

/* Where some consecutive rows lie in an image. Those outside it take its nearest. */
template <int ROWS> struct row_taps {
    int32_t first, low[ROWS];
    real weight[ROWS];

    __device__ row_taps(const cgh_placed_image *image, int32_t row) : first(row - image->y.first) {
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            const uint32_t y = (uint32_t)max(min(first + i, image->y.count - 1), 0);
            low[i] = image->y.low[y];
            weight[i] = ((const real *)image->y.weight)[y];
        }
    }
    __device__ bool lies_in(const cgh_placed_image *image, int i) const {
        return (uint32_t)(first + i) < (uint32_t)image->y.count;
    }
    /* As sample_sheet. In a much enlarged image, the rows mostly lie between the same two. */
    __device__ void sample(const cgh_placed_image *image, const void *sheet, int32_t x, real (&samples)[ROWS]) const {
        real upper = sample_row(image, sheet, low[0], x), lower = sample_row(image, sheet, low[0] + 1, x);
        if (low[0] == low[ROWS - 1]) {
#pragma unroll
            for (int i = 0; i < ROWS; i++)
                samples[i] = between(upper, lower, weight[i]);
            return;
        }
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            if (i > 0 && low[i] != low[i - 1]) {
                upper = low[i] == low[i - 1] + 1 ? lower : sample_row(image, sheet, low[i], x);
                lower = sample_row(image, sheet, low[i] + 1, x);
            }
            samples[i] = between(upper, lower, weight[i]);
        }
    }
};

#endif
