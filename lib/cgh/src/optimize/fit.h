/* Gerchberg-Saxton and gradient descent: phases whose refocused light fits the layers. fit_passes.c
 * writes the program, and fit.c decides between its passes. */
#ifndef CGH_FIT_H
#define CGH_FIT_H

#include "levels.h"
#include "loss.h"
#include "propagate/propagator.h"

typedef struct cgh_fit {
    cgh_solver *solver;
    void *loss;
    cgh_levels levels;
    int64_t lowest_bin, columns; /* of the spectrum, that any wavelength lights */
    int group;                   /* planes that share a crossing */
    bool has_groups;

    /* Of the wavelength that is being fitted. */
    cgh_phase_args move;
    cgh_quality quality;
    double rate, started;
    int locking; /* the number of last iterations that lock phases on levels, once it is known */
    json_t *history;
} cgh_fit;

/* The phase op's arguments for a rule, but for its numbers. */
cgh_phase_args cgh_phase_args_of(const cgh_fit *fit, int colour, cgh_phase_rule rule);

/* The program's calls, in order. The index is the wavelength's. */
cgh_call_fn cgh_fit_prepare, cgh_fit_find_scale, cgh_fit_choose_move, cgh_fit_finish;
cgh_lap_fn cgh_fit_goes_on;

#endif
