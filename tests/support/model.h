/* docs/conventions.md as plain sums in double precision. It shares no code with the library. */
#ifndef TEST_MODEL_H
#define TEST_MODEL_H

#include "files.h"

typedef struct model {
    int64_t size[2], grid[2];
    double pitch[2], wavelength, angle[2], bandwidth[2];
    bool band_limit, one_sideband;
    double iris; /* 0 for none */
} model;

/* `colour` is the wavelength's index, plus 3 for each subframe. The second is for 0. */
double model_drawn_turns(uint64_t seed, uint32_t layer, uint32_t colour, int64_t row,
                         int64_t column);
double model_random_turns(uint64_t seed, uint32_t layer, int64_t row, int64_t column);

/* The hologram's field, from each layer's field on the hologram's pixels. */
array model_hologram(const model *optics, const array *layers, const double *distances, int count);

/* The same with silhouettes, for layers in order of distance, largest first. Each passes its
 * transmission's share of the amplitude behind it. */
array model_silhouette(const model *optics, const array *layers, const array *transmissions,
                       const double *distances, int count);

/* The intensity that a camera sees of a hologram's light, which has no carrier, at half the pitch.
 */
array model_camera(const model *optics, array light, double distance);

#endif
