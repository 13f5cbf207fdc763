/* Loops run over a few pixels at once, whatever the number of points. */
#include "base/base.h"
#include "search_formulas.h"

enum { TRIALS = 16 };

typedef struct pixels {
    int32_t row[CGH_WORD_BITS], column[CGH_WORD_BITS];
    real light_re[CGH_WORD_BITS], light_im[CGH_WORD_BITS];
} pixels;

static void place_pixel(const cgh_search_args *args, pixels *some, int i, int64_t pixel) {
    some->row[i] = (int32_t)(pixel / args->points.width);
    some->column[i] = (int32_t)(pixel % args->points.width);
}

CGH_INLINE void light_pixels(const cgh_search_args *args, pixels *some, int count) {
    for (int i = 0; i < count; i++) {
        const complex_value light = lighting(args, some->row[i], some->column[i]);
        some->light_re[i] = light.re;
        some->light_im[i] = light.im;
    }
}

CGH_INLINE complex_value wave_from(const cgh_search_args *args, const pixels *some, int i,
                                   cgh_emitter point) {
    return wave_at(args, point, some->row[i], some->column[i],
                   complex_of(some->light_re[i], some->light_im[i]));
}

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

static int threshold(const void *arguments, const hifft_block *block) {
    const cgh_search_args args = *(const cgh_search_args *)arguments;
    for (int64_t line = 0; line < block->line_count; line++) {
        const restart own = restart_in(&args, block, line, false);
        if (args.first_visit == 0) {
            *own.standing = (cgh_standing){0};
            for (int32_t point = 0; point < args.points.count; point++)
                own.foci[point] = first_focus(&args, &own, point);
        }
        for (int64_t first = args.first_visit; first < args.end_visit; first += CGH_WORD_BITS)
            threshold_word(&args, &own, first);
        if (args.end_visit == args.pixels)
            end_iteration(&args, &own);
        hand_in_standing(block, line, &own);
    }
    return 0;
}

/* Tries the next pixels at once and flips the first that gains, as trying them in turn would.
 * Returns how many that has dealt with. */
static int flip_next(const cgh_search_args *args, const restart *own, philox4x32_ctr_t key,
                     int64_t visit, double blur, score *present) {
    pixels some;
    int64_t index[TRIALS];
    double sign[TRIALS], sum[TRIALS] = {0}, squares[TRIALS] = {0}, value[TRIALS];
    for (int i = 0; i < TRIALS; i++) {
        index[i] = pixel_at_visit(args, key, cgh_min(visit + i, args->end_visit - 1));
        place_pixel(args, &some, i, index[i]);
        sign[i] = 1 - 2 * is_clear(own, index[i]);
    }
    light_pixels(args, &some, TRIALS);
    const score before = *present;
    for (int32_t point = 0; point < args->points.count; point++) {
        for (int i = 0; i < TRIALS; i++) {
            const double difference =
                amplitude_of(with_wave(own->foci[point],
                                       wave_from(args, &some, i, own->points[point]),
                                       sign[i] * own->weights[point])) -
                before.mean;
            sum[i] += difference;
            squares[i] += difference * difference;
        }
    }
    for (int i = 0; i < TRIALS; i++)
        value[i] = score_of(args, blur, before.mean, sum[i], squares[i]).value;
    int first = 0;
    while (first < TRIALS && !is_better(value[first], before))
        first++;
    if (first == TRIALS)
        return TRIALS;
    for (int32_t point = 0; point < args->points.count; point++)
        own->foci[point] =
            with_wave(own->foci[point], wave_from(args, &some, first, own->points[point]),
                      sign[first] * own->weights[point]);
    flip_bit(own, index[first]);
    *present = score_of(args, blur, before.mean, sum[first], squares[first]);
    return first + 1;
}

static int flip(const void *arguments, const hifft_block *block) {
    const cgh_search_args args = *(const cgh_search_args *)arguments;
    for (int64_t line = 0; line < block->line_count; line++) {
        const restart own = restart_in(&args, block, line, false);
        if (!own.standing->is_settled) {
            const philox4x32_ctr_t key = draw_for(&args, &own, 0);
            const double blur = args.softness * own.standing->first_mean;
            score present = present_score(&args, &own, blur);
            for (int64_t visit = args.first_visit; visit < args.end_visit;)
                visit += flip_next(&args, &own, key, visit, blur, &present);
            if (args.end_visit == args.pixels)
                end_iteration(&args, &own);
        }
        hand_in_standing(block, line, &own);
    }
    return 0;
}

EXPORT_OP(threshold, threshold)
EXPORT_OP(flip, flip)
