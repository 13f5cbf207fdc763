/* The levels of a hologram that another program wrote, and that has no recipe. */
#ifndef CGH_FOREIGN_H
#define CGH_FOREIGN_H

#include "hologram.h"

/* Whether its samples may be other than the levels or radians that the decoding op takes. */
bool cgh_needs_converting(const cgh_opened *hologram);
/* From the loaded samples, finds how far apart its levels are stored, and warns of any doubt. */
cgh_status cgh_find_level_step(cgh_opened *hologram, double *step, cgh_caller *caller);

#endif
