#include "ops/drivers/gpu.h"
#include "ops/miss/plain.h"

namespace {

// One thread block takes a line. A thread loads several values before it computes.
__global__ void miss_kernel(cgh_miss_args args, lines block) {
    __shared__ complex_value sums[THREADS / WARP];
    complex_value *__restrict__ line = block.main_line();
    complex_value *__restrict__ targets = block.second_line();
    real squares = 0, products = 0;
    for (int32_t start = threadIdx.x; start < block.length; start += THREADS * VALUES) {
        complex_value field[VALUES] = {}, wanted[VALUES] = {};
        for (int value = 0; value < VALUES; value++) {
            if (const int32_t x = start + value * THREADS;
                x >= args.first && x < args.first + args.count) {
                field[value] = line[x];
                wanted[value] = targets[x];
            }
        }
        for (int value = 0; value < VALUES; value++) {
            const real missed = miss_of(&args, field[value], wanted[value]);
            squares += missed * missed;
            products += missed * wanted[value].re;
            if (const int32_t x = start + value * THREADS; x < block.length)
                line[x] = making_up(field[value], missed);
        }
    }
    const complex_value own = complex_of(total_over(WARP, squares), total_over(WARP, products));
    if (threadIdx.x % WARP == 0)
        sums[threadIdx.x / WARP] = own;
    __syncthreads();
    if (threadIdx.x > 0)
        return;
    for (int warp = 1; warp < THREADS / WARP; warp++)
        sums[0] = plus(sums[0], sums[warp]);
    *targets = sums[0];
}

} // namespace

int GPU_FUNCTION(miss)(const void *arguments, const hifft_block *block) {
    return launch(miss_kernel, arguments, block, block->line_count, 1);
}
