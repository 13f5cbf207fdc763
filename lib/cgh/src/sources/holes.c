/* Felzenszwalb and Huttenlocher's distance transform: down the columns, and then along each row. */
#include "holes.h"

#include <math.h>
#include <stdlib.h>

#include "base/parallel.h"

double cgh_holes_bytes(const cgh_raster *raster) {
    return (double)raster->width * (double)raster->height * (sizeof(int16_t) + sizeof(int32_t));
}

static cgh_status read_rows(void *context, cgh_span rows, cgh_error *error) {
    const cgh_holes *holes = context;
    const int64_t width = holes->raster->width;
    double *values = cgh_allocate_map_row(holes->raster);
    cgh_status status = values ? CGH_OK : cgh_out_of_memory(error);
    for (int64_t row = rows.first; status == CGH_OK && row < cgh_end(rows); row++) {
        status = cgh_planes_of(holes->raster, row, holes->depth, values, error);
        for (int64_t x = 0; status == CGH_OK && x < width; x++)
            holes->planes[row * width + x] = (int16_t)values[x];
    }
    free(values);
    return status;
}

static void take_if_nearer(const cgh_holes *holes, int64_t own, int64_t neighbour) {
    if (holes->planes[neighbour] >= 0 &&
        (holes->planes[own] < 0 || holes->distances[neighbour] + 1 < holes->distances[own])) {
        holes->planes[own] = holes->planes[neighbour];
        holes->distances[own] = holes->distances[neighbour] + 1;
    }
}

cgh_status cgh_find_holes(cgh_holes *holes, cgh_raster *raster, const cgh_depth *depth, int threads,
                          cgh_error *error) {
    const int64_t width = raster->width, count = width * raster->height;
    *holes = (cgh_holes){raster, depth, calloc((size_t)count, sizeof(int16_t)),
                         calloc((size_t)count, sizeof(int32_t))};
    if (!holes->planes || !holes->distances)
        return cgh_out_of_memory(error);
    CGH_TRY(cgh_for_rows(threads, raster->height, read_rows, holes, error));
    for (int64_t i = width; i < count; i++)
        take_if_nearer(holes, i, i - width);
    for (int64_t i = count - width - 1; i >= 0; i--)
        take_if_nearer(holes, i, i + width);
    return CGH_OK;
}

/* The column that is nearest to a row's pixels, from `start` until the next one's. */
typedef struct claim {
    int64_t column;
    double start;
} claim;

/* Where a later column becomes as near as an earlier one. */
static double crossover(const int32_t *distances, int64_t earlier, int64_t later) {
    const double a = distances[earlier], b = distances[later];
    return ((b * b - a * a) / (double)(later - earlier) + (double)(later + earlier)) / 2;
}

cgh_status cgh_filled_planes(const cgh_holes *holes, int64_t row, double *values,
                             cgh_error *error) {
    const int64_t width = holes->raster->width;
    const int16_t *planes = holes->planes + row * width;
    const int32_t *distances = holes->distances + row * width;
    claim *claims = malloc((size_t)width * sizeof *claims);
    if (!claims)
        return cgh_out_of_memory(error);
    int64_t count = 0;
    for (int64_t x = 0; x < width; x++) {
        if (planes[x] < 0)
            continue;
        while (count > 0 &&
               crossover(distances, claims[count - 1].column, x) <= claims[count - 1].start)
            count--;
        claims[count] =
            (claim){x, count ? crossover(distances, claims[count - 1].column, x) : -HUGE_VAL};
        count++;
    }
    for (int64_t x = 0, i = 0; x < width; x++) {
        while (i + 1 < count && claims[i + 1].start < (double)x)
            i++;
        values[x] = count ? planes[claims[i].column] : holes->depth->planes - 1;
    }
    free(claims);
    return CGH_OK;
}

void cgh_holes_free(cgh_holes *holes) {
    free(holes->planes);
    free(holes->distances);
}
