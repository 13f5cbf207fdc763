#include "ops/drivers/gpu.h"
#include "ops/points/plain.h"

namespace {

// A value is much work, so a thread takes only one. All threads read the same point at the same
// time, which the cache broadcasts.
__global__ void points_kernel(cgh_points_args args, lines block) {
    if (const int32_t i = block.position(0, 1); i < block.length)
        points_plain(&args, block.at(i));
}

} // namespace

int GPU_FUNCTION(points)(const void *arguments, const hifft_block *block) {
    return launch(points_kernel, arguments, block, block->line_count, block->length, 1);
}
