/* docs/conventions.md as plain sums in double precision. It shares no code with the library. */
#ifndef TEST_MODEL_H
#define TEST_MODEL_H

#include "files.h"

typedef struct model {
    int64_t size[2], grid[2];
    double pitch[2], wavelength, angle[2], bandwidth[2];
    bool band_limit, one_sideband;
} model;

double model_random_turns(uint64_t seed, uint32_t layer, int64_t row, int64_t column);

/* The hologram's field, from each layer's field on the hologram's pixels. */
array model_hologram(const model *optics, const array *layers, const double *distances, int count);

/* The same with silhouettes, for layers in order of distance, largest first. */
array model_silhouette(const model *optics, const array *layers, const array *opacities,
                       const double *distances, int count);

#endif
