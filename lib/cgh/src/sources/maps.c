#include "maps.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "os/thread.h"

double *cgh_allocate_map_row(const cgh_raster *raster) {
    return malloc((size_t)(raster->width * (int64_t)sizeof(double) + cgh_raster_row_bytes(raster)));
}

/* Renderers that write floats may use the red channel alone. */
static bool is_same_value(cgh_sample sample, double other, double red) {
    return other == red || (other == 0 && !cgh_sample_is_integer(sample));
}

/* A transparent pixel has no value. */
static cgh_status read_grey(cgh_raster *raster, int64_t row, double *values, cgh_error *error) {
    const cgh_sample sample = raster->sample;
    if (cgh_sample_is_complex(sample))
        return cgh_fail(error, CGH_INVALID, "found complex samples; expected real ones");
    const void *samples = cgh_raster_row(raster, row, values + raster->width);
    const int channels = cgh_raster_channels(raster);
    for (int64_t i = 0; i < raster->width; i++) {
        values[i] = cgh_sample_at(sample, samples, i * channels);
        for (int colour = 1; colour < raster->colours && !isnan(values[i]); colour++)
            if (!is_same_value(sample, cgh_sample_at(sample, samples, i * channels + colour),
                               values[i]))
                return cgh_fail(
                    error, CGH_INVALID,
                    "found colour at row %" PRId64 ", column %" PRId64
                    "; expected the values themselves in grey, not a false-colour picture of them",
                    row, i);
        if (raster->has_alpha && cgh_sample_at(sample, samples, (i + 1) * channels - 1) == 0)
            values[i] = (double)NAN;
    }
    return cgh_store_check(&raster->pixels, error);
}

static cgh_status read_depths(cgh_raster *raster, int64_t row, const cgh_depth *depth,
                              double *values, cgh_error *error) {
    CGH_TRY(read_grey(raster, row, values, error));
    const double invalid =
        raster->sample == CGH_FLOAT32 ? (double)(float)depth->invalid : depth->invalid;
    for (int64_t i = 0; i < raster->width; i++)
        if (!isfinite(values[i]) || (depth->has_invalid && values[i] == invalid))
            values[i] = (double)NAN;
    return CGH_OK;
}

typedef struct depth_scan {
    cgh_raster *raster;
    const cgh_depth *depth;
    os_mutex lock;
    cgh_extremes *extremes;
    atomic_bool *has_code;
} depth_scan;

static cgh_status scan_depths(void *context, cgh_span rows, cgh_error *error) {
    depth_scan *scan = context;
    double *values = cgh_allocate_map_row(scan->raster);
    cgh_extremes own = {0};
    cgh_status status = values ? CGH_OK : cgh_out_of_memory(error);
    for (int64_t row = rows.first; status == CGH_OK && row < cgh_end(rows); row++) {
        status = read_depths(scan->raster, row, scan->depth, values, error);
        if (status == CGH_OK)
            cgh_extremes_add(&own, values, scan->raster->width);
    }
    free(values);
    os_lock(&scan->lock);
    cgh_extremes_join(scan->extremes, &own);
    os_unlock(&scan->lock);
    return status;
}

int32_t cgh_codes_to_tabulate(const cgh_raster *raster) {
    const int32_t codes = raster->sample == CGH_UINT8    ? UINT8_MAX + 1
                          : raster->sample == CGH_UINT16 ? UINT16_MAX + 1
                                                         : 0;
    return cgh_raster_channels(raster) == 1 && raster->width * raster->height > 4 * (int64_t)codes
               ? codes
               : 0;
}

/* A map of one row, so that tables come from the same code as any other map. */
static cgh_raster row_of_codes(uint16_t *codes, int64_t count) {
    return (cgh_raster){count,
                        1,
                        1,
                        .sample = CGH_UINT16,
                        .pixels.memory = (char *)codes,
                        .stride = count * (int64_t)sizeof *codes};
}

static cgh_status note_codes(void *context, cgh_span rows, cgh_error *error) {
    const depth_scan *scan = context;
    cgh_raster *raster = scan->raster;
    atomic_bool *has_code = scan->has_code;
    const int64_t width = raster->width;
    const bool is_wide = raster->sample == CGH_UINT16;
    void *buffer = malloc((size_t)cgh_raster_row_bytes(raster));
    if (!buffer)
        return cgh_out_of_memory(error);
    for (int64_t row = rows.first; row < cgh_end(rows); row++) {
        const void *codes = cgh_raster_row(raster, row, buffer);
        for (int64_t x = 0; x < width; x++) {
            /* Writing only what is new leaves the table in every core's cache. */
            atomic_bool *seen = &has_code[cgh_code_at(is_wide, codes, x)];
            if (!atomic_load_explicit(seen, memory_order_relaxed))
                atomic_store_explicit(seen, true, memory_order_relaxed);
        }
    }
    free(buffer);
    return cgh_store_check(&raster->pixels, error);
}

static cgh_status scan_codes(depth_scan *scan, int32_t count, int threads, cgh_error *error) {
    uint16_t *codes = calloc((size_t)count, sizeof *codes + sizeof *scan->has_code);
    if (!codes)
        return cgh_out_of_memory(error);
    scan->has_code = (atomic_bool *)(codes + count);
    cgh_status status = cgh_for_rows(threads, scan->raster->height, note_codes, scan, error);
    int64_t found = 0;
    for (int32_t code = 0; code < count; code++)
        if (scan->has_code[code])
            codes[found++] = (uint16_t)code;
    cgh_raster present = row_of_codes(codes, found);
    depth_scan of_codes = {&present, scan->depth, .extremes = scan->extremes};
    if (status == CGH_OK)
        status = scan_depths(&of_codes, (cgh_span){0, 1}, error);
    free(codes);
    return status;
}

cgh_status cgh_depth_extent(cgh_raster *raster, const cgh_depth *depth, int threads,
                            cgh_extremes *extent, cgh_error *error) {
    *extent = (cgh_extremes){0};
    depth_scan scan = {.raster = raster, .depth = depth, .extremes = extent};
    const int32_t codes = cgh_codes_to_tabulate(raster);
    return codes ? scan_codes(&scan, codes, threads, error)
                 : cgh_for_rows(threads, raster->height, scan_depths, &scan, error);
}

cgh_status cgh_read_depth_extent(const cgh_depth *depth, const char *scratch, double spills_above,
                                 cgh_extremes *extent, cgh_error *error) {
    cgh_raster raster;
    cgh_status status = cgh_raster_survey(&depth->file, &raster, error);
    if (status == CGH_OK)
        status = cgh_raster_load(&depth->file, 0,
                                 cgh_raster_memory(&raster, false) > spills_above ? scratch : NULL,
                                 &raster, error);
    if (status == CGH_OK)
        status = cgh_depth_extent(&raster, depth, 1, extent, error);
    cgh_raster_free(&raster);
    return status;
}

cgh_status cgh_set_depth_range(cgh_depth *depth, const cgh_extremes *extent, cgh_error *error) {
    if (extent->count < 2 || !isfinite(extent->high[0] - extent->low[0]))
        return cgh_fail(
            error, CGH_INVALID,
            "found %s; expected depths that differ, or a `depth_range` that places them",
            extent->count == 0 ? "no valid depth" : "one depth throughout");
    depth->range[0] = extent->low[0];
    depth->range[1] = extent->high[0];
    depth->has_range = true;
    return CGH_OK;
}

/* From 0 at `near` to 1 at `far`, for a stored value that lies `along` its range. */
static double farness(const cgh_depth *depth, double along) {
    if (depth->values != CGH_DISPARITY)
        return depth->values == CGH_DEPTH ? along : 1 - along;
    const double distance = 1 / ((1 - along) / depth->far + along / depth->near);
    return (distance - depth->near) / (depth->far - depth->near);
}

static int plane_of(const cgh_depth *depth, double stored) {
    const double along = (stored - depth->range[0]) / (depth->range[1] - depth->range[0]);
    const double place = isnan(along) ? 1 : farness(depth, cgh_clamp(along, 0, 1));
    return isnan(along) && depth->fills_holes ? -1 : (int)(place * (depth->planes - 1) + 0.5);
}

cgh_status cgh_planes_of(cgh_raster *raster, int64_t row, const cgh_depth *depth, double *values,
                         cgh_error *error) {
    CGH_TRY(read_depths(raster, row, depth, values, error));
    for (int64_t i = 0; i < raster->width; i++)
        values[i] = plane_of(depth, values[i]);
    return CGH_OK;
}

/* Counts the floats in order, from 0 for zero. */
static float float_number(int64_t index) {
    const uint32_t bits = (uint32_t)llabs(index);
    float size;
    memcpy(&size, &bits, sizeof size);
    return index < 0 ? -size : size;
}

float cgh_find_plane_bounds(const cgh_depth *depth, float *bounds) {
    enum { LAST_FLOAT = 0x7F800000 };
    const float sign = plane_of(depth, -HUGE_VAL) > plane_of(depth, HUGE_VAL) ? -1 : 1;
    for (int plane = 0; plane < depth->planes; plane++) {
        int64_t first = -LAST_FLOAT, last = LAST_FLOAT;
        while (first < last) {
            const int64_t middle = first + (last - first) / 2;
            if (plane_of(depth, (double)(sign * float_number(middle))) > plane)
                last = middle;
            else
                first = middle + 1;
        }
        bounds[plane] = float_number(first);
    }
    return sign;
}

cgh_status cgh_tabulate_planes(const cgh_depth *depth, int32_t count, int16_t *planes,
                               cgh_error *error) {
    enum { AT_ONCE = 256 };
    uint16_t codes[AT_ONCE];
    double values[AT_ONCE];
    cgh_raster some = row_of_codes(codes, AT_ONCE);
    for (int32_t first = 0; first < count; first += AT_ONCE) {
        for (int32_t i = 0; i < AT_ONCE; i++)
            codes[i] = (uint16_t)(first + i);
        CGH_TRY(cgh_planes_of(&some, 0, depth, values, error));
        for (int32_t i = 0; i < AT_ONCE; i++)
            planes[first + i] = (int16_t)values[i];
    }
    return CGH_OK;
}

static cgh_status read_angles(cgh_raster *raster, int64_t row, double *values, cgh_error *error) {
    const void *samples = cgh_raster_row(raster, row, values + raster->width);
    for (int64_t i = 0; i < raster->width; i++)
        values[i] = atan2(cgh_sample_at(raster->sample, samples, 2 * i + 1),
                          cgh_sample_at(raster->sample, samples, 2 * i));
    return cgh_store_check(&raster->pixels, error);
}

cgh_status cgh_turns_of(cgh_raster *raster, int64_t row, double turn, double *values,
                        cgh_error *error) {
    const bool is_field = cgh_sample_is_complex(raster->sample) && cgh_raster_channels(raster) == 1;
    CGH_TRY((is_field ? read_angles : read_grey)(raster, row, values, error));
    const bool is_own_row = cgh_overlap(raster->own[CGH_Y], (cgh_span){row, 1}).count;
    for (int64_t i = 0; i < raster->width; i++) {
        if (!is_own_row || i < raster->own[CGH_X].first || i >= cgh_end(raster->own[CGH_X]))
            values[i] = 0;
        if (!isfinite(values[i]))
            return cgh_fail(error, CGH_INVALID,
                            "found no value at row %" PRId64 ", column %" PRId64
                            "; expected a finite, opaque phase",
                            row, i);
        values[i] = values[i] / turn - floor(values[i] / turn);
    }
    return CGH_OK;
}
