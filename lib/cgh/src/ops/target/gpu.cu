#include "ops/drivers/gpu.h"
#include "ops/target/plain.h"

namespace {

// A thread takes one of the columns that the layer covers.
__global__ void target_kernel(cgh_target_args args, lines block) {
    const cgh_taps &columns = args.own.on_gpu.x;
    if (const int32_t i = block.position(0, 1); i < columns.count)
        target_plain(&args, block.at(columns.first + i));
}

} // namespace

int GPU_FUNCTION(target)(const void *arguments, const hifft_block *block) {
    return launch(target_kernel, arguments, block, block->line_count,
                  ((const cgh_target_args *)arguments)->own.on_gpu.x.count, 1);
}
