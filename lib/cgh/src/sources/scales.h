/* What an image's stored numbers mean, where its type alone does not say. A `doubt` is for the user
 * to hear, and stays empty for an ordinary file. */
#ifndef CGH_SCALES_H
#define CGH_SCALES_H

#include "formats/raster.h"
#include "scene/scene.h"

/* Sets the raster's white. `given` is the scene's, or 0. */
cgh_status cgh_settle_white(cgh_raster *raster, double given, cgh_error *doubt, cgh_error *error);

/* The stored value that is most likely one turn. `usual` is for whole numbers of no known range. */
double cgh_likely_turn(const cgh_raster *raster, cgh_sample_range range, double usual,
                       cgh_error *doubt);
/* The same by the scene, by a recipe of ours in the file, or else by its values. */
cgh_status cgh_settle_turn(const cgh_phase_image *image, cgh_raster *raster, double usual,
                           double *turn, cgh_error *doubt, cgh_error *error);

#endif
