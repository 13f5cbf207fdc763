/* Conversions between stored values and linear light. CUDA includes this too. */
#ifndef CGH_COLOUR_H
#define CGH_COLOUR_H

#include <math.h>

#ifdef __CUDACC__
#define CGH_CONVERSION static __device__ inline
#else
#define CGH_CONVERSION static inline
#endif
#if defined(__CUDACC__) && !defined(CGH_DOUBLE)
typedef float cgh_tone;
#else
typedef double cgh_tone;
#endif

enum { CGH_RGB = 3 };

typedef enum cgh_values { CGH_SRGB, CGH_INTENSITY, CGH_AMPLITUDE, CGH_BY_IMAGE } cgh_values;

CGH_CONVERSION cgh_tone cgh_srgb_to_linear(cgh_tone value) {
    return value <= (cgh_tone)0.04045
               ? value / (cgh_tone)12.92
               : pow((value + (cgh_tone)0.055) / (cgh_tone)1.055, (cgh_tone)2.4);
}

CGH_CONVERSION cgh_tone cgh_to_linear(cgh_values values, cgh_tone value) {
    return values == CGH_SRGB        ? cgh_srgb_to_linear(value)
           : values == CGH_AMPLITUDE ? value * value
                                     : value;
}

CGH_CONVERSION cgh_tone cgh_luminance(const cgh_tone linear[3]) {
    return (cgh_tone)0.2126 * linear[0] + (cgh_tone)0.7152 * linear[1] +
           (cgh_tone)0.0722 * linear[2];
}

static inline double cgh_linear_to_srgb(double light) {
    return light <= 0.04045 / 12.92 ? light * 12.92 : 1.055 * pow(light, 1 / 2.4) - 0.055;
}

#endif
