#include "ops/drivers/gpu.h"
#include "ops/extremes/plain.h"

namespace {

// A warp makes each list.
__global__ void extremes_kernel(cgh_depth_args args, lines block) {
    const int list = threadIdx.x / WARP, lane = threadIdx.x % WARP;
    const float sign = list ? -1 : 1;
    float bound = -INFINITY;
    for (int i = 0; list < 2 && i < CGH_MOST_EXTREMES; i++) {
        bound = next_depth(&args, block.row(), sign, bound, lane, WARP);
        for (int apart = WARP / 2; apart > 0; apart /= 2)
            bound = fminf(bound, __shfl_xor_sync(ALL_LANES, bound, apart));
        ((float *)block.second_line())[list * CGH_MOST_EXTREMES + i] = sign * bound;
    }
}

} // namespace

int GPU_FUNCTION(extremes)(const void *arguments, const hifft_block *block) {
    return launch(extremes_kernel, arguments, block, block->line_count, 1);
}
