#include "ops/drivers/gpu.h"
#include "ops/layer/rows.h"

namespace {

__global__ void layer_kernel(cgh_layer_args args, lines block) {
    on_rows<CGH_DRAW_ROWS>(block, args.add, [&](site at) { layer_rows<CGH_DRAW_ROWS>(&args, at); });
}

} // namespace

int GPU_FUNCTION(layer)(const void *arguments, const hifft_block *block) {
    return launch(layer_kernel, arguments, block, groups_of(CGH_DRAW_ROWS, block), block->length,
                  1);
}
