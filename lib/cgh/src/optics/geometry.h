/* The working grid, and which of its frequencies carry light. */
#ifndef CGH_GEOMETRY_H
#define CGH_GEOMETRY_H

#include "ops/ops.h"
#include "scene/scene.h"

/* For one wavelength. All of a scene's share one grid. */
typedef struct cgh_geometry {
    int64_t size[2], grid[2];
    double pitch[2], wavelength;
    double reach[2];  /* how far light may travel sideways; infinite with no band limit */
    cgh_bins band[2]; /* what the filters keep */
} cgh_geometry;

/* How far the light of the scene's images travels. */
double cgh_longest_path(const cgh_scene *scene);

/* Pads for light that travels `path`, and keeps every bin. */
cgh_geometry cgh_geometry_of(const cgh_scene *scene, int colour, double path);

/* Each narrows the bands. Frequencies are in cycles a pixel. */
void cgh_keep_within(cgh_geometry *geometry, int axis, double centre, double width);
void cgh_keep_off_axis_band(cgh_geometry *geometry, const cgh_scene *scene, int colour);
void cgh_keep_sideband(cgh_geometry *geometry, const double carrier[2]);

cgh_bins cgh_whole_band(int64_t length);
/* The filter's band, less bins that cannot propagate over `distance`. It may keep a few such. */
cgh_bins cgh_lit_band(const cgh_geometry *geometry, int axis, double distance);

/* A transfer step over `distance`, band-limited as if over `path`, with its lines' bins still to
 * be set. It also undoes the gain of a forward and an inverse transform. */
cgh_transfer_args cgh_transfer_over(const cgh_geometry *geometry, double distance, double path);

/* The off-axis carrier, whose phase is zero on the axis, or the spherical reference. */
cgh_carrier cgh_carrier_of(const cgh_scene *scene, int colour);

#endif
