/* This thresholds a word of pixels at once. */
#include "ops/drivers/cpu.h"
#include "ops/drivers/search_cpu.h"
#include "ops/threshold/plain.h"

static void threshold_word(const cgh_search_args *args, const restart *own, int64_t first) {
    pixels some;
    for (int i = 0; i < CGH_WORD_BITS; i++)
        place_pixel(args, &some, i, first + i);
    light_pixels(args, &some, CGH_WORD_BITS);
    real field[CGH_WORD_BITS] = {0};
    for (int32_t point = 0; point < args->points.count; point++)
        for (int i = 0; i < CGH_WORD_BITS; i++)
            field[i] += fringe_of(own->foci[point], wave_from(args, &some, i, own->points[point]));
    uint32_t word = 0;
    for (int i = 0; i < CGH_WORD_BITS; i++) {
        field[i] = field[i] > 0 && first + i < args->pixels ? 1 : 0;
        word |= (uint32_t)field[i] << i;
    }
    own->bits[first / CGH_WORD_BITS] = word;
    own->standing->clear_pixels += __builtin_popcount(word);
    for (int32_t point = 0; point < args->points.count; point++) {
        real re[CGH_WORD_BITS], im[CGH_WORD_BITS];
        for (int i = 0; i < CGH_WORD_BITS; i++) {
            const complex_value wave = wave_from(args, &some, i, own->points[point]);
            re[i] = wave.re * field[i];
            im[i] = wave.im * field[i];
        }
        cgh_focus focus = own->foci[point];
        for (int i = 0; i < CGH_WORD_BITS; i++)
            focus = with_wave(focus, complex_of(re[i], im[i]), own->weights[point]);
        own->foci[point] = focus;
    }
}

int CPU_FUNCTION(threshold)(const void *arguments, const hifft_block *block) {
    const cgh_search_args args = *(const cgh_search_args *)arguments;
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++) {
        const restart own = restart_in(&args, (int32_t)row, record_of(block, HIFFT_MAIN, row));
        if (args.first_visit == 0)
            start_restart(&args, &own);
        for (int64_t first = args.first_visit; first < args.end_visit; first += CGH_WORD_BITS)
            threshold_word(&args, &own, first);
        if (args.end_visit == args.pixels)
            end_iteration(&args, &own);
        *(cgh_standing *)record_of(block, HIFFT_SECOND, row) = *own.standing;
    }
    return 0;
}
