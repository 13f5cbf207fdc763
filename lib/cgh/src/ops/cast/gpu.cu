// This is the plain kernel, in launches as short as those for points.
#include "ops/cast/plain.h"
#include "ops/drivers/gpu.h"

namespace {

__global__ void cast_kernel(cgh_cast_args args, lines block) {
    cast_plain(&args, block.at(block.position(0, 1)), block.second_line());
}

} // namespace

int GPU_FUNCTION(cast)(const void *arguments, const hifft_block *block) {
    const cgh_cast_args *args = (const cgh_cast_args *)arguments;
    return in_slices(block, MOST_WAVES / args->count / args->width, [&](const hifft_block *slice) {
        return launch(cast_kernel, args, slice, slice->line_count,
                      args->gathers ? args->count : args->width, 1);
    });
}
