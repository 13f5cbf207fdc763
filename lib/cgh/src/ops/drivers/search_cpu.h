/* The search's loops run over a few pixels at once, so that they vectorise however few the points.
 */
#ifndef CGH_DRIVERS_SEARCH_CPU_H
#define CGH_DRIVERS_SEARCH_CPU_H

#include "ops/drivers/cpu.h"
#include "ops/formulas/restart.h"

typedef struct pixels {
    int32_t row[CGH_WORD_BITS], column[CGH_WORD_BITS];
    real light_re[CGH_WORD_BITS], light_im[CGH_WORD_BITS];
} pixels;

/* A run may reach past the last pixel, where the beam has no table. */
static inline void place_pixel(const cgh_search_args *args, pixels *some, int i, int64_t pixel) {
    pixel = cgh_min(pixel, args->pixels - 1);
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

#endif
