#include "intensity.h"

#include <inttypes.h>
#include <stdlib.h>

#include "light.h"

static double full_alpha(const cgh_raster *raster) {
    return cgh_sample_is_integer(raster->sample) ? ldexp(1, raster->bits) - 1
           : raster->has_no_white                ? raster->white
                                                 : 1;
}

/* A complex number gives its size. */
static double value_at(cgh_sample sample, const void *samples, int64_t index) {
    return cgh_sample_is_complex(sample) ? hypot(cgh_sample_at(sample, samples, 2 * index),
                                                 cgh_sample_at(sample, samples, 2 * index + 1))
                                         : cgh_sample_at(sample, samples, index);
}

cgh_status cgh_decoder_begin(cgh_decoder *decoder, cgh_error *error) {
    const cgh_raster *raster = decoder->raster;
    if (raster->sample > CGH_UINT16 || raster->premultiplied)
        return CGH_OK;
    const size_t count = (size_t)1 << 8 * cgh_sample_bytes(raster->sample);
    decoder->table_count = (int32_t)count;
    decoder->table = malloc(count * sizeof(double));
    if (!decoder->table)
        return cgh_out_of_memory(error);
    for (size_t sample = 0; sample < count; sample++)
        decoder->table[sample] = cgh_to_linear(decoder->values, (double)sample / raster->white);
    return CGH_OK;
}

void cgh_decoder_free(cgh_decoder *decoder) {
    free(decoder->table);
}

static cgh_status check_floats(const cgh_decoder *decoder, int64_t row, const void *samples,
                               cgh_error *error) {
    const cgh_raster *raster = decoder->raster;
    const int64_t channels = cgh_raster_channels(raster), count = raster->width * channels;
    for (int64_t i = 0; i < count; i++) {
        const double value = value_at(raster->sample, samples, i);
        if (!(value >= 0 && value <= CGH_LARGEST_SAMPLE * raster->white) &&
            !(decoder->nan_is_clear && isnan(value)))
            return cgh_fail(error, CGH_INVALID,
                            "found %g at row %" PRId64 ", column %" PRId64
                            "; expected a number from 0 to %g",
                            value, row, i / channels, CGH_LARGEST_SAMPLE * raster->white);
    }
    return CGH_OK;
}

/* Most pictures are opaque bytes, and a constant `is_usual` gives those a loop of their own. */
__attribute__((always_inline)) static inline void decode_pixels(const cgh_decoder *decoder,
                                                                bool is_usual, int colours,
                                                                const void *samples,
                                                                double *restrict intensity) {
    const cgh_raster *raster = decoder->raster;
    const cgh_sample sample = is_usual ? CGH_UINT8 : raster->sample;
    const bool has_alpha = !is_usual && raster->has_alpha;
    const double full = full_alpha(raster);
    const int channels = is_usual ? colours : cgh_raster_channels(raster);
    for (int64_t column = 0; column < raster->width; column++) {
        const int64_t first = column * channels;
        const double alpha = has_alpha ? cgh_sample_at(sample, samples, first + colours) / full : 1;
        const double white =
            raster->premultiplied && alpha > 0 ? raster->white * alpha : raster->white;
        double light[3];
        for (int colour = 0; colour < colours; colour++) {
            const double value = value_at(sample, samples, first + colour);
            light[colour] = is_usual || decoder->table
                                ? decoder->table[(int32_t)value]
                                : cgh_to_linear(decoder->values, value / white);
        }
        const double luminance = colours == 3 ? cgh_luminance(light) : light[0];
        const bool is_void = !is_usual && isnan(luminance + alpha);
        for (int colour = 0; colour < decoder->colours; colour++)
            intensity[colour * raster->width + column] =
                is_void ? 0
                        : (decoder->ignores_alpha ? 1 : alpha) *
                              (decoder->colours == 3 && colours == 3 ? light[colour] : luminance);
        if (decoder->wants_opacity)
            intensity[decoder->colours * raster->width + column] =
                is_void     ? 0
                : has_alpha ? cgh_clamp(alpha, 0, 1)
                            : decoder->black_is_opaque || luminance > 0;
    }
}

cgh_status cgh_decode_row(const cgh_decoder *decoder, int64_t row, const void *samples,
                          double *intensity, cgh_error *error) {
    const cgh_raster *raster = decoder->raster;
    if (!cgh_sample_is_integer(raster->sample))
        CGH_TRY(check_floats(decoder, row, samples, error));
    const int colours = raster->colours == 3 ? 3 : 1;
    if (raster->sample != CGH_UINT8 || !decoder->table || cgh_raster_channels(raster) != colours)
        decode_pixels(decoder, false, colours, samples, intensity);
    else if (colours == 3)
        decode_pixels(decoder, true, 3, samples, intensity);
    else
        decode_pixels(decoder, true, 1, samples, intensity);
    for (int colour = 0; decoder->gains && colour < decoder->colours; colour++)
        for (int64_t column = 0; column < raster->width; column++)
            intensity[colour * raster->width + column] *=
                (double)decoder->gains[(colour * raster->height + row) * raster->width + column];
    return CGH_OK;
}
