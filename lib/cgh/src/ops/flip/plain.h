/* An iteration of the binary search: each pixel in turn is flipped if that raises the score. */
#ifndef CGH_FLIP_PLAIN_H
#define CGH_FLIP_PLAIN_H

#include "ops/formulas/restart.h"

CGH_INLINE void try_flip(const cgh_search_args *args, const restart *own, int64_t pixel,
                         double blur, score *present) {
    const int32_t row = (int32_t)(pixel / args->points.width),
                  column = (int32_t)(pixel % args->points.width);
    const complex_value light = lighting(args, row, column);
    const double sign = is_clear(own, pixel) ? -1 : 1;
    double sum = 0, squares = 0;
    for (int32_t point = 0; point < args->points.count; point++) {
        const complex_value wave = wave_at(args, own->points[point], row, column, light);
        const double difference =
            amplitude_of(with_wave(own->foci[point], wave, sign * own->weights[point])) -
            present->mean;
        sum += difference;
        squares += difference * difference;
    }
    const score after = score_of(args, blur, present->mean, sum, squares);
    if (!is_better(after.value, *present))
        return;
    for (int32_t point = 0; point < args->points.count; point++)
        own->foci[point] =
            with_wave(own->foci[point], wave_at(args, own->points[point], row, column, light),
                      sign * own->weights[point]);
    flip_bit(own, pixel);
    *present = after;
}

CGH_INLINE void flip_plain(const cgh_search_args *args, int32_t row, void *main_line,
                           void *second_line) {
    const restart own = restart_in(args, row, main_line);
    if (!own.standing->is_settled) {
        const random_words key = draw_for(args, &own, 0);
        const double blur = args->softness * own.standing->first_mean;
        score present = present_score(args, &own, blur);
        for (int64_t visit = args->first_visit; visit < args->end_visit; visit++)
            try_flip(args, &own, pixel_at_visit(args, key, visit), blur, &present);
        if (args->end_visit == args->pixels)
            end_iteration(args, &own);
    }
    *(cgh_standing *)second_line = *own.standing;
}

#endif
