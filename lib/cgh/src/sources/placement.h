/* Where a layer's image falls on the hologram, along one axis. */
#ifndef CGH_PLACEMENT_H
#define CGH_PLACEMENT_H

#include "light.h"
#include "scene/scene.h"

typedef struct cgh_placement {
    double start, extent; /* the image's rectangle, in hologram pixels */
    int64_t own;          /* the image's pixels */
    cgh_span covered;     /* hologram pixels; may be empty */
    bool is_cut, shrinks, nearest;
} cgh_placement;

cgh_placement cgh_place(const cgh_scene *scene, const cgh_layer *layer, const int64_t own[2],
                        int axis);

/* An image is kept at its own resolution, or averaged to the hologram's where that is lower.
 * These give the kept samples' number and their place on the image. */
int64_t cgh_kept_samples(const cgh_placement *placement);
cgh_shrink cgh_kept_shrink(const cgh_placement *placement);

/* Where covered pixel `index` lies among the kept samples, in [0, samples - 1]. */
double cgh_tap_position(const cgh_placement *placement, int64_t index);

/* The same for every covered pixel, as cgh_taps holds them. */
void cgh_fill_taps(const cgh_placement *placement, cgh_sample real, int32_t *low, void *weights);

/* The pixel under covered pixel `index`, of a map of `pixels` that fills the same rectangle. */
int64_t cgh_pixel_under(const cgh_placement *placement, int64_t index, int64_t pixels);

#endif
