/* Points as a source. Their waves are summed on the hologram itself, so they are one plane at no
 * distance. */
#ifndef CGH_POINT_SOURCE_H
#define CGH_POINT_SOURCE_H

#include "point_list.h"
#include "program/mirror.h"
#include "source.h"

typedef struct cgh_point_cloud {
    const cgh_scene *scene;
    cgh_points points;
    cgh_mirror emitters; /* each wavelength's in turn */
} cgh_point_cloud;

extern const cgh_source_kind cgh_point_source;

/* For ops on the points, unfolded and with no tilt. */
cgh_points_args cgh_points_args_of(const cgh_point_cloud *cloud, int colour);

#endif
