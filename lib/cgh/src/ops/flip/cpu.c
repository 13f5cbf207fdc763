#include "ops/drivers/cpu.h"
#include "ops/drivers/search_cpu.h"
#include "ops/flip/plain.h"

enum { TRIALS = 16 };

/* Tries the next pixels at once and flips the first that gains, as trying them in turn would.
 * Returns how many that has dealt with. */
static int flip_next(const cgh_search_args *args, const restart *own, random_words key,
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

int CPU_FUNCTION(flip)(const void *arguments, const hifft_block *block) {
    const cgh_search_args args = *(const cgh_search_args *)arguments;
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++) {
        const restart own = restart_in(&args, (int32_t)row, record_of(block, HIFFT_MAIN, row));
        if (!own.standing->is_settled) {
            const random_words key = draw_for(&args, &own, 0);
            const double blur = args.softness * own.standing->first_mean;
            score present = present_score(&args, &own, blur);
            for (int64_t visit = args.first_visit; visit < args.end_visit;)
                visit += flip_next(&args, &own, key, visit, blur, &present);
            if (args.end_visit == args.pixels)
                end_iteration(&args, &own);
        }
        *(cgh_standing *)record_of(block, HIFFT_SECOND, row) = *own.standing;
    }
    return 0;
}
