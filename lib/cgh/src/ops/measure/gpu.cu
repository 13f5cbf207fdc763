// This is the plain kernel, on the columns that count.
#include "ops/drivers/gpu.h"
#include "ops/measure/plain.h"

namespace {

REDUCE_KERNEL(measure, cgh_coding_args, 0, args.width)

} // namespace

int GPU_FUNCTION(measure)(const void *arguments, const hifft_block *block) {
    return launch(measure_kernel, arguments, block, block->line_count, 1);
}
