/* Spots in the far field as a source. Their waves are summed on the hologram itself. */
#ifndef CGH_SPOT_SOURCE_H
#define CGH_SPOT_SOURCE_H

#include "source.h"
#include "spot_tables.h"

typedef struct cgh_spot_set {
    cgh_points spots;
    cgh_spot_waves waves;
} cgh_spot_set;

extern const cgh_source_kind cgh_spot_source;

/* In turns. `spot` is the scene's index, and `colour` is as in a request for rows. */
double cgh_random_spot_phase(const cgh_scene *scene, int64_t spot, int colour);

#endif
