/* From a layer's depth or phase image to its map, and to the rows of each plane. */
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "holes.h"
#include "layer.h"
#include "maps.h"
#include "os/thread.h"

/* The image's pixels that are kept along one axis. Taps from first_tap[i] look up pixel[i]. */
typedef struct kept_pixels {
    int32_t *pixel, *first_tap, count;
} kept_pixels;

typedef struct map_filling {
    cgh_layer_image *image;
    cgh_raster *raster;
    int map;
    kept_pixels kept[2];
    cgh_holes holes; /* all zeros unless they are to be filled */
    int16_t *planes; /* of each code, or NULL */
    os_mutex lock;
} map_filling;

static bool choose_pixels(map_filling *filling, int axis) {
    const cgh_layer_image *image = filling->image;
    const cgh_placement *placement = &image->placement[axis];
    const int64_t pixels = axis == CGH_X ? filling->raster->width : filling->raster->height;
    kept_pixels *kept = &filling->kept[axis];
    kept->pixel = calloc(2 * (size_t)pixels + 1, sizeof(int32_t));
    if (!kept->pixel)
        return false;
    kept->first_tap = kept->pixel + pixels;
    int32_t *lookup = (void *)(image->tables + image->layout.lookup[filling->map][axis]);
    for (int32_t tap = 0; tap < placement->covered.count; tap++) {
        const int32_t pixel = (int32_t)cgh_pixel_under(placement, tap, pixels);
        if (tap == 0 || pixel != kept->pixel[kept->count - 1]) {
            kept->first_tap[kept->count] = tap;
            kept->pixel[kept->count++] = pixel;
        }
        lookup[tap] = kept->count - 1;
    }
    kept->first_tap[kept->count] = (int32_t)placement->covered.count;
    return true;
}

/* `seen` has a flag for each plane that a kept row holds. */
static void extend_planes(map_filling *filling, int64_t row, const bool *seen) {
    cgh_layer_image *image = filling->image;
    const int32_t *taps = filling->kept[CGH_Y].first_tap + row;
    const int64_t top = image->placement[CGH_Y].covered.first, first = cgh_group_top(top + taps[0]);
    os_lock(&filling->lock);
    for (int plane = 0; plane < image->layer->depth.planes; plane++) {
        if (!seen[plane])
            continue;

        image->farthest_plane = (int)cgh_max(image->farthest_plane, plane);
        cgh_span *rows = &image->plane_rows[plane];
        const int64_t end = cgh_max(cgh_end(*rows), top + taps[1]);
        rows->first = rows->count ? cgh_min(rows->first, first) : first;
        rows->count = end - rows->first;
    }
    os_unlock(&filling->lock);
}

/* This and the next fill a row of the map. */
static cgh_status look_up_row(const map_filling *filling, int64_t row, void *buffer, void *reals,
                              bool *seen, cgh_error *error) {
    const cgh_sample real = cgh_real_sample(filling->image->scene);
    const kept_pixels across = filling->kept[CGH_X];
    const bool is_wide = filling->raster->sample == CGH_UINT16;
    const int16_t *planes = filling->planes;
    const void *codes = cgh_raster_row(filling->raster, row, buffer);
    for (int32_t i = 0; i < across.count; i++) {
        const int plane = planes[cgh_code_at(is_wide, codes, across.pixel[i])];
        cgh_set_real(real, reals, i, plane);
        seen[plane] = true;
    }
    return cgh_store_check(&filling->raster->pixels, error);
}

static cgh_status compute_row(map_filling *filling, int64_t row, double *values, void *reals,
                              bool *seen, cgh_error *error) {
    const cgh_layer_image *image = filling->image;
    const bool has_planes = filling->map == CGH_PLANE_MAP;
    CGH_TRY(filling->holes.planes ? cgh_filled_planes(&filling->holes, row, values, error)
            : has_planes ? cgh_planes_of(filling->raster, row, &image->layer->depth, values, error)
                         : cgh_turns_of(filling->raster, row, image->turn, values, error));
    const cgh_sample real = cgh_real_sample(image->scene);
    const kept_pixels across = filling->kept[CGH_X];
    for (int32_t i = 0; i < across.count; i++) {
        cgh_set_real(real, reals, i, values[across.pixel[i]]);
        seen[has_planes ? (int)values[across.pixel[i]] : 0] = true;
    }
    return CGH_OK;
}

static cgh_status fill_row(map_filling *filling, int64_t row, double *values, void *buffer,
                           cgh_error *error) {
    cgh_layer_image *image = filling->image;
    const int64_t own_row = filling->kept[CGH_Y].pixel[row],
                  bytes = cgh_sample_bytes(cgh_real_sample(image->scene));
    const int64_t offset =
        image->layout.map[filling->map] + row * image->layout.map_stride[filling->map] * bytes;
    void *reals = cgh_store_place(&image->store, offset, buffer);
    bool seen[CGH_MOST_LAYERS] = {0};
    CGH_TRY(filling->planes ? look_up_row(filling, own_row, values, reals, seen, error)
                            : compute_row(filling, own_row, values, reals, seen, error));
    cgh_store_write(&image->store, offset, filling->kept[CGH_X].count * bytes, reals);
    if (filling->map == CGH_PLANE_MAP)
        extend_planes(filling, row, seen);
    return CGH_OK;
}

static cgh_status prepare_planes(map_filling *filling, int threads, cgh_error *error) {
    const cgh_depth *depth = &filling->image->layer->depth;
    if (depth->fills_holes)
        return cgh_find_holes(&filling->holes, filling->raster, depth, threads, error);
    const int32_t codes = cgh_codes_to_tabulate(filling->raster);
    if (codes && !(filling->planes = malloc((size_t)codes * sizeof *filling->planes)))
        return cgh_out_of_memory(error);
    return cgh_tabulate_planes(depth, codes, filling->planes, error);
}

static cgh_status fill_rows(void *context, cgh_span rows, cgh_error *error) {
    map_filling *filling = context;
    double *values = cgh_allocate_map_row(filling->raster),
           *buffer = malloc((size_t)filling->raster->width * sizeof *buffer);
    cgh_status status = values && buffer ? CGH_OK : cgh_out_of_memory(error);
    for (int64_t row = rows.first; status == CGH_OK && row < cgh_end(rows); row++)
        status = fill_row(filling, row, values, buffer, error);
    free(buffer);
    free(values);
    return status;
}

cgh_status cgh_fill_map(cgh_layer_image *image, cgh_raster *raster, int map, int threads,
                        cgh_error *error) {
    map_filling filling = {.image = image, .raster = raster, .map = map};
    cgh_status status = map == CGH_PLANE_MAP ? prepare_planes(&filling, threads, error) : CGH_OK;
    if (status == CGH_OK)
        status = choose_pixels(&filling, CGH_X) && choose_pixels(&filling, CGH_Y)
                     ? cgh_for_rows(threads, filling.kept[CGH_Y].count, fill_rows, &filling, error)
                     : cgh_out_of_memory(error);
    cgh_holes_free(&filling.holes);
    free(filling.planes);
    free(filling.kept[CGH_X].pixel);
    free(filling.kept[CGH_Y].pixel);
    return status;
}

cgh_status cgh_index_planes(cgh_layer_image *image, const bool *seen, bool *is_whole,
                            cgh_error *error) {
    cgh_raster *raster = &image->rasters[CGH_PLANE_MAP];
    map_filling filling = {.image = image, .raster = raster, .map = CGH_PLANE_MAP};
    const bool has_room = choose_pixels(&filling, CGH_X) && choose_pixels(&filling, CGH_Y);
    *is_whole =
        filling.kept[CGH_X].count == raster->width && filling.kept[CGH_Y].count == raster->height;
    const int planes = image->layer->depth.planes;
    /* A row between two like it is no plane's first or last. */
    for (int64_t row = 0; *is_whole && row < raster->height; row++, seen += planes)
        if (row == 0 || row == raster->height - 1 ||
            memcmp(seen - planes, seen, 2 * (size_t)planes) != 0)
            extend_planes(&filling, row, seen);
    free(filling.kept[CGH_X].pixel);
    free(filling.kept[CGH_Y].pixel);
    return has_room ? CGH_OK : cgh_out_of_memory(error);
}
