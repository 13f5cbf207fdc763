/* Each kind of coding gets a loop of its own, without branches, so that it vectorises. */
#include "ops/drivers/coding_kinds.h"
#include "ops/encode/plain.h"

CGH_INLINE void code_lines(const cgh_coding_args *args, coding_kind kind,
                           const hifft_block *block) {
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++) {
        complex_value *restrict line = line_of(block, HIFFT_MAIN, row);
        void *restrict samples = line_of(block, HIFFT_SECOND, row);
        for (int32_t i = 0; i < args->width; i++)
            encode_pixel(args, kind, load(&line[args->first_column + i]), (int32_t)row, i, samples);
    }
}

int CPU_FUNCTION(encode)(const void *arguments, const hifft_block *block) {
    const cgh_coding_args args = *(const cgh_coding_args *)arguments;
    if (args.quantity == CGH_AS_INTENSITY)
        code_lines(&args, (coding_kind){CGH_AS_INTENSITY, args.sample, false}, block);
    else if (args.quantity == CGH_AS_FIELD)
        code_samples(&args, CGH_AS_FIELD, args.sample, block);
    else if (args.quantity == CGH_AS_PHASE)
        code_levels(&args, CGH_AS_PHASE, block);
    else if (args.quantity == CGH_AS_DOUBLE_PHASE)
        code_levels(&args, CGH_AS_DOUBLE_PHASE, block);
    else if (args.quantity == CGH_AS_AMPLITUDE)
        code_levels(&args, CGH_AS_AMPLITUDE, block);
    else
        code_levels(&args, CGH_AS_SIGN, block);
    return 0;
}
