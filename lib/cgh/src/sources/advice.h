/* Warnings about scenes that compute correctly and disappoint at the bench. */
#ifndef CGH_ADVICE_H
#define CGH_ADVICE_H

#include "base/caller.h"
#include "layer.h"

typedef struct cgh_adviser {
    const cgh_scene *scene;
    cgh_caller *caller;
} cgh_adviser;

void cgh_advise_on_scene(const cgh_adviser *adviser);
void cgh_advise_on_layer(const cgh_adviser *adviser, const cgh_layer_image *image, int index);

void cgh_advise_on_points(const cgh_adviser *adviser, const cgh_point *points, int64_t count);

#endif
