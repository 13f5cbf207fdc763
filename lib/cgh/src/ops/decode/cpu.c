/* Each kind of coding gets a loop of its own, without branches, so that it vectorises. */
#include "ops/decode/plain.h"
#include "ops/drivers/coding_kinds.h"

CGH_INLINE void code_lines(const cgh_coding_args *args, coding_kind kind,
                           const hifft_block *block) {
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++) {
        complex_value *restrict line = line_of(block, HIFFT_MAIN, row);
        void *restrict samples = line_of(block, HIFFT_SECOND, row);
        for (int32_t column = 0; column < args->width; column++)
            store(&line[column], decode_pixel(args, kind, samples, (int32_t)row, column));
        clear(line + args->width, block->length - args->width);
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
