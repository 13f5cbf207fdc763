/* Starts a binary search: a pixel is clear where the real field of the points is positive. */
#ifndef CGH_THRESHOLD_PLAIN_H
#define CGH_THRESHOLD_PLAIN_H

#include "ops/formulas/restart.h"

CGH_INLINE void start_restart(const cgh_search_args *args, const restart *own) {
    const cgh_standing fresh = {0, 0, 0, 0, 0, 0};
    *own->standing = fresh;
    for (int32_t point = 0; point < args->points.count; point++)
        own->foci[point] = first_focus(args, own, point);
}

CGH_INLINE void threshold_pixel(const cgh_search_args *args, const restart *own, int64_t pixel) {
    const int32_t row = (int32_t)(pixel / args->points.width),
                  column = (int32_t)(pixel % args->points.width);
    const complex_value light = lighting(args, row, column);
    real field = 0;
    for (int32_t point = 0; point < args->points.count; point++)
        field += fringe_of(own->foci[point], wave_at(args, own->points[point], row, column, light));
    if (pixel % CGH_WORD_BITS == 0)
        own->bits[pixel / CGH_WORD_BITS] = 0;
    if (field <= 0)
        return;
    own->bits[pixel / CGH_WORD_BITS] |= 1U << pixel % CGH_WORD_BITS;
    own->standing->clear_pixels++;
    for (int32_t point = 0; point < args->points.count; point++)
        own->foci[point] =
            with_wave(own->foci[point], wave_at(args, own->points[point], row, column, light),
                      own->weights[point]);
}

CGH_INLINE void threshold_plain(const cgh_search_args *args, int32_t row, void *main_line,
                                void *second_line) {
    const restart own = restart_in(args, row, main_line);
    if (args->first_visit == 0)
        start_restart(args, &own);
    for (int64_t pixel = args->first_visit; pixel < args->end_visit; pixel++)
        threshold_pixel(args, &own, pixel);
    if (args->end_visit == args->pixels)
        end_iteration(args, &own);
    *(cgh_standing *)second_line = *own.standing;
}

#endif
