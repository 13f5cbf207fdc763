/* This visits only the columns that the image covers. */
#include "ops/drivers/cpu.h"
#include "ops/drivers/spill.h"
#include "ops/mapped_layer/plain.h"

static int make_rows(const void *arguments, const hifft_block *block) {
    const cgh_layer_args args = *(const cgh_layer_args *)arguments;
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++) {
        complex_value *line = line_of(block, HIFFT_MAIN, row);
        if (!args.add)
            clear(line, block->length);
        for (int64_t start = 0; start < args.fold * block->length; start += block->length) {
            const cgh_span lit =
                cgh_overlap((cgh_span){start, block->length},
                            (cgh_span){args.on_host.x.first, args.on_host.x.count});
            for (int64_t x = lit.first; x < cgh_end(lit); x++)
                line[x - start] =
                    plus(line[x - start], mapped_pixel(&args, (int32_t)row, (int32_t)x));
        }
    }
    return 0;
}

int CPU_FUNCTION(mapped_layer)(const void *arguments, const hifft_block *block) {
    return with_sheets(make_rows, arguments, block);
}
