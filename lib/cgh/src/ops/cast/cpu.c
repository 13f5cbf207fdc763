/* Either way the inner loop is over a run of pixels, so that it vectorises. */
#include "ops/drivers/cpu.h"
#include "ops/cast/plain.h"

CGH_INLINE void cast_run(const cgh_cast_args *args, bool gathers, site start, int32_t first) {
    const int32_t count = (int32_t)cgh_min(RUN, args->width - first);
    const complex_value *pixels = start.second + first;
    split_run sum = {0};
    for (int32_t spot = 0; spot < args->count; spot++) {
        const complex_value weight = gathers ? complex_of(0, 0) : start.second[spot];
        for (int32_t i = 0; i < count; i++) {
            const complex_value wave =
                cast_value(args, gathers, gathers ? load(pixels + i) : weight, spot,
                           (double)start.row, first + i);
            sum.re[i] = gathers ? wave.re : sum.re[i] + wave.re;
            sum.im[i] = gathers ? wave.im : sum.im[i] + wave.im;
        }
        if (!gathers)
            continue;
        real re = 0, im = 0;
#pragma omp simd reduction(+ : re, im)
        for (int32_t i = 0; i < count; i++) {
            re += sum.re[i];
            im += sum.im[i];
        }
        start.main[spot] = first ? plus(start.main[spot], complex_of(re, im)) : complex_of(re, im);
    }
    for (int32_t i = 0; i < count && !gathers; i++)
        start.main[first + i] = complex_of(sum.re[i], sum.im[i]);
}

int CPU_FUNCTION(cast)(const void *arguments, const hifft_block *block) {
    const cgh_cast_args args = *(const cgh_cast_args *)arguments;
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++)
        for (int32_t first = 0; first < args.width; first += RUN)
            if (args.gathers)
                cast_run(&args, true, line_start(block, row), first);
            else
                cast_run(&args, false, line_start(block, row), first);
    return 0;
}
