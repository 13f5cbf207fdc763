#include "base/base.h"
#include "fit_formulas.h"
#include "lines_cpu.h"

static int target(const void *arguments, const hifft_block *block) {
    const cgh_target_args args = *(const cgh_target_args *)arguments;
    const cgh_placed_image *own = &args.own.on_host;
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++) {
        complex_value *line = line_of(block, HIFFT_MAIN, row);
        for (int32_t x = own->x.first; x < own->x.first + own->x.count; x++)
            line[x] = settle_target(&args, own, &args.other.on_host, line[x], (int32_t)row, x);
    }
    return 0;
}

static int miss(const void *arguments, const hifft_block *block) {
    const cgh_miss_args args = *(const cgh_miss_args *)arguments;
    const int32_t end = args.first + args.count;
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++) {
        complex_value *restrict line = line_of(block, HIFFT_MAIN, row);
        complex_value *restrict targets = line_of(block, HIFFT_SECOND, row);
        real squares = 0, products = 0;
#pragma omp simd reduction(+ : squares, products)
        for (int32_t x = args.first; x < end; x++) {
            const real re = line[x].re, im = line[x].im, wanted = targets[x].re,
                       rank = targets[x].im;
            const real missed = miss_of(&args, complex_of(re, im), complex_of(wanted, rank));
            squares += missed * missed;
            products += missed * wanted;
            line[x].re = making_up(complex_of(re, im), missed).re;
            line[x].im = making_up(complex_of(re, im), missed).im;
        }
        clear(line, args.first);
        clear(line + end, block->length - end);
        *targets = complex_of(squares, products);
    }
    return 0;
}

CGH_INLINE void phase_lines(const cgh_phase_args *args, phase_kind kind, const hifft_block *block) {
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++) {
        complex_value *restrict line = line_of(block, HIFFT_MAIN, row);
        complex_value *restrict states = line_of(block, HIFFT_SECOND, row);
#ifndef __clang__
#pragma GCC ivdep /* nor does the table of levels overlap them */
#endif
        for (int32_t x = 0; x < args->width; x++)
            phase_pixel(args, kind, args->levels_on_host, line + x, states + x, (int32_t)row, x);
        clear(line + args->width, block->length - args->width);
    }
}

/* This and the next make one loop for each kind. */
CGH_INLINE void phase_by_rule(const cgh_phase_args *args, cgh_phase_rule rule, bool rounds,
                              const hifft_block *block) {
    if (args->carrier.turns_per_metre != 0)
        phase_lines(args, (phase_kind){rule, true, rounds}, block);
    else
        phase_lines(args, (phase_kind){rule, false, rounds}, block);
}

static int phase(const void *arguments, const hifft_block *block) {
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

static int turn(const void *arguments, const hifft_block *block) {
    const cgh_rotate_args args = *(const cgh_rotate_args *)arguments;
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++) {
        complex_value *restrict line = line_of(block, HIFFT_MAIN, row);
        const complex_value *restrict phases = line_of(block, HIFFT_SECOND, row);
        for (int32_t x = 0; x < args.width; x++) {
            const complex_value value =
                turned(&args, complex_of(line[x].re, line[x].im), phases[x].re);
            line[x].re = value.re;
            line[x].im = value.im;
        }
    }
    return 0;
}

EXPORT_OP(target, target)
EXPORT_OP(miss, miss)
EXPORT_OP(phase, phase)
EXPORT_OP(rotate, turn)
