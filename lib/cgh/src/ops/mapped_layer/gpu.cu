#include "ops/drivers/gpu.h"
#include "ops/mapped_layer/plain.h"

namespace {

// Leaving the loop early keeps nvcc from unrolling it in double precision, which would more than
// double its registers.
__global__ void mapped_layer_kernel(cgh_layer_args args, lines block) {
    for (int value = 0; value < VALUES; value++) {
        const int32_t i = block.position(value);
        if (i >= block.length)
            return;
        mapped_layer_plain(&args, block.at(i));
    }
}

} // namespace

int GPU_FUNCTION(mapped_layer)(const void *arguments, const hifft_block *block) {
    return launch(mapped_layer_kernel, arguments, block, block->line_count, block->length);
}
