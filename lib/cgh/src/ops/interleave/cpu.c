/* This divides nothing, and fills the line a stretch at a time while that is in the cache. */
#include "ops/drivers/cpu.h"
#include "ops/interleave/plain.h"

int CPU_FUNCTION(interleave)(const void *arguments, const hifft_block *block) {
    const cgh_interleave_args *args = arguments;
    const int64_t fold = args->fold, run_length = args->run_length;
    for (int64_t line = block->first_line; line < block->first_line + block->line_count; line++) {
        const complex_value *from = line_of(block, HIFFT_SECOND, line);
        complex_value *to = line_of(block, HIFFT_MAIN, line);
        for (int64_t first = 0; first < run_length; first += RUN)
            for (int64_t run = 0; run < fold; run++)
                for (int64_t i = first; i < cgh_min(first + RUN, run_length); i++)
                    to[i * fold + run] = from[run * run_length + i];
        clear(to + fold * run_length, block->length - fold * run_length);
    }
    return 0;
}
