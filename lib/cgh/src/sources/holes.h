/* Gives each pixel with no depth the plane of the nearest pixel that has one. */
#ifndef CGH_HOLES_H
#define CGH_HOLES_H

#include "maps.h"

/* For each pixel, the nearest pixel of its column that has a depth. */
typedef struct cgh_holes {
    cgh_raster *raster;
    const cgh_depth *depth;
    int16_t *planes; /* -1 where the column has none */
    int32_t *distances;
} cgh_holes;

double cgh_holes_bytes(const cgh_raster *raster);
/* The depth must have its range. Free the holes whatever the status. */
cgh_status cgh_find_holes(cgh_holes *holes, cgh_raster *raster, const cgh_depth *depth, int threads,
                          cgh_error *error);
/* As cgh_planes_of. If no pixel has a depth, all go to the farthest plane. */
cgh_status cgh_filled_planes(const cgh_holes *holes, int64_t row, double *values, cgh_error *error);
void cgh_holes_free(cgh_holes *holes);

#endif
