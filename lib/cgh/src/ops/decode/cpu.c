/* Each kind of coding gets a loop of its own, without branches, so that it vectorises. */
#include "ops/decode/plain.h"
#include "ops/drivers/coding_kinds.h"

CGH_INLINE void code_lines(const cgh_coding_args *args, coding_kind kind,
                           const hifft_block *block) {
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++) {
        complex_value *restrict line = line_of(block, HIFFT_MAIN, row);
        void *restrict samples = line_of(block, HIFFT_SECOND, row);
        const int32_t count = row & args->gaps ? 0 : args->width;
        for (int32_t column = 0; column < count; column++)
            store(&line[column],
                  decode_pixel(args, kind, samples, (int32_t)(row >> args->gaps), column));
        clear(line + count, block->length - count);
        for (int64_t column = args->gaps ? count - 1 : 0; column > 0; column--) {
            line[2 * column] = line[column];
            line[column] = complex_of(0, 0);
        }
    }
}

int CPU_FUNCTION(decode)(const void *arguments, const hifft_block *block) {
    const cgh_coding_args args = *(const cgh_coding_args *)arguments;
    if (args.quantity == CGH_AS_FIELD)
        code_samples(&args, CGH_AS_FIELD, args.sample, block);
    else if (args.quantity == CGH_AS_AMPLITUDE)
        code_samples(&args, CGH_AS_AMPLITUDE, args.sample, block);
    else
        code_levels(&args, CGH_AS_PHASE, block);
    return 0;
}
