/* Images that are looked up and never interpolated: depth, phase and wavefront correction. */
#ifndef CGH_MAPS_H
#define CGH_MAPS_H

#include "extremes.h"
#include "formats/raster.h"
#include "scene/scene.h"

/* Room for a row of a map as numbers, and after them for its samples. The caller frees it. */
double *cgh_allocate_map_row(const cgh_raster *raster);

/* Each fills such a row, and refuses false colour. */

/* The index of each pixel's plane, or -1 for a hole that is to be filled. The depth must have its
 * range. */
cgh_status cgh_planes_of(cgh_raster *raster, int64_t row, const cgh_depth *depth, double *values,
                         cgh_error *error);
/* Turns, where the stored value `turn` is one. A complex number gives its angle, in radians. */
cgh_status cgh_turns_of(cgh_raster *raster, int64_t row, double turn, double *values,
                        cgh_error *error);

/* Of the valid depths. */
cgh_status cgh_depth_extent(cgh_raster *raster, const cgh_depth *depth, int threads,
                            cgh_extremes *extent, cgh_error *error);
/* The same, from the depth's file. `scratch` is as for cgh_raster_load, if `spills_above` bytes of
 * memory would not do. */
cgh_status cgh_read_depth_extent(const cgh_depth *depth, const char *scratch, double spills_above,
                                 cgh_extremes *extent, cgh_error *error);
/* Makes that the depth's range, if it can be one. */
cgh_status cgh_set_depth_range(cgh_depth *depth, const cgh_extremes *extent, cgh_error *error);

/* Returns the sign that makes the stored values grow with the distance. For each plane it finds the
 * least float that, times the sign, lies behind it. */
float cgh_find_plane_bounds(const cgh_depth *depth, float *bounds);

/* A large map of 8 or 16 bits goes through tables. This is their length, or else 0. */
int32_t cgh_codes_to_tabulate(const cgh_raster *raster);
cgh_status cgh_tabulate_planes(const cgh_depth *depth, int32_t count, int16_t *planes,
                               cgh_error *error);

static inline int32_t cgh_code_at(bool is_wide, const void *codes, int64_t index) {
    return is_wide ? ((const uint16_t *)codes)[index] : ((const uint8_t *)codes)[index];
}

#endif
