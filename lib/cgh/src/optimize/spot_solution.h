/* What a run of weighted Gerchberg-Saxton leaves for the next. */
#ifndef CGH_SPOT_SOLUTION_H
#define CGH_SPOT_SOLUTION_H

#include "sources/spot_waves.h"
#include "spot_weights.h"

/* A solution has these for each wavelength in turn, in the scene's order. */
typedef struct cgh_solved_spot {
    double place[3];
    double size, turns; /* of its weight, where the sizes have a root mean square of 1 */
    double plain_size, found_turns;
} cgh_solved_spot;

typedef enum cgh_spot_change { CGH_UNCHANGED, CGH_SOME_STAY, CGH_ALL_JUMP } cgh_spot_change;

/* Once the plain sizes are set: sets the present weights. */
cgh_spot_change cgh_go_on_from(const cgh_solved_spot *earlier, const cgh_spot_waves *waves,
                               int colour, cgh_spot_weights *weights);
/* From the best weights. */
void cgh_leave_spots(const cgh_spot_weights *weights, const cgh_spot_waves *waves, int colour,
                     cgh_solved_spot *found);

#endif
