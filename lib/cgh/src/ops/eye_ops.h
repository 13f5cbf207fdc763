/* The ops of an eye's view, and their arguments. CUDA files include this too. */
#ifndef CGH_EYE_OPS_H
#define CGH_EYE_OPS_H

#include "ops/ops.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { CGH_EYE_WAVES = 3, CGH_MOST_NODES = 24 };

/* Multiplies the main buffer by a tilt and by spherical waves. For the waves, the columns from
 * `first_wrapped` lie before column 0. */
typedef struct cgh_converge_args {
    cgh_tilt tilt;
    cgh_carrier waves[CGH_EYE_WAVES];
    int32_t first_wrapped;
} cgh_converge_args;

/* Multiplies columns of a spectrum by what an eye does to the light from one place on the plate.
 * Line i and value j are the light at u = per_bin * ((i, j) - centre) in the pupil, as seen along
 * the axis and in radii. The rim is where q = u^2 + (slope . u)^2 is 1. */
typedef struct cgh_pupil_args {
    int32_t centre[2];
    float per_bin[2], slope[2];
    float sharpness;                /* the rim fades over 1 / this in q */
    float defocus, coma, spherical; /* turns at the rim, and the shares of that from u^3 and u^4 */
    float turns_a_bin[2];           /* which move the view */
    float cycles[2][3]; /* of the plate's fringes in a pixel: at u = 0, and for each radius in u */
    float gain;
} cgh_pupil_args;

/* Multiplies some values of the main buffer by a polynomial in their index, and puts or adds them
 * into the second. The main buffer gets that result too. The polynomial is the product of
 * slope * index + offset, with the index counted from `first`. */
typedef struct cgh_weigh_args {
    float slope[CGH_MOST_NODES], offset[CGH_MOST_NODES];
    int32_t first, count;
    bool add;
} cgh_weigh_args;

extern const hifft_op cgh_converge_op, cgh_pupil_op, cgh_weigh_op;

#ifdef __cplusplus
}
#endif
#endif
