#include "fit_formulas.h"
#include "lines_gpu.h"
#include "warp_gpu.h"

namespace {

__global__ void target_kernel(cgh_target_args args, lines block) {
    const cgh_placed_image &own = args.own.on_gpu;
    const int32_t x = own.x.first + block.position(0, 1);
    if (x < own.x.first + own.x.count)
        block.main_line()[x] =
            settle_target(&args, &own, &args.other.on_gpu, block.main_line()[x], block.row(), x);
}

// One thread block to a line.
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

__global__ void phase_kernel(cgh_phase_args args, lines block) {
    const phase_kind kind = {args.rule, args.carrier.turns_per_metre != 0, args.rounds};
    complex_value field[VALUES] = {}, state[VALUES] = {};
    for (int value = 0; value < VALUES; value++) {
        if (const int32_t x = block.position(value); x < args.width) {
            field[value] = block.main_line()[x];
            state[value] = block.second_line()[x];
        }
    }
#pragma unroll
    for (int value = 0; value < VALUES; value++) {
        const int32_t x = block.position(value);
        if (x < args.width) {
            phase_pixel(&args, kind, args.levels_on_gpu, &field[value], &state[value], block.row(),
                        x);
            block.second_line()[x] = state[value];
        }
        if (x < block.length)
            block.main_line()[x] = field[value];
    }
}

__global__ void turn_kernel(cgh_rotate_args args, lines block) {
    for (int value = 0; value < VALUES; value++)
        if (const int32_t x = block.position(value); x < args.width)
            block.main_line()[x] = turned(&args, block.main_line()[x], block.second_line()[x].re);
}

int target(const void *arguments, const hifft_block *block) {
    const cgh_target_args &args = *(const cgh_target_args *)arguments;
    return launch(target_kernel, args, block, block->line_count, args.own.on_gpu.x.count, 1);
}

int miss(const void *arguments, const hifft_block *block) {
    return launch(miss_kernel, *(const cgh_miss_args *)arguments, block, block->line_count, 1);
}

int phase(const void *arguments, const hifft_block *block) {
    return launch(phase_kernel, *(const cgh_phase_args *)arguments, block, block->line_count,
                  block->length);
}

int turn(const void *arguments, const hifft_block *block) {
    const cgh_rotate_args &args = *(const cgh_rotate_args *)arguments;
    return launch(turn_kernel, args, block, block->line_count, args.width);
}

} // namespace

EXPORT_OP(target, target)
EXPORT_OP(miss, miss)
EXPORT_OP(phase, phase)
EXPORT_OP(rotate, turn)
