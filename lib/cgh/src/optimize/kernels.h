/* The steps that only optimisers run, and their arguments. CUDA files include this too. */
#ifndef CGH_KERNELS_H
#define CGH_KERNELS_H

#include "optics/steps.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Fitting pictures ----
 *
 * A target is a pair of reals: the amplitude wanted, and the rank of the plane that wants it.
 * Ranks count from 1 at the largest distance. 0 leaves the pixel free, and a negative rank leaves
 * it free only if it is black.
 *
 * A pixel's state is a pair too: its phase and its velocity, in turns. */

/* Works on one layer's targets in the main buffer. If `other` is a plane of that layer it claims
 * its pixels, and otherwise it hides them or shares them. */
typedef struct cgh_target_step {
    cgh_source_step own, other;
    int32_t other_rank;
} cgh_target_step;

/* Replaces the field in the main buffer by what it lacks of `scale` times the targets in the second
 * buffer. A line there then begins with the sums of miss^2 and of miss * amplitude wanted. */
typedef struct cgh_miss_step {
    int32_t first, count; /* the columns that have targets */
    int32_t rank;
    double scale;
} cgh_miss_step;

typedef enum cgh_phase_rule {
    CGH_TAKE_PHASE, /* of the field */
    CGH_PROJECT,    /* add the field to the pixel's light, and keep the phase of the sum */
    CGH_DESCEND,    /* down the gradient, of which the field is the adjoint's part */
    CGH_KEEP_PHASE
} cgh_phase_rule;

/* Moves the states in the second buffer by the field in the main one, and replaces that field by
 * the pixels' light without the carrier. A phase locks on its level once it is within a fraction
 * of the way to the next; a negative fraction locks none. */
typedef struct cgh_phase_step {
    cgh_carrier carrier;
    cgh_phase_rule rule;
    int32_t width, cells;
    const void *levels_on_host, *levels_on_gpu; /* see levels.h */
    double step, momentum;
    double locked_within, locks_within; /* before and after the move */
    bool rounds;                        /* some phases lock, or are out of the modulator's reach */
} cgh_phase_step;

/* Turns the main buffer by `sign` times the phases in the second. */
typedef struct cgh_turn_step {
    int32_t width, sign;
} cgh_turn_step;

/* ---- Binary search ----
 *
 * Each line is one restart: its standing, a focus for each point, and a bit for each pixel. */

typedef struct cgh_standing {
    double mean, deviation; /* of the amplitudes at the points */
    double first_mean;      /* before any flip */
    int64_t flips;          /* in this iteration */
    int64_t clear_pixels;
    int64_t is_settled;
} cgh_standing;

typedef struct cgh_focus {
    double re, im; /* the field from the clear pixels, weighted */
    double turns;  /* the phase that the point starts with */
} cgh_focus;

/* Visits some of the pixels of the restarts in the main buffer, and copies their standings to the
 * second. Iteration 0 thresholds the pixels in order, from a whole word. Later ones flip them. */
typedef struct cgh_search_step {
    cgh_points_step points;
    const double *weights_on_host, *weights_on_gpu; /* even out the points' own amplitudes */
    cgh_carrier carrier;
    uint64_t seed;
    uint32_t colour, iteration;
    int64_t pixels, first_visit, end_visit;
    int32_t index_bits; /* of the last pixel */
    double alpha;
    double softness;      /* the share of the first mean by which the deviation is blurred */
    int64_t fewest_flips; /* that keep a restart going */
} cgh_search_step;

typedef enum cgh_kernel {
    CGH_KERNEL_TARGET,
    CGH_KERNEL_MISS,
    CGH_KERNEL_PHASE,
    CGH_KERNEL_TURN,
    CGH_KERNEL_THRESHOLD,
    CGH_KERNEL_FLIP,
    CGH_KERNEL_COUNT
} cgh_kernel;

/* kernels_cpu.c and kernels_gpu.cu make a table for each precision and instruction set. */
#define CGH_DECLARE_KERNELS(suffix)                                  \
    extern hifft_step_fn *const cgh_steps_single_kernels_##suffix[]; \
    extern hifft_step_fn *const cgh_steps_double_kernels_##suffix[]
CGH_DECLARE_KERNELS(portable);
CGH_DECLARE_KERNELS(avx2);
CGH_DECLARE_KERNELS(avx512);
CGH_DECLARE_KERNELS(gpu);
#define JOINED_KERNEL_TABLE(suffix) STEP_TABLE(kernels_##suffix)
#define KERNEL_TABLE(suffix) JOINED_KERNEL_TABLE(suffix)

#ifdef __cplusplus
}
#endif
#endif
