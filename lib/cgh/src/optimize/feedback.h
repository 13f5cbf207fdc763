/* From what a camera measured to gains for the scene's intensities, which make up for the bench. */
#ifndef CGH_FEEDBACK_H
#define CGH_FEEDBACK_H

#include "sources/sources.h"

/* Gains of 1 for a surveyed scene. Their size is that of its one image, or its spots by 1; or zeros
 * if one measurement cannot stand for it. */
cgh_gains cgh_gains_for(const cgh_sources *sources);

/* `used` has that size, and any gains that the measured hologram was made with. The caller frees
 * the `lasting` of `next`, whatever the status. */
cgh_status cgh_next_gains(const cgh_scene *scene, const cgh_gains *used, const cgh_array *measured,
                          double strength, cgh_gains *next, cgh_error *error);
/* Warns of a spot whose gain has met its bound. */
void cgh_advise_on_gains(const cgh_gains *used, const cgh_gains *next, const cgh_scene *scene,
                         cgh_caller *caller);

#endif
