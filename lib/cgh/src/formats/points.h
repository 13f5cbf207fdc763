/* Point files: CSV and PLY, known by their content. */
#ifndef CGH_POINTS_H
#define CGH_POINTS_H

#include "scene/scene.h"
#include "table.h"

typedef struct cgh_points {
    cgh_point *items; /* the caller frees them, whatever the status */
    int64_t count, capacity;
    const cgh_scene *scene;
    cgh_text unused; /* the name of a column that may have been meant as the amplitude */
} cgh_points;

/* The points that the scene lists, or those of the file that it names. */
cgh_status cgh_points_load(const cgh_scene *scene, cgh_points *points, cgh_error *error);

/* ---- For the formats' readers ---- */

cgh_status cgh_points_add(cgh_points *points, cgh_point point, cgh_error *error);
/* The table has just read the line "ply". */
cgh_status cgh_read_ply(cgh_table *table, cgh_points *points, cgh_error *error);
/* The table has just read the first line. */
cgh_status cgh_read_csv(cgh_table *table, cgh_points *points, cgh_error *error);

#endif
