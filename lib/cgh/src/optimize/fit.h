/* Gerchberg-Saxton and gradient descent: phases whose refocused amplitudes fit the layers. */
#ifndef CGH_FIT_H
#define CGH_FIT_H

#include "fit_passes.h"

/* Adds the fit's needs to the job's problem. */
void cgh_fit_plan(cgh_fit_space *space, cgh_objects *objects);
cgh_status cgh_fit_run(cgh_fit_space *space, const cgh_modulator *modulator, int colour,
                       cgh_optimum *optimum);

#endif
