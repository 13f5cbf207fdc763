/* Eight rows share each random draw. */
#include "ops/drivers/cpu.h"
#include "ops/drivers/draw_lanes.h"
#include "ops/random_phase/plain.h"

static void rotate_run(const cgh_layer_args *args, const hifft_block *block, cgh_span rows,
                       int32_t column, int32_t count) {
    _Alignas(64) uint32_t words[4 * RUN];
    draw_run(args, rows.first / CGH_DRAW_ROWS, column, count, words);
    for (int64_t row = rows.first; row < cgh_end(rows); row++) {
        const int in_group = (int)(row % CGH_DRAW_ROWS);
        const uint32_t *word = words + (int64_t)(in_group / 2) * RUN;
        complex_value *line = line_of(block, HIFFT_MAIN, row) + column;
        for (int32_t i = 0; i < count; i++)
            store(line + i, times(load(line + i), phasor(drawn_turns(word[i], in_group))));
    }
}

int CPU_FUNCTION(random_phase)(const void *arguments, const hifft_block *block) {
    const cgh_span lines = {block->first_line, block->line_count};
    for (int64_t top = lines.first - lines.first % CGH_DRAW_ROWS; top < cgh_end(lines);
         top += CGH_DRAW_ROWS)
        for (int64_t first = 0; first < block->length; first += RUN)
            rotate_run(arguments, block, cgh_overlap(lines, (cgh_span){top, CGH_DRAW_ROWS}),
                       (int32_t)first, (int32_t)cgh_min(RUN, block->length - first));
    return 0;
}
