/* The sums are in the op's own precision and in any order, so that the loop vectorises. */
#include "ops/drivers/cpu.h"
#include "ops/miss/plain.h"

int CPU_FUNCTION(miss)(const void *arguments, const hifft_block *block) {
    const cgh_miss_args args = *(const cgh_miss_args *)arguments;
    const int32_t end = args.first + args.count;
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++) {
        complex_value *restrict line = line_of(block, HIFFT_MAIN, row);
        complex_value *restrict targets = line_of(block, HIFFT_SECOND, row);
        real squares = 0, products = 0;
#pragma omp simd reduction(+ : squares, products)
        for (int32_t x = args.first; x < end; x++) {
            const real re = line[x].re, im = line[x].im, wanted = targets[x].re,
                       rank = targets[x].im;
            const real missed = miss_of(&args, complex_of(re, im), complex_of(wanted, rank));
            squares += missed * missed;
            products += missed * wanted;
            line[x].re = making_up(complex_of(re, im), missed).re;
            line[x].im = making_up(complex_of(re, im), missed).im;
        }
        clear(line, args.first);
        clear(line + end, block->length - end);
        *targets = complex_of(squares, products);
    }
    return 0;
}
