/* Gratings, lenses, vortices, axicons and Zernike terms, as phases. */
#ifndef CGH_PATTERNS_H
#define CGH_PATTERNS_H

#include "base/caller.h"
#include "scene/scene.h"

/* Adds a pattern's turns to those of one of the hologram's rows. */
void cgh_add_pattern_turns(const cgh_scene *scene, const cgh_pattern *pattern, double wavelength,
                           int64_t row, double *turns);

/* Warns if the scene's patterns together are too steep for the pitch. */
cgh_status cgh_check_pattern_slopes(const cgh_scene *scene, cgh_caller *caller);

typedef void cgh_turns_fn(const void *context, int64_t row, double *turns);
/* The work of a fetch for cgh_add_phases. `add_turns` gets a row of zeros. Nonzero without memory.
 */
int cgh_fetch_turns(const cgh_scene *scene, cgh_turns_fn *add_turns, const void *context,
                    cgh_span span, void *rows, int64_t stride);

#endif
