/* A picture in the far field, as the spectrum that gives it. */
#ifndef CGH_SKETCH_PLAIN_H
#define CGH_SKETCH_PLAIN_H

#include "ops/formulas/far.h"
#include "ops/formulas/random.h"

/* x and y count pixels from the picture's corner. */
CGH_INLINE complex_value picture_at(const cgh_sketch_args *args, real x, real y) {
    const real place[2] = {x - (real)0.5, y - (real)0.5};
    int32_t low[2], high[2];
    real weight[2];
    for (int axis = 0; axis < 2; axis++) {
        low[axis] =
            (int32_t)place[axis] < args->size[axis] ? (int32_t)place[axis] : args->size[axis] - 1;
        high[axis] = low[axis] + (low[axis] + 1 < args->size[axis]);
        weight[axis] = place[axis] > 0 ? place[axis] - (real)low[axis] : 0;
    }
    complex_value sum = complex_of(0, 0);
    for (int corner = 0; corner < 4; corner++) {
        const int64_t index = (int64_t)(corner / 2 ? high[1] : low[1]) * args->size[0] +
                              (corner % 2 ? high[0] : low[0]);
        sum = plus(sum, scaled(load((const complex_value *)args->HERE(on) + index),
                               (corner % 2 ? weight[0] : 1 - weight[0]) *
                                   (corner / 2 ? weight[1] : 1 - weight[1])));
    }
    return sum;
}

/* On a screen, a bin covers more the wider its angle, by the fourth power of the secant. */
CGH_INLINE real amplitude_at(const cgh_sketch_args *args, int32_t bin_x, int32_t bin_y) {
    const real sine_x = (real)bin_x / narrowed(args->optics.bins_a_sine[0]),
               sine_y = (real)bin_y / narrowed(args->optics.bins_a_sine[1]),
               cosine_squared = args->optics.is_screen ? 1 - sine_x * sine_x - sine_y * sine_y : 1;
    if (!(cosine_squared > 0))
        return (real)CGH_FREE;
    const real secant = 1 / root(cosine_squared),
               x = (sine_x * secant - (real)args->corner[0]) * (real)args->pixels_a_slope[0],
               y = (sine_y * secant - (real)args->corner[1]) * (real)args->pixels_a_slope[1];
    if (!(x >= 0 && x < (real)args->size[0] && y >= 0 && y < (real)args->size[1]))
        return (real)CGH_FREE;
    const complex_value pair = picture_at(args, x, y);
    return pair.im < (real)0.5 ? (real)CGH_FREE
                               : (real)args->gain * root(pair.re / pair.im) /
                                     (cosine_squared * envelope(&args->optics, sine_x, sine_y));
}

CGH_INLINE void sketch_plain(const cgh_sketch_args *args, site at) {
    const int32_t bin_x = args->first_bin + at.row * args->bin_stride,
                  bin_y = at.column < at.length - at.column ? at.column : at.column - at.length;
    const real amplitude = amplitude_at(args, bin_x, bin_y);
    if (!args->random || amplitude <= 0) {
        store(at.main, complex_of(args->random ? 0 : amplitude, 0));
        return;
    }
    const random_words counter = {{(uint32_t)bin_x, (uint32_t)bin_y, 0, args->colour}};
    store(at.main, scaled(phasor(drawn_turns(philox(counter, args->seed).v[0], 0)), amplitude));
}

#endif
