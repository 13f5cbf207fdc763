/* Runs the farthest plane of a depth map on behind all the others. Each nearer plane then replaces
 * light that is already there, so no dark seam opens where two planes meet. */
#ifndef CGH_BACKDROP_PLAIN_H
#define CGH_BACKDROP_PLAIN_H

#include "ops/formulas/random.h"
#include "ops/formulas/sheets.h"
#include "ops/formulas/waves.h"

/* Behind the edge of an object, what shows is the farther surface beside it. So this averages
 * pixels around that lie deeper, and trusts the close and the deep ones most. Where a pixel is
 * clear, the void behind it is deepest of all. */
CGH_INLINE real hidden_amplitude(const cgh_layer_args *args, const cgh_placed_image *image,
                                 int32_t x, int32_t y) {
    const real own_plane = look_up(&image->planes, x, y);
    real weights = (real)0.01, sum = weights * sample_sheet(image, image->amplitude, x, y);
    for (int32_t reach = CGH_BACKDROP_REACH; reach > 2; reach /= 2) {
        for (int32_t direction = 0; direction < 9; direction++) {
            const int32_t i = x + (direction % 3 - 1) * reach * args->backdrop_step,
                          j = y + (direction / 3 - 1) * reach * args->backdrop_step;
            if (!lies_in(image, i, j))
                continue;
            const int64_t sample = (image->y.low[j] - image->top) * image->stride + image->x.low[i];
            const real plane = ((const real *)image->opacity)[sample] > 0
                                   ? look_up(&image->planes, i, j)
                                   : (real)args->plane;
            const real slope = plane > own_plane ? (plane - own_plane) / (real)reach : 0;
            sum += slope * slope * ((const real *)image->amplitude)[sample];
            weights += slope * slope;
        }
    }
    return sum / weights;
}

CGH_INLINE void backdrop_plain(const cgh_layer_args *args, site at) {
    const cgh_placed_image *image = &args->HERE(on);
    const int32_t x = at.column - image->x.first, y = at.row - image->y.first;
    if (covers(args, image, x, y) || !has_backdrop(args, image, x, y))
        return;
    const real turns =
        args->random ? random_turns(args, at.row, at.column) : mapped_turns(image, x, y);
    store(at.main, plus(load(at.main), scaled(phasor(turns + tilt_turns(args->tilt, 0, at.column)),
                                              hidden_amplitude(args, image, x, y))));
}

#endif
