#include "ops/drivers/gpu.h"
#include "ops/mix/plain.h"

namespace {

constexpr int SIDE = 16; // of a thread block, which makes a square of the product
// A launch of this many takes a small GPU a tenth of a second, or one second in doubles.
constexpr int64_t MOST_PRODUCTS = int64_t(1) << (sizeof(real) == 8 ? 33 : 35);

// Each thread makes EACH rows of EACH columns, SIDE apart.
template <int EACH>
__global__ void __launch_bounds__(THREADS) mix_kernel(cgh_mix_args args, lines block) {
    constexpr int TILE = SIDE * EACH, DEPTH = 64 / EACH, LOADS = TILE * DEPTH / THREADS;
    __shared__ complex_value inputs[TILE][DEPTH + 1], entries[DEPTH][TILE];
    const int x = threadIdx.x % SIDE, y = threadIdx.x / SIDE;
    const int64_t top = block.index() * TILE;
    const int32_t left = blockIdx.x % block.blocks_a_line * TILE;
    complex_value sums[EACH][EACH] = {}, next_inputs[LOADS], next_entries[LOADS];
    // The next share is on its way while this one is multiplied.
    const auto fetch = [&](int32_t first) {
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            const int own = i * THREADS + threadIdx.x;
            next_inputs[i] =
                top + own / DEPTH < block.count && first + own % DEPTH < args.inputs
                    ? block.second[(top + own / DEPTH) * block.second_stride + first + own % DEPTH]
                    : complex_of(0, 0);
            next_entries[i] = first + own / TILE < args.inputs && left + own % TILE < args.outputs
                                  ? *entry_of(&args, first + own / TILE, left + own % TILE)
                                  : complex_of(0, 0);
        }
    };
    fetch(0);
    for (int32_t first = 0; first < args.inputs; first += DEPTH) {
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            const int own = i * THREADS + threadIdx.x;
            inputs[own / DEPTH][own % DEPTH] = next_inputs[i];
            entries[own / TILE][own % TILE] = next_entries[i];
        }
        __syncthreads();
        fetch(first + DEPTH);
#pragma unroll 16
        for (int i = 0; i < DEPTH; i++)
#pragma unroll
            for (int row = 0; row < EACH; row++)
#pragma unroll
                for (int column = 0; column < EACH; column++) {
                    const complex_value a = inputs[y + row * SIDE][i],
                                        b = entries[i][x + column * SIDE];
                    complex_value &sum = sums[row][column];
                    sum = complex_of(fma(a.re, b.re, fma(-a.im, b.im, sum.re)),
                                     fma(a.re, b.im, fma(a.im, b.re, sum.im)));
                }
        __syncthreads();
    }
#pragma unroll
    for (int row = 0; row < EACH; row++)
#pragma unroll
        for (int column = 0; column < EACH; column++)
            if (top + y + row * SIDE < block.count && left + x + column * SIDE < args.outputs)
                block.main[(top + y + row * SIDE) * block.main_stride + left + x + column * SIDE] =
                    sums[row][column];
}

template <int EACH> int launch_mix(const cgh_mix_args *args, const hifft_block *block) {
    constexpr int TILE = SIDE * EACH;
    return launch(mix_kernel<EACH>, args, block, (block->line_count + TILE - 1) / TILE,
                  int64_t(args->outputs + TILE - 1) / TILE * THREADS, 1);
}

} // namespace

// Large tiles read less, but a few outputs would make too few of them to fill the GPU.
int GPU_FUNCTION(mix)(const void *arguments, const hifft_block *block) {
    const cgh_mix_args *args = (const cgh_mix_args *)arguments;
    return in_slices(
        block, MOST_PRODUCTS / args->inputs / args->outputs, [&](const hifft_block *slice) {
            return args->outputs > 128 ? launch_mix<4>(args, slice) : launch_mix<1>(args, slice);
        });
}
