/* The ops that fit pictures, and their arguments. CUDA files include this too. */
#ifndef CGH_FIT_OPS_H
#define CGH_FIT_OPS_H

#include "ops/ops.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A rectangle of samples. */
typedef struct cgh_box {
    int32_t left, top, width, height;
} cgh_box;

/* ---- Making what a camera would see ----
 *
 * cgh_paint_op takes a plane's cgh_layer_args, and lays it over the main buffer, whose pairs of
 * reals are intensity and opacity. With a map of planes it also sets the second buffer to 1 where
 * the pixel's plane is this one or a farther one: the surface that could show here. Once both are
 * blurred, cgh_normalise_op divides the first by the second. cgh_overlay_op takes a cgh_box. Inside
 * it, that lays the main buffer over the amplitudes in the second. */

/* Multiplies columns of a spectrum, in the main buffer, by that of a disc. Line i is bin i in x. */
typedef struct cgh_blur_args {
    int32_t width;   /* of the spectrum */
    float radius[2]; /* the radians that the disc's radius spans at bin 1 */
    float fading[2]; /* one over the bin by which the result fades out */
    float scale;
} cgh_blur_args;

/* ---- Comparing ----
 *
 * The second buffer holds pairs of reals: the amplitude wanted, and the intensity found. A miss is
 * the amplitude found less `scale` times that wanted, or nothing where that is CGH_FREE. */

/* Puts or adds the main buffer's intensity, times `weight`, into that found. */
typedef struct cgh_expose_args {
    float weight;
    bool add;
} cgh_expose_args;

/* cgh_pull_op replaces the field in the main buffer by its share of what would cancel the miss,
 * times `gain`. Round the picture, darkness is wanted. After cgh_tally_op a line of the second
 * buffer begins with its sums, over what is judged, of miss^2 and of miss * amplitude wanted. */
typedef struct cgh_miss_args {
    cgh_box picture, judged;
    int32_t width; /* beyond this the light is free */
    float scale;
    float gain, rim_gain,
        margin_gain; /* where it is judged, in the rest of the picture, and round it */
} cgh_miss_args;

/* ---- Moving the pixels ----
 *
 * A pixel's state is a pair too: its value and its velocity. The value is a phase in turns or, on
 * its way to being a bit, a number from -1 to 1. */

typedef enum cgh_first_guess {
    CGH_GUESS_DOUBLE_PHASE,
    CGH_GUESS_PHASE,
    CGH_GUESS_REAL
} cgh_first_guess;

/* Replaces the direct field in the main buffer, times `gain`, by a guess at a subframe's light. */
typedef struct cgh_guess_args {
    cgh_first_guess kind;
    uint64_t seed;
    int32_t width, subframe, colour;
    float gain, turns;
    float noise; /* sets subframes apart, which would otherwise move alike */
} cgh_guess_args;

typedef enum cgh_phase_rule {
    CGH_TAKE_PHASE, /* of the field */
    CGH_PROJECT,    /* add the field to the pixel's light, and keep the phase of the sum */
    CGH_DESCEND,    /* down the gradient, of which the field is the adjoint's part */
    CGH_KEEP_PHASE
} cgh_phase_rule;

/* Moves the states in the second buffer by the field in the main one, and replaces that field by
 * the pixels' light without the carrier. A phase locks on its level once it is within a fraction
 * of the way to the next; a negative fraction locks none. cgh_bit_op does the same for bits, and
 * needs no table. */
typedef struct cgh_phase_args {
    cgh_carrier carrier;
    cgh_phase_rule rule;
    int32_t width, cells;
    /* Two reals for each of `cells` equal ranges of phase, a power of two: the phase of the nearest
     * level, and how far that level reaches. The reach is negative if no level shows the phase. */
    const void *levels_on_host, *levels_on_gpu;
    double rate, momentum;
    double locked_within, locks_within; /* before and after the move */
    float bias;  /* a bit's light is this, plus its value times the rest of 1 */
    bool rounds; /* some phases lock, or are out of the modulator's reach */
} cgh_phase_args;

/* The main buffer has earlier states, and the second fresh ones. Those become a mixture at rest, in
 * which they have this share. */
typedef struct cgh_blend_args {
    int32_t width;
    float share;
    bool is_real;
} cgh_blend_args;

/* Rotates the main buffer by `sign` times the phases in the second. */
typedef struct cgh_rotate_args {
    int32_t width, sign;
} cgh_rotate_args;

extern const hifft_op cgh_paint_op, cgh_blur_op, cgh_normalise_op, cgh_overlay_op, cgh_expose_op,
    cgh_pull_op, cgh_tally_op, cgh_guess_op, cgh_blend_op, cgh_phase_op, cgh_bit_op, cgh_rotate_op;

#ifdef __cplusplus
}
#endif
#endif
