/* The phases that a file's levels can show, as a fit's ops read them. */
#ifndef CGH_LEVELS_H
#define CGH_LEVELS_H

#include "method.h"
#include "ops/fit_ops.h"
#include "program/mirror.h"

enum { CGH_LEVELS_MATRIX = CGH_FIRST_OWN_MATRIX };

typedef struct cgh_levels {
    /* A turn is cut into `cells` equal cells, a power of two. Each has a pair of reals: the phase
     * of the level that the encoder rounds it to, and how far from that phase the encoder stops
     * doing so. That distance is negative where the modulator's range does not reach the cell. */
    cgh_mirror table;
    int32_t cells;
    bool has_gap; /* some cells are out of reach */
    double noise; /* the mean squared rounding of the others, in turns^2 */
} cgh_levels;

void cgh_levels_count(const cgh_scene *scene, cgh_needs *needs);
/* `modulator` is read only if the scene has an `slm`. */
cgh_status cgh_levels_prepare(cgh_levels *levels, const cgh_scene *scene,
                              const cgh_modulator *modulator, const cgh_runtime *runtime);

/* A modulator's correction offsets each pixel's levels. Without one, these do nothing. The first
 * two declare and fill a matrix of the offsets. The last appends actions that add (+1) or remove
 * (-1) them in the main buffer, and uses the second buffer. */
void cgh_levels_declare(const cgh_scene *scene, cgh_setting *setting);
void cgh_add_offset_table(cgh_program *program, const cgh_modulator *modulator);
void cgh_add_offsets(cgh_program *program, int sign);

#endif
