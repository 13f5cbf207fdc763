/* From a pixel of an opaque picture to its amplitudes, and to whether it hides what is behind. */
#ifndef CGH_DEVELOP_PLAIN_H
#define CGH_DEVELOP_PLAIN_H

#include "ops/formulas/samples.h"

CGH_INLINE real developed(const cgh_develop_args *args, const float stored[CGH_RGB],
                          int32_t colour) {
    if (args->HERE(table_on))
        return ((const real *)args->HERE(table_on))[(int32_t)stored[colour]];
    cgh_tone light[CGH_RGB];
    for (int32_t i = 0; i < CGH_RGB; i++)
        light[i] = cgh_to_linear(args->values, (cgh_tone)((real)stored[i] / narrowed(args->white)));
    const bool mixes = args->image.colours > args->colours;
    return narrowed(args->gain) * root((real)(mixes ? cgh_luminance(light) : light[colour]));
}

CGH_INLINE void develop_plain(const cgh_develop_args *args, site at, void *samples) {
    const cgh_image_samples *image = &args->image;
    real *own = (real *)args->HERE(sheets_on) + (int64_t)at.row * image->width + at.column;
    for (int32_t i = 0; at.row >= image->height && i < args->colours + args->occludes; i++)
        own[i * args->sheet_reals] = 0;
    if (at.row >= image->height || at.column >= image->width)
        return;
    float stored[CGH_RGB];
    bool is_bright = false, is_light = true;
    for (int32_t i = 0; i < CGH_RGB; i++) {
        stored[i] = stored_at(image, at.row, at.column, i % image->colours);
        is_bright |= stored[i] > 0;
        is_light &= stored[i] >= 0 && stored[i] <= args->largest;
    }
    for (int32_t i = 0; i < CGH_RGB; i++)
        if (i < args->colours)
            own[i * args->sheet_reals] = developed(args, stored, i);
    const bool hides = args->occludes && (args->black_is_opaque || is_bright);
    if (args->occludes)
        own[args->colours * args->sheet_reals] = hides;
    if (hides || (is_bright && narrowed(args->gain) > 0))
        ((uint8_t *)samples)[CGH_IS_LIT] = 1;
    if (!is_light)
        ((uint8_t *)samples)[CGH_IS_NOT_LIGHT] = 1;
}

#endif
