/* The ops of the binary search, and their arguments. CUDA files include this too. */
#ifndef CGH_SEARCH_OPS_H
#define CGH_SEARCH_OPS_H

#include "ops/ops.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each line is one restart: its standing, a focus for each point, and a bit for each pixel. */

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
typedef struct cgh_search_args {
    cgh_points_args points;
    const double *weights_on_host, *weights_on_gpu; /* even out the points' own amplitudes */
    cgh_carrier carrier;
    cgh_beam_args beam; /* with no tables, the light is flat */
    uint64_t seed;
    uint32_t colour, iteration;
    int64_t pixels, first_visit, end_visit;
    int32_t index_bits; /* of the last pixel */
    double alpha;
    double softness;      /* the share of the first mean by which the deviation is blurred */
    int64_t fewest_flips; /* that keep a restart going */
} cgh_search_args;

enum { CGH_WORD_BITS = 32 };

extern const hifft_op cgh_threshold_op, cgh_flip_op;

#ifdef __cplusplus
}
#endif
#endif
