/* The ops that make a layer's tables from an image's samples, and their arguments. A line is a row
 * of the image. CUDA files include this too. */
#ifndef CGH_IMAGE_OPS_H
#define CGH_IMAGE_OPS_H

#include "base/colour.h"
#include "ops/ops.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { CGH_MOST_EXTREMES = 8 };

/* Samples of 8 or 16 bits, or floats of 32. The steps are in bytes. */
typedef struct cgh_image_samples {
    const char *on_host, *on_gpu;
    int64_t row_step, column_step, channel_step;
    int32_t width, height, colours;
    cgh_sample sample;
} cgh_image_samples;

/* The bytes that cgh_develop_op sets to 1 in the second buffer, if the row is so. */
enum { CGH_IS_LIT, CGH_IS_NOT_LIGHT, CGH_ROW_FLAGS };

/* Fills a sheet of amplitudes for each of `colours` and then, if the scene occludes, one of
 * opacities. The spare zeros after a sheet take two more lines, and two more values in each. */
typedef struct cgh_develop_args {
    cgh_image_samples image;
    void *sheets_on_host, *sheets_on_gpu;
    const void *table_on_host, *table_on_gpu; /* unless NULL, the amplitude of each integer */
    int64_t sheet_reals;
    int32_t colours;
    cgh_values values;
    double white, gain;
    float largest;
    bool occludes, black_is_opaque;
} cgh_develop_args;

/* cgh_extremes_op gives the second buffer floats: the row's least different depths, rising, and
 * then its greatest, falling. Each list has CGH_MOST_EXTREMES, and a short one ends in infinities.
 * cgh_quantise_op fills a map of planes, and sets the second buffer's byte to 1 for each plane that
 * it meets. A depth lies behind plane i if `sign` times it is at least bound i. */
typedef struct cgh_depth_args {
    cgh_image_samples image;
    void *map_on_host, *map_on_gpu;
    const float *bounds_on_host, *bounds_on_gpu;
    int32_t planes;
    float sign, invalid; /* infinite if every finite depth is valid */
} cgh_depth_args;

extern const hifft_op cgh_develop_op, cgh_extremes_op, cgh_quantise_op;

#ifdef __cplusplus
}
#endif
#endif
