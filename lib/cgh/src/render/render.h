/* cgh_render in two halves, so that a batch can check a scene without rendering it, and tests can
 * put any plan between them. */
#ifndef CGH_RENDER_H
#define CGH_RENDER_H

#include "destination.h"
#include "formats/digest.h"
#include "optimize/method.h"
#include "os/thread.h"

typedef struct cgh_rendering {
    cgh_job job;
    cgh_scene scene; /* a shallow copy but for its layers, whose defaults are filled in */
    cgh_sources sources;
    cgh_encoder encoder;
    cgh_solver solver;
    cgh_destination destination;
    cgh_file **files; /* that the scene names */
    cgh_digest *digests;
    int file_count;
    json_t *history; /* for the recipe, if an optimiser has gone on from earlier runs */
    os_mutex lock;   /* for progress, while threads read the files */
} cgh_rendering;

/* Checks the scene's files and plans. End the rendering whatever the status. */
cgh_status cgh_rendering_begin(cgh_rendering *rendering, const cgh_scene *scene, cgh_target target,
                               const cgh_options *options, cgh_error *error);
cgh_status cgh_rendering_run(cgh_rendering *rendering);
void cgh_rendering_end(cgh_rendering *rendering);

/* The files' names and digests, as a recipe lists them. NULL when there is no memory. */
json_t *cgh_rendering_inputs(const cgh_rendering *rendering);

#endif
