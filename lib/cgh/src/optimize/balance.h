/* How bright a fit makes its picture, and how much each focus counts. A free scale would drift, so
 * the fit aims at a fixed one. Both are set against the direct hologram, which the fit must beat.
 */
#ifndef CGH_BALANCE_H
#define CGH_BALANCE_H

#include "loss.h"

/* Each scale is the amplitude found for each unit wanted. */
typedef struct cgh_balance {
    const cgh_scene *scene;
    int focus_count;
    double scale;
    double plain_scale; /* at which the direct field just fits into the pixels' range */
    /* By focus: the direct hologram's loss, the fit's latest, and the weight in any unit. */
    double plain_losses[CGH_MOST_FOCUSES], losses[CGH_MOST_FOCUSES], weights[CGH_MOST_FOCUSES];
} cgh_balance;

/* The amplitude, over that of the light, that the encoding can give without distortion. */
double cgh_linear_range(cgh_encoding encoding);

/* `greatest` is the direct field's greatest amplitude. The focuses count alike. */
cgh_balance cgh_first_balance(const cgh_scene *scene, const cgh_aim *aim, double greatest);
/* Takes the losses as the direct hologram's. */
void cgh_weigh_focuses(cgh_balance *balance);
/* After each iteration that looks through the iris itself, with the scale that it found. `done`
 * counts all iterations. */
void cgh_review_balance(cgh_balance *balance, double found_scale, int done);

#endif
