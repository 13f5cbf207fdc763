// This is the plain kernel, on the columns that are encoded.
#include "ops/drivers/gpu.h"
#include "ops/encode/plain.h"

namespace {

PACK_KERNEL(encode, cgh_coding_args, args.first_column, args.width)

} // namespace

int GPU_FUNCTION(encode)(const void *arguments, const hifft_block *block) {
    return launch(encode_kernel, arguments, block, block->line_count,
                  ((const cgh_coding_args *)arguments)->width);
}
