/* A scene's points, whether it lists them or names a file. */
#ifndef CGH_POINT_LIST_H
#define CGH_POINT_LIST_H

#include "base/caller.h"
#include "scene/scene.h"

/* Each takes `point_bytes` in all. It tells the caller what of a file it has left out. */
cgh_status cgh_points_load(const cgh_scene *scene, cgh_caller *caller, double point_bytes,
                           cgh_points *points);

#endif
