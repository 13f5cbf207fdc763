/* The sums are in the op's own precision and in any order, so that the loop vectorises. */
#include "ops/drivers/cpu.h"
#include "ops/tally/plain.h"

int CPU_FUNCTION(tally)(const void *arguments, const hifft_block *block) {
    const cgh_miss_args args = *(const cgh_miss_args *)arguments;
    const int32_t left = args.judged.left;
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++) {
        complex_value *restrict pairs = line_of(block, HIFFT_SECOND, row);
        const int32_t end =
            is_in_box(&args.judged, (int32_t)row, left) ? left + args.judged.width : 0;
        real squares = 0, products = 0;
#pragma omp simd reduction(+ : squares, products)
        for (int32_t x = left; x < end; x++) {
            const real wanted = pairs[x].re, found = pairs[x].im;
            const real miss = miss_of(&args, complex_of(wanted, found));
            squares += miss * miss;
            products += miss * amplitude_wanted(complex_of(wanted, found));
        }
        *pairs = complex_of(squares, products);
    }
    return 0;
}
