/* The passes of a fit: from the hologram to its planes, and back by the adjoint.
 *
 * Between passes, rows are spectra that start at the lowest lit bin, as in the schedules. */
#ifndef CGH_FIT_PASSES_H
#define CGH_FIT_PASSES_H

#include "job/stages.h"
#include "levels.h"
#include "targets.h"

typedef struct cgh_fit_space {
    cgh_objects *objects;
    cgh_targets targets;
    cgh_levels levels;
    cgh_part part; /* the columns that any wavelength lights */
    /* `work` has slots as tall as the hologram. The first `group` hold planes. The hologram's light
     * and the sum that returns to it have their own only if there is more than one group. */
    int group, light_slot, sum_slot;
    hifft_matrix *work, *states, *row_sums;
    cgh_carrier carrier; /* with the tilt that puts the lowest bin first */
} cgh_fit_space;

/* Over the judged pixels, where a miss is the amplitude found less `scale` times that wanted. */
typedef struct cgh_misses {
    double scale;
    double squares;  /* the sum of miss^2 */
    double products; /* the sum of miss * amplitude wanted */
} cgh_misses;

/* Adds the space's needs to the job's problem. */
void cgh_fit_space_plan(cgh_fit_space *space, cgh_objects *objects);
cgh_status cgh_fit_space_prepare(cgh_fit_space *space, const cgh_modulator *modulator, int colour);
void cgh_fit_space_free(cgh_fit_space *space);

/* Gives each pixel the phase of the sum of the layers' own light. */
cgh_status cgh_fit_start(cgh_fit_space *space);
/* Refocuses on each plane, which uses up the light that cgh_fit_move left. If it `returns`, it
 * carries the misses back for the next move. */
cgh_status cgh_fit_measure(cgh_fit_space *space, double scale, bool returns, cgh_misses *misses);
/* `step` needs only its rule and numbers. */
cgh_status cgh_fit_move(cgh_fit_space *space, cgh_phase_args step);
cgh_status cgh_fit_deliver(cgh_fit_space *space, const cgh_sink *sink);

#endif
