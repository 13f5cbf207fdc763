/* An image's samples as linear intensity. */
#ifndef CGH_INTENSITY_H
#define CGH_INTENSITY_H

#include "files/raster.h"
#include "scene/scene.h"

typedef struct cgh_decoder {
    const cgh_raster *raster;
    cgh_values values;
    double *table; /* the intensity of each integer sample, where there are few enough */
} cgh_decoder;

cgh_status cgh_decoder_init(cgh_decoder *decoder, const cgh_raster *raster, cgh_values values,
                            cgh_error *error);
void cgh_decoder_free(cgh_decoder *decoder);

/* Luminance times alpha, for each pixel of a row. Refuses floats that are not light. */
cgh_status cgh_decode_row(const cgh_decoder *decoder, int64_t row, double *intensity,
                          cgh_error *error);

#endif
