/* The look-up has a loop of its own, so that the other two vectorise. */
#include "ops/drivers/cpu.h"
#include "ops/snap/plain.h"

int CPU_FUNCTION(snap)(const void *arguments, const hifft_block *block) {
    const cgh_snap_args args = *(const cgh_snap_args *)arguments;
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++) {
        for (int32_t first = 0; first < args.width; first += RUN) {
            complex_value *restrict run = line_of(block, HIFFT_MAIN, row) + first;
            const int32_t count = (int32_t)cgh_min(RUN, args.width - first);
            int32_t cells[RUN];
            real turns[RUN];
            for (int32_t i = 0; i < count; i++)
                cells[i] = cell_of(&args, load(run + i), (int32_t)row, first + i);
            for (int32_t i = 0; i < count; i++)
                turns[i] = level_turns(&args, cells[i]);
            for (int32_t i = 0; i < count; i++)
                store(run + i, level_light(&args, turns[i]));
        }
    }
    return 0;
}
