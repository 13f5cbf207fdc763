/* The decisions of weighted Gerchberg-Saxton: from the fields that the spots got, to the weights of
 * their waves in the next sum. */
#ifndef CGH_SPOT_WEIGHTS_H
#define CGH_SPOT_WEIGHTS_H

#include "base/base.h"

enum { CGH_REMEMBERED_STEPS = 5 };

/* Each array has a value for each spot. */
typedef struct cgh_spot_state {
    double *log_sizes, *turns;         /* of the weights */
    double *intensities, *found_turns; /* that they gave */
    double efficiency, spread;
    double leak; /* the most light in a spot that wants none, over the mean of the others */
} cgh_spot_state;

typedef struct cgh_spot_weights {
    int64_t count;
    double *wanted; /* intensities */
    /* The sizes that would give those if the spots did not light each other. Their root mean square
     * is 1. */
    double *plain_sizes;
    double *fill_factors; /* the share of each one's light that the pixels' width leaves */
    cgh_spot_state now, best;
    bool moves_phases;
    bool *is_steered;
    int free_iterations; /* the most that may move them */
    int iterations;      /* that have been judged */
    double tolerance;

    /* Of the earlier steps. */
    double earlier_efficiency, earlier_miss, rate;
    int slow_steps, remembered;
    double *misses, *velocities, *past_misses[CGH_REMEMBERED_STEPS + 1],
        *past_steps[CGH_REMEMBERED_STEPS + 1];
} cgh_spot_weights;

double cgh_spot_weights_bytes(int64_t count);
/* False without memory. Free the weights either way. */
bool cgh_spot_weights_allocate(cgh_spot_weights *weights, int64_t count);
void cgh_spot_weights_free(cgh_spot_weights *weights);

/* The root mean square of the sizes. */
double cgh_weight_unit(const cgh_spot_state *state, int64_t count);
void cgh_add_to_weight(cgh_spot_state *state, int64_t spot, double size, double turns);

/* Once `wanted`, the plain sizes and the present weights are set. With no free iterations, the
 * fields keep their phases. */
void cgh_spot_weights_begin(cgh_spot_weights *weights, int free_iterations, double tolerance);
/* Once the present intensities and their phases are set: keeps the best state so far, and chooses
 * the next weights. False if there is no need for them. */
bool cgh_spot_weights_step(cgh_spot_weights *weights);

#endif
