/* Reads an image's samples where they lie. */
#ifndef CGH_FORMULAS_SAMPLES_H
#define CGH_FORMULAS_SAMPLES_H

#include "ops/formulas/shapes.h"
#include "ops/image_ops.h"

CGH_INLINE float stored_at(const cgh_image_samples *image, int32_t row, int32_t column,
                           int32_t channel) {
    const void *place = image->HERE(on) + row * image->row_step + column * image->column_step +
                        channel * image->channel_step;
    return image->sample == CGH_UINT8    ? (float)*(const uint8_t *)place
           : image->sample == CGH_UINT16 ? (float)*(const uint16_t *)place
                                         : *(const float *)place;
}

CGH_INLINE bool is_depth(const cgh_depth_args *args, float stored) {
    return (stored > -INFINITY) & (stored < INFINITY) & (stored != args->invalid);
}

#endif
