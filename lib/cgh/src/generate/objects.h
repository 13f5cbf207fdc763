/* A scene's layers and points, as the sources that a schedule propagates. */
#ifndef CGH_OBJECTS_H
#define CGH_OBJECTS_H

#include "job/schedule.h"
#include "optics/layer.h"
#include "sources/point_list.h"

typedef struct cgh_objects {
    cgh_job *job;
    cgh_scene *scene;
    cgh_layer_image *images;
    void **gpu_tables;
    cgh_points points;
    cgh_emitter *emitters; /* each wavelength's in turn */
    void *gpu_emitters;
    cgh_span all_rows;
    double nearest; /* the least |distance| that a source can have */

    cgh_source *sources;
    cgh_layer_args *steps;
    cgh_points_args points_step;
} cgh_objects;

/* Reads the images' headers and the points, and describes them in the job's problem.
 * Free the objects whatever the status. */
cgh_status cgh_objects_survey(cgh_objects *objects, cgh_job *job, cgh_scene *scene);
cgh_status cgh_objects_allocate(cgh_objects *objects);
/* Each layer has CGH_LAYER_FILES indices. Several threads may load files at once. */
cgh_status cgh_objects_load_file(cgh_objects *objects, int index, cgh_error *error);
/* Uploads them to the job's engine. Stop them whatever the status, before the job stops. */
cgh_status cgh_objects_start(cgh_objects *objects);
void cgh_objects_stop(cgh_objects *objects);
/* Whether all that was spilled could be read back. */
cgh_status cgh_objects_check(const cgh_objects *objects);
/* Makes `sources` for one wavelength, in the schedule's order, and counts them in the problem. */
void cgh_objects_choose_colour(cgh_objects *objects, int colour);
/* The distances at which something is in focus. */
json_t *cgh_objects_distances(const cgh_objects *objects);
void cgh_objects_free(cgh_objects *objects);

#endif
