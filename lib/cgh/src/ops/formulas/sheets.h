/* Reads a placed image at the hologram's pixels. Here x and y count taps, from the first pixel
 * that the image covers. */
#ifndef CGH_FORMULAS_SHEETS_H
#define CGH_FORMULAS_SHEETS_H

#include "ops/formulas/shapes.h"

CGH_INLINE real between(real from, real to, real weight) {
    return from + (to - from) * weight;
}

/* A row of one of the image's sheets, under tap `tap` of the x axis. */
CGH_INLINE real sample_row(const cgh_placed_image *image, const void *sheet, int64_t image_row,
                           int32_t tap) {
    const real *row = (const real *)sheet + (image_row - image->top) * image->stride;
    const int32_t low = image->x.low[tap];
    return between(row[low], row[low + 1], ((const real *)image->x.weight)[tap]);
}

CGH_INLINE real sample_sheet(const cgh_placed_image *image, const void *sheet, int32_t x,
                             int32_t y) {
    const int32_t low = image->y.low[y];
    return between(sample_row(image, sheet, low, x), sample_row(image, sheet, low + 1, x),
                   ((const real *)image->y.weight)[y]);
}

CGH_INLINE real look_up(const cgh_map *map, int32_t x, int32_t y) {
    return ((const real *)map->values)[(map->y[y] - map->top) * map->stride + map->x[x]];
}

CGH_INLINE bool lies_in(const cgh_placed_image *image, int32_t x, int32_t y) {
    return x >= 0 && x < image->x.count && y >= 0 && y < image->y.count;
}

/* Whether the pixel lies in the image and in the plane that the arguments ask for. */
CGH_INLINE bool covers(const cgh_layer_args *args, const cgh_placed_image *image, int32_t x,
                       int32_t y) {
    return lies_in(image, x, y) &&
           (!image->planes.values || look_up(&image->planes, x, y) == (real)args->plane);
}

/* The opposite, with no branch. Where there is nothing to look up, it reads what is always there.
 */
CGH_INLINE bool misses_plane(const cgh_layer_args *args, site at) {
    const cgh_placed_image *image = &args->HERE(on);
    const uint32_t x = (uint32_t)(at.column - image->x.first), columns = (uint32_t)image->x.count,
                   y = (uint32_t)(at.row - image->y.first), rows = (uint32_t)image->y.count;
    const bool has_map = (image->planes.values != 0) & (columns > 0) & (rows > 0);
    const int32_t *across = has_map ? image->planes.x : image->x.low,
                  *down = has_map ? image->planes.y : image->y.low;
    /* All but the last two lines is the same for a whole row. */
    const real *row =
        (const real *)(has_map ? image->planes.values : image->amplitude) +
        (down[y < rows ? y : 0] - image->planes.top) * (has_map ? image->planes.stride : 0);
#ifdef __CUDA_ARCH__
    asm("" : "+l"(row)); /* or the compiler adds the row's offset again for each pixel */
    __builtin_assume(__isGlobal(row));
#endif
    const uint32_t limit = y < rows ? columns : 0, last = limit - (limit > 0);
    const real plane = row[(uint32_t)across[x < last ? x : last]];
    return (x >= limit) | (has_map & (plane != (real)args->plane));
}

/* A backdrop lies behind every pixel that hides it completely. */
CGH_INLINE bool has_backdrop(const cgh_layer_args *args, const cgh_placed_image *image, int32_t x,
                             int32_t y) {
    return args->backdrop_step > 0 && lies_in(image, x, y) &&
           sample_sheet(image, image->opacity, x, y) >= 1;
}

/* A pixel's phase, in turns, if it is not random. */
CGH_INLINE real mapped_turns(const cgh_placed_image *image, int32_t x, int32_t y) {
    return image->phase.values ? look_up(&image->phase, x, y) : 0;
}

#endif
