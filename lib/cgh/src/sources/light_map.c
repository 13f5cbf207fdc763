#include "light_map.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "light.h"
#include "scales.h"

cgh_status cgh_light_map_survey(cgh_light_map *map, cgh_error *error) {
    CGH_TRY(cgh_raster_survey(map->file, &map->raster, error));
    if (cgh_sample_is_complex(map->raster.sample))
        return cgh_fail(
            error, CGH_INVALID,
            "%s: found complex samples; expected real ones, since only their light counts",
            map->file->path);
    if (map->raster.pages > 1)
        cgh_set_message(&map->doubt, "it has several pages; the first is used");
    map->values = map->values == CGH_BY_IMAGE ? cgh_usual_values(&map->raster) : map->values;
    return CGH_OK;
}

static int64_t buffer_count(const cgh_light_map *map) {
    return (map->colours + 1) * (map->raster.width + map->size[CGH_X]);
}

void cgh_light_map_limit(cgh_light_map *map, const double most[2], cgh_needs *needs) {
    map->size[CGH_X] = (int64_t)cgh_clamp(ceil(most[CGH_X]), 1, (double)map->raster.width);
    map->size[CGH_Y] = (int64_t)cgh_clamp(ceil(most[CGH_Y]), 1, (double)map->raster.height);
    for (cgh_bulk *bulk = needs->bulk; bulk < needs->bulk + CGH_COUNT(needs->bulk); bulk++) {
        bulk->loading = fmax(bulk->loading, cgh_raster_memory(&map->raster, false));
        bulk->per_thread +=
            (double)buffer_count(map) * sizeof(double) + (double)cgh_raster_row_bytes(&map->raster);
    }
}

typedef struct filling {
    cgh_light_map *map;
    cgh_decoder decoder;
    void *pairs;
} filling;

static cgh_shrink shrink_of(int64_t own, int64_t kept) {
    return (cgh_shrink){0, (double)own / (double)kept, own};
}

/* `sums` has a row for each colour, and then one of shares. */
static cgh_status average_row(const filling *own, int64_t row, double *sums, cgh_error *error) {
    cgh_raster *raster = &own->map->raster;
    const int64_t *size = own->map->size, sheets = own->map->colours + 1;
    const cgh_shrink down = shrink_of(raster->height, size[CGH_Y]);
    const cgh_span under = cgh_shrink_span(down, row);
    double *fine = sums + sheets * size[CGH_X], *shares = fine + (sheets - 1) * raster->width;
    for (int64_t i = 0; i < sheets * size[CGH_X]; i++)
        sums[i] = 0;
    for (int64_t y = under.first; y < cgh_end(under); y++) {
        CGH_TRY(cgh_decode_row(&own->decoder, y, cgh_raster_row(raster, y, shares + raster->width),
                               fine, error));
        for (int64_t x = 0; x < raster->width; x++)
            shares[x] = shares[x] > 0;
        for (int64_t sheet = 0; sheet < sheets; sheet++)
            cgh_shrink_add(shrink_of(raster->width, size[CGH_X]), fine + sheet * raster->width,
                           cgh_shrink_weight(down, row, y), sums + sheet * size[CGH_X],
                           size[CGH_X]);
    }
    return CGH_OK;
}

static cgh_status fill_rows(void *context, cgh_span rows, cgh_error *error) {
    const filling *own = context;
    const cgh_light_map *map = own->map;
    const int64_t width = map->size[CGH_X];
    double *sums = calloc(1, (size_t)buffer_count(map) * sizeof *sums +
                                 (size_t)cgh_raster_row_bytes(&map->raster));
    cgh_status status = sums ? CGH_OK : cgh_out_of_memory(error);
    for (int64_t row = rows.first; status == CGH_OK && row < cgh_end(rows); row++) {
        status = average_row(own, row, sums, error);
        for (int colour = 0; colour < map->colours; colour++)
            for (int64_t x = 0; x < width; x++) {
                const int64_t pixel = (colour * map->size[CGH_Y] + row) * width + x;
                cgh_set_real(map->real, own->pairs, 2 * pixel, sums[colour * width + x]);
                cgh_set_real(map->real, own->pairs, 2 * pixel + 1, sums[map->colours * width + x]);
            }
    }
    free(sums);
    return status;
}

cgh_status cgh_light_map_load(cgh_light_map *map, void *pairs, int threads, cgh_error *error) {
    CGH_TRY(cgh_raster_load(map->file, 0, NULL, &map->raster, error));
    filling own = {map,
                   {&map->raster, map->values, map->colours, .wants_opacity = true,
                    .black_is_opaque = true, .nan_is_clear = map->has_gaps, .gains = map->gains},
                   pairs};
    cgh_status status = cgh_settle_white(&map->raster, map->white, &map->doubt, error);
    if (status == CGH_OK)
        status = cgh_decoder_begin(&own.decoder, error);
    if (status == CGH_OK)
        status = cgh_for_rows(threads, map->size[CGH_Y], fill_rows, &own, error);
    if (status != CGH_OK)
        cgh_add_context(error, "%s", map->file->path);
    cgh_decoder_free(&own.decoder);
    cgh_light_map_free(map);
    return status;
}

void cgh_light_map_free(cgh_light_map *map) {
    cgh_raster_free(&map->raster);
    map->raster = (cgh_raster){0};
}
