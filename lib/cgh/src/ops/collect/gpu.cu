#include "ops/collect/plain.h"
#include "ops/drivers/gpu.h"

namespace {

constexpr int COLLECTORS = 4; // thread blocks for each group

// A warp takes a spot at a time.
__global__ void collect_kernel(cgh_spot_args args, lines block) {
    const int lane = threadIdx.x % WARP, count = spots_in_group(&args, block.row());
    for (int32_t spot = block.position(0, 1) / WARP; spot < count;
         spot += COLLECTORS * THREADS / WARP) {
        const site at = block.at(spot);
        const complex_value own = collected(&args, at, block.second_line(), lane, WARP),
                            sum = complex_of(total_over(WARP, own.re), total_over(WARP, own.im));
        if (lane == 0)
            *at.main = sum;
    }
}

} // namespace

int GPU_FUNCTION(collect)(const void *arguments, const hifft_block *block) {
    return launch(collect_kernel, arguments, block, block->line_count, COLLECTORS * THREADS, 1);
}
