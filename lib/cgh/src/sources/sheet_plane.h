/* Planes whose light comes from sheets of amplitude and opacity: layers, and a model's slices. */
#ifndef CGH_SHEET_PLANE_H
#define CGH_SHEET_PLANE_H

#include "propagate/plane.h"
#include "scene/scene.h"

/* Such a plane's `kind` points to the first member, which begins with CGH_SHEET_FUNCTIONS. */
typedef struct cgh_sheet_kind {
    cgh_plane_kind plane;
    cgh_layer_args (*args_of)(const cgh_plane *plane, int colour); /* unfolded, with no tilt */
} cgh_sheet_kind;

#define CGH_SHEET_FUNCTIONS \
    cgh_add_sheet_light, cgh_add_sheet_phase, .add_shadow = cgh_add_sheet_shadow
void cgh_add_sheet_light(cgh_program *program, const cgh_plane *plane, cgh_row_request request);
void cgh_add_sheet_phase(cgh_program *program, const cgh_plane *plane, int colour);
void cgh_add_sheet_shadow(cgh_program *program, const cgh_plane *plane);

/* All but the images. `layer` picks the random phase. */
cgh_layer_args cgh_sheet_args(const cgh_scene *scene, const cgh_plane *plane, cgh_phase phase,
                              int layer, int colour);

#endif
