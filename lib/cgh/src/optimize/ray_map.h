/* A smooth phase that turns the beam into a picture by rays alone: each part of the beam is tilted
 * towards its own part of the picture. Such a start has no vortices, which no iteration removes. */
#ifndef CGH_RAY_MAP_H
#define CGH_RAY_MAP_H

#include "encode/beam.h"

enum { CGH_RAY_CELLS = 48 };

/* Power on a coarse grid that spans centre - half to centre + half. */
typedef struct cgh_power_cells {
    double centre[2], half[2];
    double power[CGH_RAY_CELLS][CGH_RAY_CELLS]; /* by row and column */
} cgh_power_cells;

/* Adds power at a place within the grid. */
void cgh_add_to_cells(cgh_power_cells *cells, double x, double y, double power);

double cgh_ray_map_bytes(const cgh_scene *scene);
/* The picture's places are in cycles a pixel. The field is complex, in the scene's precision. */
cgh_status cgh_map_rays(const cgh_beam *beam, const cgh_power_cells *picture, void *field,
                        cgh_error *error);

#endif
