/* The ops that fit pictures, and their arguments. CUDA files include this too. */
#ifndef CGH_FIT_OPS_H
#define CGH_FIT_OPS_H

#include "ops/ops.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A target is a pair of reals: the amplitude wanted, and the rank of the plane that wants it.
 * Ranks count from 1 at the largest distance. 0 leaves the pixel free, and a negative rank leaves
 * it free only if it is black.
 *
 * A pixel's state is a pair too: its phase and its velocity, in turns. */

/* Works on one layer's targets in the main buffer. If `other` is a plane of that layer it claims
 * its pixels, and otherwise it hides them or shares them. */
typedef struct cgh_target_args {
    cgh_layer_args own, other;
    int32_t other_rank;
} cgh_target_args;

/* Replaces the field in the main buffer by what it lacks of `scale` times the targets in the second
 * buffer. A line there then begins with the sums of miss^2 and of miss * amplitude wanted. */
typedef struct cgh_miss_args {
    int32_t first, count; /* the columns that have targets */
    int32_t rank;
    double scale;
} cgh_miss_args;

typedef enum cgh_phase_rule {
    CGH_TAKE_PHASE, /* of the field */
    CGH_PROJECT,    /* add the field to the pixel's light, and keep the phase of the sum */
    CGH_DESCEND,    /* down the gradient, of which the field is the adjoint's part */
    CGH_KEEP_PHASE
} cgh_phase_rule;

/* Moves the states in the second buffer by the field in the main one, and replaces that field by
 * the pixels' light without the carrier. A phase locks on its level once it is within a fraction
 * of the way to the next; a negative fraction locks none. */
typedef struct cgh_phase_args {
    cgh_carrier carrier;
    cgh_phase_rule rule;
    int32_t width, cells;
    /* Two reals for each of `cells` equal ranges of phase, a power of two: the phase of the nearest
     * level, and how far that level reaches. The reach is negative if no level shows the phase. */
    const void *levels_on_host, *levels_on_gpu;
    double rate, momentum;
    double locked_within, locks_within; /* before and after the move */
    bool rounds;                        /* some phases lock, or are out of the modulator's reach */
} cgh_phase_args;

/* Rotates the main buffer by `sign` times the phases in the second. */
typedef struct cgh_rotate_args {
    int32_t width, sign;
} cgh_rotate_args;

extern const hifft_op cgh_target_op, cgh_miss_op, cgh_phase_op, cgh_rotate_op;

#ifdef __cplusplus
}
#endif
#endif
