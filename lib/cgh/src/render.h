/* cgh_render in two halves, so that tests can put any plan between them. */
#ifndef CGH_RENDER_H
#define CGH_RENDER_H

#include "job/job.h"
#include "optics/layer.h"
#include "scene/recipe.h"

typedef struct cgh_rendering {
    cgh_job job;
    const cgh_scene *scene;
    const char *path;
    cgh_layout layout;
    cgh_layer_image *images;
    void **gpu_tables;
    cgh_input *inputs;
    cgh_output *output;
} cgh_rendering;

/* Checks the scene's images and plans. End the rendering whatever the status. */
cgh_status cgh_rendering_begin(cgh_rendering *rendering, const cgh_scene *scene, const char *path,
                               const cgh_options *options, cgh_error *error);
cgh_status cgh_rendering_run(cgh_rendering *rendering);
void cgh_rendering_end(cgh_rendering *rendering);

#endif
