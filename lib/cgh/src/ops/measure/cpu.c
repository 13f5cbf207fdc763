/* The pragma lets the compiler reorder the sum, and so vectorise it. */
#include "ops/drivers/cpu.h"
#include "ops/measure/plain.h"

int CPU_FUNCTION(measure)(const void *arguments, const hifft_block *block) {
    const int32_t width = ((const cgh_coding_args *)arguments)->width;
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++) {
        const complex_value *line = line_of(block, HIFFT_MAIN, row);
        double greatest = 0, total = 0;
#pragma omp simd reduction(max : greatest) reduction(+ : total)
        for (int32_t i = 0; i < width; i++) {
            const double intensity = (double)intensity_of(complex_of(line[i].re, line[i].im));
            greatest = intensity > greatest ? intensity : greatest;
            total += intensity;
        }
        *line_of(block, HIFFT_SECOND, row) = complex_of((real)greatest, (real)total);
    }
    return 0;
}
