/* The phases that a file's levels can show, as the kernels read them. */
#ifndef CGH_LEVELS_H
#define CGH_LEVELS_H

#include "method.h"
#include "ops/fit_ops.h"
#include "optics/modulator.h"

typedef struct cgh_levels {
    /* A pair of reals for each of `cells` equal steps of phase, a power of two: the phase of the
     * level that the encoder rounds to, and how far from it the encoder stops doing so. That
     * distance is negative where the modulator's range does not reach the phase. */
    cgh_mirror table;
    int32_t cells;
    bool has_gap;          /* some are out of reach */
    double noise;          /* the mean squared rounding of the others, in turns^2 */
    hifft_matrix *offsets; /* what a modulator's correction adds to each pixel; may be NULL */
} cgh_levels;

void cgh_levels_count(const cgh_scene *scene, cgh_problem *problem);
/* `modulator` is read only if the scene has an `slm`. */
cgh_status cgh_levels_prepare(cgh_levels *levels, cgh_job *job, const cgh_scene *scene,
                              const cgh_modulator *modulator);
/* Appends steps that add (+1) or remove (-1) the offsets in the main buffer, using the second. */
void cgh_levels_offset(const cgh_levels *levels, cgh_pass *pass, int sign);
void cgh_levels_free(cgh_levels *levels, const cgh_job *job);

#endif
