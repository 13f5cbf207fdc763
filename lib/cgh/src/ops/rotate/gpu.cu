// This is the plain kernel, on the columns that have phases.
#include "ops/drivers/gpu.h"
#include "ops/rotate/plain.h"

namespace {

MAP_KERNEL(rotate, cgh_rotate_args, 0, args.width)

} // namespace

int GPU_FUNCTION(rotate)(const void *arguments, const hifft_block *block) {
    return launch(rotate_kernel, arguments, block, block->line_count,
                  ((const cgh_rotate_args *)arguments)->width);
}
