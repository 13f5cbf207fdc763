/* An image's samples as linear intensity. */
#ifndef CGH_INTENSITY_H
#define CGH_INTENSITY_H

#include "formats/raster.h"
#include "scene/scene.h"

/* With the largest gain, a field of such values still fits single precision. */
#define CGH_LARGEST_SAMPLE 1e12

typedef struct cgh_decoder {
    cgh_raster *raster;
    cgh_values values;
    int colours; /* wanted: 1 for luminance, or 3 */
    bool wants_opacity, black_is_opaque;
    bool nan_is_clear, ignores_alpha;
    const float *gains; /* as a scene has them, or NULL */
    double *table;      /* the intensity of each integer sample, where there are few enough */
    int32_t table_count;
} cgh_decoder;

/* What the samples mean, unless the scene has said. */
static inline cgh_values cgh_usual_values(const cgh_raster *raster) {
    return cgh_sample_is_complex(raster->sample) ? CGH_AMPLITUDE
           : cgh_raster_is_whole(raster)         ? CGH_SRGB
                                                 : CGH_INTENSITY;
}

/* Makes the table, once the rest is set. */
cgh_status cgh_decoder_begin(cgh_decoder *decoder, cgh_error *error);
void cgh_decoder_free(cgh_decoder *decoder);

/* From the samples of `row`, a row of intensity times alpha for each colour, and then one of
 * opacity if that is wanted. Refuses floats that are not light. */
cgh_status cgh_decode_row(const cgh_decoder *decoder, int64_t row, const void *samples,
                          double *intensity, cgh_error *error);

#endif
