/* A scene's points, whether it lists them or names a file. */
#ifndef CGH_POINT_LIST_H
#define CGH_POINT_LIST_H

#include "scene/scene.h"

typedef struct cgh_points {
    cgh_point *items; /* the caller frees them, whatever the status */
    int64_t count, capacity;
    cgh_text unused; /* the name of a column that may have been meant as the amplitude */
} cgh_points;

cgh_status cgh_points_load(const cgh_scene *scene, cgh_points *points, cgh_error *error);

#endif
