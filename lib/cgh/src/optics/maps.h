/* Images that are looked up and never interpolated: depth, phase and wavefront correction. */
#ifndef CGH_MAPS_H
#define CGH_MAPS_H

#include "files/raster.h"
#include "scene/scene.h"

/* Each fills `values`, a number for each pixel of the raster, and refuses false colour. */

/* The index of each pixel's plane. `range` gets the stored values that were taken as the ends. */
cgh_status cgh_planes_of(const cgh_raster *raster, const cgh_depth *depth, double *values,
                         double range[2], cgh_error *error);
/* Turns. An integer's range is one turn, and a float is radians. */
cgh_status cgh_turns_of(const cgh_raster *raster, double *values, cgh_error *error);

#endif
