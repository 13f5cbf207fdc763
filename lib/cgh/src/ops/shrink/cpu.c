/* This steps from edge to edge, and so divides no integers. */
#include "ops/drivers/cpu.h"
#include "ops/shrink/plain.h"

int CPU_FUNCTION(shrink)(const void *arguments, const hifft_block *block) {
    const cgh_shrink_args args = *(const cgh_shrink_args *)arguments;
    const int32_t whole = args.fine / args.coarse, rest = args.fine % args.coarse;
    const real unit = 1 / (real)args.coarse;
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++) {
        const real *fine = (const real *)line_of(block, HIFFT_SECOND, row);
        real *coarse = (real *)line_of(block, HIFFT_MAIN, row);
        pixel_edge from = {0, 0};
        for (int32_t i = 0, units = 0; i < args.coarse; i++) {
            const bool carries = units >= args.coarse - rest;
            units += carries ? rest - args.coarse : rest;
            const pixel_edge to = {from.pixel + whole + carries, (real)units * unit};
            coarse[i] = mean_between(&args, fine, from, to);
            from = to;
        }
        if (args.coarse % 2)
            coarse[args.coarse] = 0;
    }
    return 0;
}
