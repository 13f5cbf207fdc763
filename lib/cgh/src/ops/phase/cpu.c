/* Each kind of move gets a loop of its own, without branches, so that it vectorises. */
#include "ops/drivers/cpu.h"
#include "ops/phase/plain.h"

CGH_INLINE void phase_lines(const cgh_phase_args *args, phase_kind kind, const hifft_block *block) {
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++) {
        complex_value *restrict line = line_of(block, HIFFT_MAIN, row);
        complex_value *restrict states = line_of(block, HIFFT_SECOND, row);
#ifndef __clang__
#pragma GCC ivdep /* The table of levels overlaps neither line. */
#endif
        for (int32_t x = 0; x < args->width; x++)
            phase_pixel(args, kind, line + x, states + x, (int32_t)row, x);
        clear(line + args->width, block->length - args->width);
    }
}

CGH_INLINE void phase_by_rule(const cgh_phase_args *args, cgh_phase_rule rule, bool rounds,
                              const hifft_block *block) {
    if (args->carrier.turns_per_metre != 0)
        phase_lines(args, (phase_kind){rule, true, rounds}, block);
    else
        phase_lines(args, (phase_kind){rule, false, rounds}, block);
}

int CPU_FUNCTION(phase)(const void *arguments, const hifft_block *block) {
    const cgh_phase_args args = *(const cgh_phase_args *)arguments;
    if (args.rule == CGH_TAKE_PHASE)
        phase_by_rule(&args, CGH_TAKE_PHASE, false, block);
    else if (args.rule == CGH_KEEP_PHASE)
        phase_by_rule(&args, CGH_KEEP_PHASE, false, block);
    else if (args.rule == CGH_PROJECT && args.rounds)
        phase_by_rule(&args, CGH_PROJECT, true, block);
    else if (args.rule == CGH_PROJECT)
        phase_by_rule(&args, CGH_PROJECT, false, block);
    else if (args.rounds)
        phase_by_rule(&args, CGH_DESCEND, true, block);
    else
        phase_by_rule(&args, CGH_DESCEND, false, block);
    return 0;
}
