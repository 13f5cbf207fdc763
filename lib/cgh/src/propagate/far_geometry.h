/* Where the hologram's light lands in the far field. */
#ifndef CGH_FAR_GEOMETRY_H
#define CGH_FAR_GEOMETRY_H

#include "geometry.h"

/* A rectangle of the target plane, in metres. */
typedef struct cgh_bounds {
    double low[2], high[2];
} cgh_bounds;

/* The sine, along one axis, of the direction to a place whose third length is dz. */
double cgh_sine_to(const cgh_scene *scene, const double place[3], int axis);
/* The phase of a spot's wave at a place on the hologram, less that at its centre. */
double cgh_spot_turns(const cgh_scene *scene, double wavelength, const double spot[3], double x,
                      double y);
/* The same without its tilt. */
double cgh_curved_turns(const cgh_scene *scene, double wavelength, const double spot[3], double x,
                        double y);
/* What the scene's gratings add to the sine of every direction. */
double cgh_steering(const cgh_scene *scene, int axis);
/* One transform serves a whole screen only if each place's wave is that of the target's centre, but
 * for a tilt. This is how far from true that is within the bounds, in turns. */
double cgh_screen_error(const cgh_scene *scene, const cgh_bounds *bounds);
/* How far from the axis the pitch can send light of every wavelength. It may be infinite. */
double cgh_far_reach(const cgh_scene *scene, int axis);
/* The spacing at which the whole hologram just resolves spots. */
double cgh_spot_width(const cgh_scene *scene, double wavelength, int axis);
/* The same for the share of the hologram that the beam lights. */
double cgh_lit_spot_width(const cgh_scene *scene, double wavelength, int axis);

/* The share of the light that a pixel's own width leaves to a direction. */
double cgh_fill_factor(const cgh_far_optics *optics, double sine_x, double sine_y);

/* A grid of at least `least`, with the bins that any wavelength sends to the bounds, at the two
 * dz given, and `spare` more on each side. */
cgh_geometry cgh_far_geometry(const cgh_scene *scene, int colour, const int64_t least[2],
                              const cgh_bounds *bounds, const double dz[2], int spare);

#endif
