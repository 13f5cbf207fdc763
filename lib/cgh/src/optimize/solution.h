/* What one run of an optimiser leaves for the next to go on from. */
#ifndef CGH_SOLUTION_H
#define CGH_SOLUTION_H

#include "scene/scene.h"

/* A solution suits a scene that has the same form. It has no gaps, so that memcmp can tell. */
typedef struct cgh_solution_form {
    int64_t size[2], bytes;
    double pitch[2], wavelength[CGH_RGB], angle[2];
    int32_t subframes, precision, has_spots, is_far, is_real, has_iris;
} cgh_solution_form;

/* What the caller has done since the earlier run. */
typedef enum cgh_sequel { CGH_SAME_AGAIN, CGH_MEASURED, CGH_UPDATED } cgh_sequel;

typedef struct cgh_solution {
    cgh_solution_form form;
    void *values; /* the method's own */
} cgh_solution;

/* `bytes` are those of the method's values. */
cgh_solution_form cgh_form_of(const cgh_scene *scene, int64_t bytes);
bool cgh_solution_suits(const cgh_solution *solution, const cgh_solution_form *form);

#endif
