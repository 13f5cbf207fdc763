// How CUDA kernels see a block of lines, and how they are launched over it.
#ifndef CGH_LINES_GPU_H
#define CGH_LINES_GPU_H

#include "formulas.h"

#include <hifft.h>

#include "arithmetic.h"

// Each precision has types of its own under these names.
namespace {

// A thread takes several values, THREADS apart, so that enough loads are in flight.
constexpr int THREADS = 256, VALUES = 4;

// A block of lines as kernels see it. Thread blocks are numbered along a line, then down.
struct lines {
    complex_value *main, *second;
    int64_t first, count, main_stride, second_stride;
    int32_t length;
    unsigned pieces;

    __device__ int64_t index() const {
        return blockIdx.x / pieces;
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
        return (blockIdx.x % pieces * values + value) * THREADS + threadIdx.x;
    }
};

// A shared libcgh has its own copy of the runtime, whose errors the engine cannot see.
inline int launch_failed() {
    return cudaPeekAtLastError() != cudaSuccess;
}

template <typename Step>
int launch(void (*kernel)(Step, lines), const Step &args, const hifft_block *block, int64_t rows,
           int64_t positions, int values = VALUES) {
    const int64_t pieces = (positions + THREADS * values - 1) / (THREADS * values);
    const lines view = {(complex_value *)block->buffer[HIFFT_MAIN],
                        (complex_value *)block->buffer[HIFFT_SECOND],
                        block->first_line,
                        block->line_count,
                        block->stride[HIFFT_MAIN],
                        block->stride[HIFFT_SECOND],
                        int32_t(block->length),
                        unsigned(pieces)};
    kernel<<<unsigned(pieces * rows), THREADS, 0, cudaStream_t(block->stream)>>>(args, view);
    return launch_failed();
}

} // namespace

#endif
