/* The amplitude of the light that falls on the hologram. Its mean intensity is 1. */
#ifndef CGH_BEAM_H
#define CGH_BEAM_H

#include "ops/ops.h"
#include "program/mirror.h"
#include "program/problem.h"
#include "scene/scene.h"

typedef struct cgh_beam {
    const cgh_scene *scene;
    uint16_t *image; /* amplitudes, at no more than the hologram's resolution; may be NULL */
    int64_t image_size[2];
    cgh_mirror table; /* as cgh_beam_args has it */
    double total;     /* of the amplitudes */
} cgh_beam;

/* Counts its table, and what reading and recording an image takes. */
void cgh_beam_count(const cgh_scene *scene, cgh_needs *needs);

/* From the scene's file, or from what cgh_beam_json put in a recipe. Free the beam whatever the
 * status. */
cgh_status cgh_beam_load(cgh_beam *beam, const cgh_scene *scene, cgh_caller *caller);
cgh_status cgh_beam_from_json(cgh_beam *beam, const cgh_scene *scene, const json_t *image,
                              cgh_error *error);
/* Of a beam that has an image. NULL without memory. */
json_t *cgh_beam_json(const cgh_beam *beam);
void cgh_beam_free(cgh_beam *beam);

/* Once the table is uploaded, these serve the GPU too. */
cgh_beam_args cgh_beam_args_of(const cgh_beam *beam);
/* Appends cgh_light_op, with the flags and the gaps of `how`. */
void cgh_add_lighting(cgh_program *program, const cgh_beam *beam, cgh_beam_args how);

double cgh_beam_at(const cgh_beam *beam, int64_t row, int64_t column);

#endif
