/* How much light the targets want, in all and in their brightest patch. */
#ifndef CGH_DEMAND_H
#define CGH_DEMAND_H

#include "targets.h"

typedef struct cgh_demand {
    const cgh_targets *targets;
    cgh_aim *aim;
    double *cells; /* the intensity wanted in each cell of a coarse grid over the picture */
    int64_t side, across, down;
} cgh_demand;

int64_t cgh_most_demand_cells(const cgh_targets *targets);
/* Appends what fills in the aim's `energy` and `densest`. The first three members are set. */
void cgh_add_demand(cgh_program *program, cgh_demand *demand, int colour);

#endif
