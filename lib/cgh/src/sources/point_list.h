/* A scene's points or spots, whether it lists them or names a file. */
#ifndef CGH_POINT_LIST_H
#define CGH_POINT_LIST_H

#include "base/caller.h"
#include "scene/scene.h"

/* Each takes `point_bytes` in all. It tells the caller what of a file it has left out. */
cgh_status cgh_points_load(const cgh_scene *scene, cgh_caller *caller, double point_bytes,
                           cgh_points *points);
/* The same for a model that is a cloud, in the file's own units. */
cgh_status cgh_cloud_load(const cgh_scene *scene, cgh_caller *caller, double point_bytes,
                          cgh_points *points);
/* The far field's spots, with dz as z. A scene of patterns alone is a flat wave, which is one spot
 * on the axis. */
cgh_status cgh_spots_load(const cgh_scene *scene, cgh_caller *caller, cgh_points *spots);

/* As a source's `list_distances`. */
int cgh_list_depths(const cgh_points *points, json_t *list);

#endif
