/* The working grid, and which of its frequencies carry light. */
#ifndef CGH_GEOMETRY_H
#define CGH_GEOMETRY_H

#include "scene/scene.h"
#include "steps.h"

typedef struct cgh_geometry {
    int64_t size[2], grid[2];
    double pitch[2], wavelength;
    double reach[2];  /* how far light may travel sideways; infinite with no band limit */
    cgh_band band[2]; /* what the off-axis filter keeps */
} cgh_geometry;

/* The largest |distance| of a layer. */
double cgh_longest_path(const cgh_scene *scene);

/* Pads for light that travels `path`. With `filtered` false, every bin is kept. */
cgh_geometry cgh_geometry_of(const cgh_scene *scene, double path, bool filtered);

cgh_band cgh_whole_band(int64_t length);
/* The filter's band, less bins that cannot propagate over `distance`. It may keep a few such. */
cgh_band cgh_lit_band(const cgh_geometry *geometry, int axis, double distance);

/* A transfer step over `distance`, with its lines' bins still to be set. It also undoes the
 * gain of a forward and an inverse transform. */
cgh_transfer_step cgh_transfer_over(const cgh_geometry *geometry, double distance);

/* The off-axis carrier, whose phase is zero on the axis. */
cgh_tilt cgh_carrier(const cgh_scene *scene);

#endif
