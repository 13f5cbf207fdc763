/* What the search's kernels share. One thread block takes a restart. */
#ifndef CGH_DRIVERS_SEARCH_GPU_H
#define CGH_DRIVERS_SEARCH_GPU_H

#include "ops/drivers/gpu.h"
#include "ops/formulas/restart.h"

namespace {

constexpr int SEARCHERS = 512;

struct lit_pixel {
    int32_t row, column;
    complex_value light;

    __device__ lit_pixel(const cgh_search_args &args, int64_t pixel)
        : row(int32_t(pixel / args.points.width)), column(int32_t(pixel % args.points.width)),
          light(lighting(&args, row, column)) {
    }
    __device__ complex_value wave(const cgh_search_args &args, cgh_emitter point) const {
        return wave_at(&args, point, row, column, light);
    }
};

// The block's line in a buffer. The search's passes are in double precision.
__device__ void *own_record(const hifft_block &block, hifft_buffer buffer) {
    return (double *)block.buffer[buffer] + 2 * block.stride[buffer] * blockIdx.x;
}

__device__ restart own_restart(const cgh_search_args &args, const hifft_block &block) {
    return restart_in(&args, int32_t(block.first_line + blockIdx.x), own_record(block, HIFFT_MAIN));
}

int launch_search(void (*kernel)(cgh_search_args, hifft_block), const void *arguments,
                  const hifft_block *block) {
    kernel<<<unsigned(block->line_count), SEARCHERS, 0, cudaStream_t(block->stream)>>>(
        *(const cgh_search_args *)arguments, *block);
    return launch_failed();
}

} // namespace

#endif
