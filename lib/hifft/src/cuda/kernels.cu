#include "kernels.h"

namespace {

// Each thread moves several values, so that enough loads are in flight to fill the memory bus.
constexpr int THREADS = 256, VALUES = 4, TILE = 32, ROWS_AT_ONCE = THREADS / TILE;

template <typename Value>
__global__ void copy(Value *to, int64_t to_stride, const Value *from, int64_t from_stride,
                     int64_t columns, unsigned blocks_across) {
    const int64_t row = blockIdx.x / blocks_across;
    const int64_t first = int64_t(blockIdx.x % blocks_across) * THREADS * VALUES + threadIdx.x;
    Value held[VALUES] = {};
    for (int i = 0; i < VALUES; i++)
        if (from && first + i * THREADS < columns)
            held[i] = from[row * from_stride + first + i * THREADS];
    for (int i = 0; i < VALUES; i++)
        if (first + i * THREADS < columns)
            to[row * to_stride + first + i * THREADS] = held[i];
}

template <typename Value>
__global__ void transpose(Value *to, int64_t to_stride, const Value *from, int64_t from_stride,
                          int64_t rows, int64_t columns, unsigned tiles_across,
                          unsigned tiles_down) {
    __shared__ Value tile[TILE][TILE + 1]; // the extra column avoids bank conflicts
    // Neighbouring blocks go along the short side, where both arrays are then contiguous.
    const bool tall = tiles_down >= tiles_across;
    const int64_t top = int64_t(tall ? blockIdx.x / tiles_across : blockIdx.x % tiles_down) * TILE;
    const int64_t left = int64_t(tall ? blockIdx.x % tiles_across : blockIdx.x / tiles_down) * TILE;
    const int x = threadIdx.x % TILE, first_y = threadIdx.x / TILE;
#pragma unroll
    for (int i = 0; i < TILE; i += ROWS_AT_ONCE)
        if (top + first_y + i < rows && left + x < columns)
            tile[first_y + i][x] = from[(top + first_y + i) * from_stride + left + x];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < TILE; i += ROWS_AT_ONCE)
        if (left + first_y + i < columns && top + x < rows)
            to[(left + first_y + i) * to_stride + top + x] = tile[x][first_y + i];
}

unsigned divide_up(int64_t size, int by) {
    return unsigned((size + by - 1) / by);
}

} // namespace

cudaError_t hifft_find_kernels() {
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, (const void *)copy<float2>);
}

cudaError_t hifft_launch_copy(hifft_precision precision, void *to, int64_t to_stride,
                              const void *from, int64_t from_stride, int64_t rows, int64_t columns,
                              cudaStream_t stream) {
    const unsigned blocks_across = divide_up(columns, THREADS * VALUES),
                   blocks = blocks_across * unsigned(rows);
    if (precision == HIFFT_DOUBLE)
        copy<<<blocks, THREADS, 0, stream>>>((double2 *)to, to_stride, (const double2 *)from,
                                             from_stride, columns, blocks_across);
    else
        copy<<<blocks, THREADS, 0, stream>>>((float2 *)to, to_stride, (const float2 *)from,
                                             from_stride, columns, blocks_across);
    return cudaGetLastError();
}

cudaError_t hifft_launch_transpose(hifft_precision precision, void *to, int64_t to_stride,
                                   const void *from, int64_t from_stride, int64_t rows,
                                   int64_t columns, cudaStream_t stream) {
    const unsigned across = divide_up(columns, TILE), down = divide_up(rows, TILE);
    if (precision == HIFFT_DOUBLE)
        transpose<<<across * down, THREADS, 0, stream>>>((double2 *)to, to_stride,
                                                         (const double2 *)from, from_stride, rows,
                                                         columns, across, down);
    else
        transpose<<<across * down, THREADS, 0, stream>>>((float2 *)to, to_stride,
                                                         (const float2 *)from, from_stride, rows,
                                                         columns, across, down);
    return cudaGetLastError();
}
