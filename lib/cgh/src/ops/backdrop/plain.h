/* Runs the farthest plane of a depth map on behind all the others. Each nearer plane then replaces
 * light that is already there, so no dark seam opens where two planes meet. */
#ifndef CGH_BACKDROP_PLAIN_H
#define CGH_BACKDROP_PLAIN_H

#include "ops/formulas/random.h"
#include "ops/formulas/sheets.h"
#include "ops/formulas/waves.h"

enum { NEAREST_REACH = 4 };
#define OWN_WEIGHT ((real)0.01)

typedef struct surface {
    real plane, amplitude;
} surface;

/* Where a pixel is clear, the void behind it is deepest of all. One outside the image has a plane
 * that lies behind none. */
CGH_INLINE surface surface_at(const cgh_layer_args *args, const cgh_placed_image *image, int32_t x,
                              int32_t y, int32_t across, int32_t down) {
    const bool has_x = (uint32_t)(x + across) < (uint32_t)image->x.count,
               has_y = (uint32_t)(y + down) < (uint32_t)image->y.count;
    const int32_t i = has_x ? x + across : x, j = has_y ? y + down : y;
    const int64_t sample = (image->y.low[j] - image->top) * image->stride + image->x.low[i];
    const real mapped = look_up(&image->planes, i, j),
               plane = ((const real *)image->opacity)[sample] > 0 ? mapped : (real)args->plane;
    const surface found = {has_x && has_y ? plane : 0, ((const real *)image->amplitude)[sample]};
    return found;
}

CGH_INLINE real trust(real plane, real own_plane, int32_t reach) {
    const real slope = (plane > own_plane ? plane - own_plane : 0) * (1 / (real)reach);
    return slope * slope;
}

/* Behind the edge of an object, what shows is the farther surface beside it. So this averages
 * pixels around that lie deeper, and trusts the close and the deep ones most. */
CGH_INLINE real hidden_amplitude(const cgh_layer_args *args, const cgh_placed_image *image,
                                 int32_t x, int32_t y) {
    const real own_plane = look_up(&image->planes, x, y);
    real weights = OWN_WEIGHT, sum = weights * sample_sheet(image, image->amplitude, x, y);
    for (int32_t reach = CGH_BACKDROP_REACH; reach >= NEAREST_REACH; reach /= 2) {
        const int32_t step = reach * args->backdrop_step;
#ifdef __CUDACC__
#pragma unroll
#endif
        for (int32_t direction = 0; direction < 9; direction++) {
            const surface there = surface_at(args, image, x, y, (direction % 3 - 1) * step,
                                             (direction / 3 - 1) * step);
            const real weight = trust(there.plane, own_plane, reach);
            sum += weight * there.amplitude;
            weights += weight;
        }
    }
    return sum / weights;
}

CGH_INLINE bool shows_backdrop(const cgh_layer_args *args, const cgh_placed_image *image, int32_t x,
                               int32_t y) {
    return !covers(args, image, x, y) && has_backdrop(args, image, x, y);
}

CGH_INLINE void add_backdrop(const cgh_layer_args *args, site at, real amplitude) {
    const cgh_placed_image *image = &args->HERE(on);
    const real turns =
        args->random ? random_turns(args, at.row, at.column)
                     : mapped_turns(image, at.column - image->x.first, at.row - image->y.first);
    store(at.main, plus(load(at.main),
                        scaled(phasor(turns + tilt_turns(args->tilt, 0, at.column)), amplitude)));
}

CGH_INLINE void backdrop_plain(const cgh_layer_args *args, site at) {
    const cgh_placed_image *image = &args->HERE(on);
    const int32_t x = at.column - image->x.first, y = at.row - image->y.first;
    if (shows_backdrop(args, image, x, y))
        add_backdrop(args, at, hidden_amplitude(args, image, x, y));
}

#endif
