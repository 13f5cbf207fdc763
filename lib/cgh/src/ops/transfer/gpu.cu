#include "ops/drivers/gpu.h"
#include "ops/transfer/plain.h"

namespace {

// A thread computes each factor once, for a bin and its negative. It loads all its values
// before it computes, so that enough loads are in flight.
constexpr int BIN_PAIRS = 2;

__global__ void transfer_kernel(cgh_transfer_args args, lines block) {
    const bin_number bin_x = bin_of_line(&args, block.row());
    const bool line_kept = keeps(args.passband[0], bin_x);
    const complex_value *from = block.main_line();
    complex_value *to = block.second_line();
    complex_value value[2 * BIN_PAIRS] = {}, sum[2 * BIN_PAIRS] = {};
    int32_t index[2 * BIN_PAIRS];
    bool written[2 * BIN_PAIRS];
#pragma unroll
    for (int i = 0; i < 2 * BIN_PAIRS; i++) {
        const int32_t bin = block.position(i / 2, BIN_PAIRS);
        const bool negative = i % 2;
        const bool exists = negative ? bin > 0 && 2 * bin <= block.length : 2 * bin < block.length;
        const int32_t bin_y = negative ? -bin : bin;
        const bool kept = exists && line_kept && keeps(args.passband[1], bin_y);
        index[i] = negative ? block.length - bin : bin;
        written[i] = args.add ? kept : exists;
        if (kept)
            value[i] = from[index[i]];
        if (kept && args.add)
            sum[i] = to[index[i]];
    }
#pragma unroll
    for (int pair = 0; pair < BIN_PAIRS; pair++) {
        const complex_value factor =
            transfer(&args, row_number(bin_x), block.position(pair, BIN_PAIRS));
#pragma unroll
        for (int i = 2 * pair; i < 2 * pair + 2; i++)
            if (written[i])
                to[index[i]] = plus(sum[i], times(value[i], factor));
    }
}

} // namespace

int GPU_FUNCTION(transfer)(const void *arguments, const hifft_block *block) {
    cgh_transfer_args args = *(const cgh_transfer_args *)arguments;
    cgh_derive_transfer(&args);
    return launch(transfer_kernel, &args, block, block->line_count, block->length / 2 + 1,
                  BIN_PAIRS);
}
