/* The working grid, and which of its frequencies carry light. */
#ifndef CGH_GEOMETRY_H
#define CGH_GEOMETRY_H

#include "ops/far_ops.h"
#include "scene/scene.h"

/* For one wavelength. All of a scene's wavelengths share one grid. */
typedef struct cgh_geometry {
    int64_t size[2], grid[2];
    double pitch[2], wavelength;
    int colour;           /* as in a request for rows */
    double reach[2];      /* how far light may travel sideways; infinite with no band limit */
    cgh_bins passband[2]; /* what the filters keep */
    double iris;          /* the radius of a round filter, in cycles a metre; 0 for none */
    /* In the far field. The view has only what cgh_far_view cannot work out for itself. */
    cgh_far_optics optics;
    cgh_resample_args view;
    int64_t view_size[2];
} cgh_geometry;

/* How far the light of the scene's images travels. */
double cgh_longest_path(const cgh_scene *scene);

/* The least grid from `least` that transforms quickly. */
int64_t cgh_fast_size(int64_t least);

/* Pads for light that travels `path`, and keeps every bin. */
cgh_geometry cgh_geometry_of(const cgh_scene *scene, int colour, double path);

/* Each narrows the passband. Frequencies are in cycles a pixel. */
void cgh_keep_within(cgh_geometry *geometry, int axis, double centre, double width);
void cgh_keep_off_axis_bins(cgh_geometry *geometry, const cgh_scene *scene, int colour);
void cgh_keep_sideband(cgh_geometry *geometry, const double carrier[2]);
/* The diameter is a fraction of the band in x. */
void cgh_keep_iris(cgh_geometry *geometry, double diameter);
/* The middle half of each axis, where the chequerboard of double phase leaves the picture alone. */
void cgh_keep_double_phase_bins(cgh_geometry *geometry);
cgh_geometry cgh_unfiltered(const cgh_geometry *geometry);
/* The same frequencies on a grid of half the pitch, whose sample 2j is pixel j. */
cgh_geometry cgh_refined(const cgh_geometry *geometry);

cgh_bins cgh_all_bins(int64_t length);
/* The passband, less most of the bins that the band limit drops over `distance`. */
cgh_bins cgh_lit_bins(const cgh_geometry *geometry, int axis, double distance);
/* The columns of the spectrum that planes from `nearest` outwards can light; at least one. */
int64_t cgh_lit_columns(const cgh_geometry *geometry, double nearest);

/* The transfer function over `distance`, with the band limit of `path`, for lines that are the
 * spectrum's columns from bin 0. It also undoes the gain of a forward and an inverse transform. */
cgh_transfer_args cgh_transfer_over(const cgh_geometry *geometry, double distance, double path);
/* The same for lines that are rows, where row i is bin first_bin + i. */
cgh_transfer_args cgh_transfer_on_rows(cgh_transfer_args args, int64_t first_bin);

/* The off-axis carrier, whose phase is zero on the axis, or the spherical reference. For a
 * picture on a screen, it is the wave that converges on the picture's centre, without its tilt. */
cgh_carrier cgh_carrier_of(const cgh_scene *scene, int colour);

#endif
