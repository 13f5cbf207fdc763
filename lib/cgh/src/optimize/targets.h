/* Which pixels of which planes a fit is judged on, and the amplitudes wanted there. */
#ifndef CGH_TARGETS_H
#define CGH_TARGETS_H

#include "generate/objects.h"
#include "method.h"
#include "ops/fit_ops.h"

/* A layer, or one plane of a depth map. */
typedef struct cgh_plane {
    const cgh_layer_args *step;
    cgh_span rows, columns; /* of the hologram */
    int64_t target_shift;   /* from a row to its targets in the matrix */
    int32_t rank;
    bool is_black; /* it gives no light and hides none */
} cgh_plane;

typedef struct cgh_targets {
    hifft_matrix *matrix; /* the layers' rectangles, one below another */
    int count;            /* of planes that have pixels */
    cgh_plane *planes;
    cgh_source *sources; /* the planes again, each one run of rows */
    double pixels;       /* that are judged */
    double energy;       /* the sum of their squared amplitudes */
} cgh_targets;

void cgh_targets_count(const cgh_objects *objects, cgh_problem *problem);
/* For the wavelength that the objects have chosen. */
cgh_status cgh_targets_prepare(cgh_targets *targets, const cgh_objects *objects);
hifft_window cgh_targets_window(const cgh_targets *targets, const cgh_plane *plane);
void cgh_targets_free(cgh_targets *targets);

#endif
