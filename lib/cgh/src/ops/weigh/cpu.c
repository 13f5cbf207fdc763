/* A block's lines share their weights. */
#include "ops/drivers/cpu.h"
#include "ops/weigh/plain.h"

int CPU_FUNCTION(weigh)(const void *arguments, const hifft_block *block) {
    const cgh_weigh_args args = *(const cgh_weigh_args *)arguments;
    for (int32_t first = 0; first < args.count; first += RUN) {
        const int32_t count = (int32_t)cgh_min(RUN, args.count - first);
        real weights[RUN];
        for (int32_t i = 0; i < count; i++)
            weights[i] = weight_at(&args, first + i);
        for (int64_t row = 0; row < block->line_count; row++) {
            const site at = site_at(line_start(block, block->first_line + row), args.first + first);
            for (int32_t i = 0; i < count; i++)
                add_weighed(at.main + i, at.second + i, weights[i], args.add);
        }
    }
    return 0;
}
