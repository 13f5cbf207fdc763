/* A picture in the far field as a source. It is one plane, which makes columns of the spectrum. */
#ifndef CGH_FAR_PICTURE_H
#define CGH_FAR_PICTURE_H

#include "light_map.h"
#include "program/mirror.h"
#include "propagate/propagator.h"
#include "source.h"

typedef struct cgh_far_picture {
    const cgh_scene *scene;
    cgh_light_map map;
    cgh_bounds bounds;
    cgh_mirror sheets;
} cgh_far_picture;

extern const cgh_source_kind cgh_far_picture_source;

/* The hologram's sides are padded to this many times their length, for its spectrum. An optimiser
 * fits the light between the spots too. */
static inline int cgh_far_padding(const cgh_scene *scene) {
    return scene->optimize.method == CGH_DIRECT ? 1 : 2;
}

/* Appends what makes the propagator's columns: light of random phase, or the amplitudes wanted. */
void cgh_add_sketch(cgh_program *program, const cgh_far_picture *picture,
                    const cgh_propagator *propagator, bool is_random);

#endif
