/* An image's samples as linear intensity. */
#ifndef CGH_INTENSITY_H
#define CGH_INTENSITY_H

#include "formats/raster.h"
#include "scene/scene.h"

typedef struct cgh_decoder {
    cgh_raster *raster;
    cgh_values values;
    int colours; /* wanted: 1 for luminance, or 3 */
    bool wants_opacity, black_is_opaque;
    double *table; /* the intensity of each integer sample, where there are few enough */
    int32_t table_count;
} cgh_decoder;

/* Makes the table, once the rest is set. */
cgh_status cgh_decoder_begin(cgh_decoder *decoder, cgh_error *error);
void cgh_decoder_free(cgh_decoder *decoder);

/* From the samples of `row`, a row of intensity times alpha for each colour, and then one of
 * opacity if that is wanted. Refuses floats that are not light. */
cgh_status cgh_decode_row(const cgh_decoder *decoder, int64_t row, const void *samples,
                          double *intensity, cgh_error *error);

#endif
