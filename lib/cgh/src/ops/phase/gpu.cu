#include "ops/drivers/gpu.h"
#include "ops/phase/plain.h"

namespace {

// A thread loads all its values before it computes, so that enough loads are in flight.
__global__ void phase_kernel(cgh_phase_args args, lines block) {
    const phase_kind kind = {args.rule, args.carrier.turns_per_metre != 0, args.rounds};
    complex_value field[VALUES] = {}, state[VALUES] = {};
    for (int value = 0; value < VALUES; value++) {
        if (const int32_t x = block.position(value); x < args.width) {
            field[value] = block.main_line()[x];
            state[value] = block.second_line()[x];
        }
    }
#pragma unroll
    for (int value = 0; value < VALUES; value++) {
        const int32_t x = block.position(value);
        if (x < args.width) {
            phase_pixel(&args, kind, &field[value], &state[value], block.row(), x);
            block.second_line()[x] = state[value];
        }
        if (x < block.length)
            block.main_line()[x] = field[value];
    }
}

} // namespace

int GPU_FUNCTION(phase)(const void *arguments, const hifft_block *block) {
    return launch(phase_kernel, arguments, block, block->line_count, block->length);
}
