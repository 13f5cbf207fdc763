/* The passes that take a lit plate to what eyes see of it. */
#ifndef CGH_EYE_H
#define CGH_EYE_H

#include "eye_geometry.h"
#include "plane.h"
#include "program/problem.h"

/* One colour of one subframe, on its way to a sink. */
typedef struct cgh_sight {
    const cgh_eyes *eyes;
    int colour;
    const cgh_plane *plate; /* times cgh_shared_wave */
    bool disperses;         /* the plate's phases change with the wavelength */
    int threads;
    cgh_sink sink;
    /* These get the sink's context. The first is told of a look before the plate is read for it.
     * The others get the look times the number of distances, plus the distance's index. */
    cgh_call_fn *begins_look, *begins_view, *ends_view;
} cgh_sight;

/* As cgh_describe_schedule and cgh_declare_schedule. */
void cgh_describe_sight(const cgh_sight *sight, cgh_problem *problem);
bool cgh_declare_sight(const cgh_sight *sight, cgh_setting *setting);

void cgh_add_sight(cgh_program *program, const cgh_sight *sight);

#endif
