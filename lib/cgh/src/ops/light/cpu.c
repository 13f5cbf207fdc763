/* The usual beams get loops with nothing to decide, which vectorise. */
#include "ops/drivers/cpu.h"
#include "ops/light/plain.h"

CGH_INLINE void light_line(cgh_beam_args args, bool has_image, bool undoes, site start) {
    complex_value *restrict line = start.main;
    args.has_image = has_image;
    for (int32_t x = 0; x < args.width; x++)
        store(line + x, scaled(load(line + x), light_factor(undoes, beam_at(&args, start.row, x))));
    if (args.copies)
        memcpy(start.second, line, (size_t)args.width * sizeof *line);
}

int CPU_FUNCTION(light)(const void *arguments, const hifft_block *block) {
    const cgh_beam_args args = *(const cgh_beam_args *)arguments;
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++) {
        const site start = line_start(block, row);
        if (args.gaps) {
            MAP_LINE(light, &args);
        } else if (args.has_image) {
            light_line(args, true, args.undoes, start);
        } else if (args.undoes) {
            light_line(args, false, true, start);
        } else {
            light_line(args, false, false, start);
        }
    }
    return 0;
}
