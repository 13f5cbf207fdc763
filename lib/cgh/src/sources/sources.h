/* All of a scene's sources together. */
#ifndef CGH_SOURCES_H
#define CGH_SOURCES_H

#include "source.h"

/* The rows of the table in sources.c. */
enum {
    CGH_LAYER_SOURCE,
    CGH_MODEL_SOURCE,
    CGH_POINT_SOURCE,
    CGH_SPOT_SOURCE,
    CGH_FAR_PICTURE_SOURCE,
    CGH_SOURCE_COUNT
};

typedef struct cgh_sources {
    const cgh_scene *scene;
    void *states[CGH_SOURCE_COUNT];
    cgh_source_summary summaries[CGH_SOURCE_COUNT], total;
    cgh_plane *typical_planes, *planes;
    int plane_count;
} cgh_sources;

/* These call each source's function of the same name. Free the sources whatever the status, and
 * stop them once they have been asked to start. */
cgh_status cgh_sources_survey(cgh_sources *sources, cgh_scene *scene, cgh_caller *caller,
                              cgh_needs *needs);
cgh_status cgh_sources_allocate(cgh_sources *sources, const cgh_storage *storage, cgh_error *error);
cgh_status cgh_sources_load(cgh_sources *sources, int index, int threads, cgh_error *error);
cgh_status cgh_sources_start(cgh_sources *sources, const cgh_runtime *runtime);
cgh_status cgh_sources_stop(cgh_sources *sources, const cgh_runtime *runtime);
void cgh_sources_free(cgh_sources *sources, cgh_spares *spares);
/* NULL without memory. */
json_t *cgh_sources_distances(const cgh_sources *sources);

/* In the order that schedules need. An outline is written before any image is loaded, so there
 * each plane is the average of its source's. */
const cgh_plane *cgh_planes_for(const cgh_program *program, const cgh_sources *sources, int *count);

#endif
