#include "maps.h"

#include <inttypes.h>
#include <math.h>

/* A transparent pixel has no value. */
static cgh_status read_grey(const cgh_raster *raster, double *values, cgh_error *error) {
    if (cgh_sample_is_complex(raster->sample))
        return cgh_fail(error, CGH_INVALID, "found complex samples; expected real ones");
    const int channels = cgh_raster_channels(raster);
    for (int64_t i = 0; i < raster->width * raster->height; i++) {
        values[i] = cgh_raster_value(raster, i * channels);
        for (int colour = 1; colour < raster->colours && !isnan(values[i]); colour++)
            if (cgh_raster_value(raster, i * channels + colour) != values[i])
                return cgh_fail(
                    error, CGH_INVALID,
                    "found colour at row %" PRId64 ", column %" PRId64
                    "; expected the values themselves in grey, not a false-colour picture of them",
                    i / raster->width, i % raster->width);
        if (raster->has_alpha && cgh_raster_value(raster, (i + 1) * channels - 1) == 0)
            values[i] = (double)NAN;
    }
    return CGH_OK;
}

/* From 0 at `near` to 1 at `far`, for a stored value that lies `along` its range. */
static double farness(const cgh_depth *depth, double along) {
    if (depth->values != CGH_DISPARITY)
        return depth->values == CGH_DEPTH ? along : 1 - along;
    const double distance = 1 / ((1 - along) / depth->far + along / depth->near);
    return (distance - depth->near) / (depth->far - depth->near);
}

cgh_status cgh_planes_of(const cgh_raster *raster, const cgh_depth *depth, double *values,
                         double range[2], cgh_error *error) {
    CGH_TRY(read_grey(raster, values, error));
    const int64_t count = raster->width * raster->height;
    const double invalid =
        raster->sample == CGH_FLOAT32 ? (double)(float)depth->invalid : depth->invalid;
    double least = HUGE_VAL, greatest = -HUGE_VAL;
    for (int64_t i = 0; i < count; i++) {
        if (!isfinite(values[i]) || (depth->has_invalid && values[i] == invalid))
            values[i] = (double)NAN;
        least = values[i] < least ? values[i] : least;
        greatest = values[i] > greatest ? values[i] : greatest;
    }
    range[0] = depth->has_range ? depth->range[0] : least;
    range[1] = depth->has_range ? depth->range[1] : greatest;
    if (!(range[0] < range[1] && isfinite(range[1] - range[0])))
        return cgh_fail(
            error, CGH_INVALID,
            "found %s; expected depths that differ, or a `depth_range` that places them",
            least > greatest ? "no valid depth" : "one depth throughout");
    for (int64_t i = 0; i < count; i++) {
        const double along = (values[i] - range[0]) / (range[1] - range[0]);
        const double place = isnan(along) ? 1 : farness(depth, cgh_clamp(along, 0, 1));
        values[i] = (int)(place * (depth->planes - 1) + 0.5);
    }
    return CGH_OK;
}

cgh_status cgh_turns_of(const cgh_raster *raster, double *values, cgh_error *error) {
    CGH_TRY(read_grey(raster, values, error));
    const double turn = cgh_sample_is_integer(raster->sample) ? ldexp(1, raster->bits) : 2 * M_PI;
    for (int64_t i = 0; i < raster->width * raster->height; i++) {
        if (!isfinite(values[i]))
            return cgh_fail(error, CGH_INVALID,
                            "found no value at row %" PRId64 ", column %" PRId64
                            "; expected a finite, opaque phase",
                            i / raster->width, i % raster->width);
        values[i] = values[i] / turn - floor(values[i] / turn);
    }
    return CGH_OK;
}
