/* How like an image a refocused picture is. */
#ifndef CGH_COMPARE_H
#define CGH_COMPARE_H

#include "picture.h"
#include "scene/scene.h"

typedef struct cgh_likeness {
    double psnr, ssim;
} cgh_likeness;

/* The image is placed as the scene's layer nearest to `distance` is, and averaged as the pictures
 * from `first` were, one for each colour. Their amplitudes are compared inside its rectangle, after
 * the one scale that fits best. */
cgh_status cgh_compare(const cgh_scene *scene, const cgh_view *view, double distance,
                       const cgh_pictures *pictures, size_t first, cgh_likeness *likeness,
                       cgh_error *error);

#endif
