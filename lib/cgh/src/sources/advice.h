/* Warnings about scenes that compute correctly and disappoint at the bench. */
#ifndef CGH_ADVICE_H
#define CGH_ADVICE_H

#include "base/caller.h"
#include "layer.h"
#include "propagate/far_geometry.h"

typedef struct cgh_adviser {
    const cgh_scene *scene;
    cgh_caller *caller;
} cgh_adviser;

__attribute__((format(printf, 3, 4))) void cgh_warn(const cgh_adviser *adviser, const char *key,
                                                    const char *format, ...);

void cgh_advise_on_scene(const cgh_adviser *adviser);
void cgh_advise_on_layer(const cgh_adviser *adviser, const cgh_layer_image *image, int index);

void cgh_advise_on_points(const cgh_adviser *adviser, const cgh_point *points, int64_t count);

/* ---- In far_advice.c. Those with a status also refuse what the pitch cannot reach. ---- */

void cgh_advise_on_patterns(const cgh_adviser *adviser);
cgh_status cgh_advise_on_spots(const cgh_adviser *adviser, const cgh_points *spots);
cgh_status cgh_advise_on_far_picture(const cgh_adviser *adviser, const cgh_bounds *bounds);

#endif
