#include "ops/drivers/gpu.h"
#include "ops/layer/plain.h"

namespace {

// A thread makes one position of a group of rows, keeping the folded sums in registers.
__global__ void layer_kernel(cgh_layer_args args, lines block) {
    const cgh_placed_image &image = args.on_gpu;
    const int32_t position = block.position(0, 1);
    if (position >= block.length)
        return;
    const int32_t group = int32_t(block.first / CGH_DRAW_ROWS + block.index());
    const int32_t first_tap = group * CGH_DRAW_ROWS - image.y.first;
    int32_t low[CGH_DRAW_ROWS];
    real weight[CGH_DRAW_ROWS];
    complex_value sum[CGH_DRAW_ROWS] = {};
#pragma unroll
    for (int row = 0; row < CGH_DRAW_ROWS; row++) {
        const int32_t tap = max(min(first_tap + row, image.y.count - 1), 0);
        low[row] = image.y.low[tap];
        weight[row] = ((const real *)image.y.weight)[tap];
    }
    for (int32_t segment = 0; segment < args.fold; segment++) {
        const int32_t column = position + segment * block.length, tap = column - image.x.first;
        if (tap < 0 || tap >= image.x.count)
            continue;
        random_words draw = {};
        if (args.random)
            draw = draw_phases(&args, group, column);
        const real tilt = tilt_turns(args.tilt, 0, column);
        real upper = 0, lower = 0;
#pragma unroll
        for (int row = 0; row < CGH_DRAW_ROWS; row++) {
            if (row == 0 || low[row] != low[row - 1]) {
                upper = sample_row(&image, image.amplitude, low[row], tap);
                lower = sample_row(&image, image.amplitude, low[row] + 1, tap);
            }
            sum[row] = plus(sum[row], scaled(phasor(drawn_turns(draw.v[row / 2], row) + tilt),
                                             between(upper, lower, weight[row])));
        }
    }
#pragma unroll
    for (int row = 0; row < CGH_DRAW_ROWS; row++) {
        const int64_t line = int64_t(group) * CGH_DRAW_ROWS + row - block.first;
        const bool lit = first_tap + row >= 0 && first_tap + row < image.y.count;
        if (line < 0 || line >= block.count)
            continue;
        complex_value &value = block.main[line * block.main_stride + position];
        value = plus(lit ? sum[row] : complex_of(0, 0), args.add ? value : complex_of(0, 0));
    }
}

} // namespace

int GPU_FUNCTION(layer)(const void *arguments, const hifft_block *block) {
    const int64_t last = block->first_line + block->line_count - 1;
    const int64_t groups = last / CGH_DRAW_ROWS - block->first_line / CGH_DRAW_ROWS + 1;
    return launch(layer_kernel, arguments, block, groups, block->length, 1);
}
