/* How CUDA kernels see a block of lines, and a kernel over the plain form for each shape but PAIR
 * and SEQUENTIAL. This is compiled for each precision. */
#ifndef CGH_DRIVERS_GPU_H
#define CGH_DRIVERS_GPU_H

#include "ops/eye_ops.h"
#include "ops/far_ops.h"
#include "ops/fit_ops.h"
#include "ops/formulas/shapes.h"
#include "ops/image_ops.h"
#include "ops/search_ops.h"

#ifdef CGH_DOUBLE
#define GPU_FUNCTION(name) cgh_##name##_double_gpu
#else
#define GPU_FUNCTION(name) cgh_##name##_single_gpu
#endif

#define CGH_OP(name, ...) extern "C" hifft_op_fn GPU_FUNCTION(name);
#include "ops/table.h"

// The types are private to the file, because each precision gives these names another meaning.
namespace {

// A thread takes several values, THREADS apart, so that enough loads are in flight.
constexpr int THREADS = 256, VALUES = 4;

// A block of lines as kernels see it. Thread blocks are numbered along a line, then down.
struct lines {
    complex_value *main, *second;
    int64_t first, count, main_stride, second_stride;
    int32_t length;
    unsigned blocks_a_line;

    __device__ int64_t index() const {
        return blockIdx.x / blocks_a_line;
    }
    __device__ int32_t row() const {
        return int32_t(first + index());
    }
    __device__ complex_value *main_line() const {
        return main + index() * main_stride;
    }
    __device__ complex_value *second_line() const {
        return second + index() * second_stride;
    }
    __device__ int32_t position(int value, int values = VALUES) const {
        return (blockIdx.x % blocks_a_line * values + value) * THREADS + threadIdx.x;
    }
    __device__ site at(int32_t column) const {
        return {row(), column, length, main_line() + column, second_line() + column};
    }
};

// A shared libcgh has its own copy of the runtime, whose errors the engine cannot see.
inline int launch_failed() {
    return cudaPeekAtLastError() != cudaSuccess;
}

// Launches enough thread blocks for `positions` values in each of `rows` lines.
template <typename Args>
int launch(void (*kernel)(Args, lines), const void *arguments, const hifft_block *block,
           int64_t rows, int64_t positions, int values = VALUES) {
    const int64_t blocks_a_line = (positions + THREADS * values - 1) / (THREADS * values);
    const lines view = {(complex_value *)block->buffer[HIFFT_MAIN],
                        (complex_value *)block->buffer[HIFFT_SECOND],
                        block->first_line,
                        block->line_count,
                        block->stride[HIFFT_MAIN],
                        block->stride[HIFFT_SECOND],
                        int32_t(block->length),
                        unsigned(blocks_a_line)};
    const Args args = arguments ? *(const Args *)arguments : Args{};
    kernel<<<unsigned(blocks_a_line * rows), THREADS, 0, cudaStream_t(block->stream)>>>(args, view);
    return launch_failed();
}

// A launch of this many waves takes a small GPU a tenth of a second, or one second in doubles. A
// display's watchdog allows two.
constexpr int64_t MOST_WAVES = int64_t(1) << 30;

// Hands the block over a few lines at a time.
template <typename Launch> int in_slices(const hifft_block *block, int64_t most_lines, Launch run) {
    hifft_block slice = *block;
    for (int64_t done = 0; done < block->line_count; done += slice.line_count) {
        slice.first_line = block->first_line + done;
        slice.line_count = min(max(most_lines, int64_t(1)), block->line_count - done);
        for (int i = 0; i < 2; i++)
            slice.buffer[i] = (complex_value *)block->buffer[i] + done * block->stride[i];
        if (run(&slice))
            return 1;
    }
    return 0;
}

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = ~0U;

// Gives each of `lanes` neighbours, a power of two, their total. The whole warp must call it.
// The order of the sum is fixed, so that a seed repeats its result.
template <typename Value> __device__ Value total_over(int lanes, Value own) {
    for (int apart = lanes / 2; apart > 0; apart /= 2)
        own += __shfl_xor_sync(ALL_LANES, own, apart);
    return own;
}

template <typename Work>
__device__ void each_site(const lines &block, int32_t first, int32_t count, Work work) {
    for (int value = 0; value < VALUES; value++)
        if (const int32_t i = block.position(value); i < count)
            work(block.at(first + i));
}

// A thread takes one column of a group of rows, which begins at a multiple of their number.
inline int64_t groups_of(int rows, const hifft_block *block) {
    return (block->first_line + block->line_count - 1) / rows - block->first_line / rows + 1;
}

template <int ROWS, typename Work>
__device__ void on_rows(const lines &block, bool reads, Work work) {
    const int32_t column = block.position(0, 1);
    if (column >= block.length)
        return;
    const int64_t first = (block.first / ROWS + block.index()) * ROWS - block.first;
    complex_value held[ROWS] = {};
    for (int i = 0; i < ROWS; i++)
        if (reads && first + i >= 0 && first + i < block.count)
            held[i] = block.main[(first + i) * block.main_stride + column];
    work(site{int32_t(block.first + first), column, block.length, held, nullptr});
    for (int i = 0; i < ROWS; i++)
        if (first + i >= 0 && first + i < block.count)
            block.main[(first + i) * block.main_stride + column] = held[i];
}

template <typename Source> __device__ void permute_line(const lines &block, Source source) {
    complex_value held[VALUES] = {};
    for (int value = 0; value < VALUES; value++)
        if (const int32_t i = block.position(value); i < block.length)
            if (const int32_t from = source(i); from >= 0)
                held[value] = block.second_line()[from];
    for (int value = 0; value < VALUES; value++)
        if (const int32_t i = block.position(value); i < block.length)
            block.main_line()[i] = held[value];
}

// One thread block takes a line.
template <typename Work, typename Combine>
__device__ void reduce_line(const lines &block, int32_t first, int32_t count, Work work,
                            Combine combine) {
    __shared__ totals partial[THREADS];
    const int own = threadIdx.x;
    totals all = {0, 0};
    for (int32_t i = own; i < count; i += THREADS)
        all = combine(all, work(block.at(first + i)));
    for (int half = THREADS / 2; half > 0; half /= 2) {
        if (own >= half && own < 2 * half)
            partial[own] = all;
        __syncthreads();
        if (own < half)
            all = combine(all, partial[own + half]);
    }
    if (own == 0)
        *block.second_line() = complex_of(real(all.first), real(all.second));
}

} // namespace

// Each of these defines NAME_kernel, which runs a plain form on `count` columns from `first`.
#define MAP_KERNEL(name, type, first, count)                                       \
    __global__ void name##_kernel(type args, lines block) {                        \
        each_site(block, first, count, [&](site at) { name##_plain(&args, at); }); \
    }
#define GENERATE_KERNEL MAP_KERNEL
#define PACK_KERNEL(name, type, first, count)                                      \
    __global__ void name##_kernel(type args, lines block) {                        \
        each_site(block, first, count,                                             \
                  [&](site at) { name##_plain(&args, at, block.second_line()); }); \
    }
#define MIX_KERNEL PACK_KERNEL
#define REDUCE_KERNEL(name, type, first, count)                                    \
    __global__ void name##_kernel(type args, lines block) {                        \
        reduce_line(                                                               \
            block, first, count, [&](site at) { return name##_plain(&args, at); }, \
            [](totals a, totals b) { return name##_combine(a, b); });              \
    }
// This one always takes the whole line.
#define PERMUTE_KERNEL(name, type, ...)                                                   \
    __global__ void name##_kernel(type args, lines block) {                               \
        permute_line(block, [&](int32_t column) { return name##_plain(&args, column); }); \
    }

#endif
