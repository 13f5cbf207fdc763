/* Conversions between stored values and linear light. */
#ifndef CGH_COLOUR_H
#define CGH_COLOUR_H

#include <math.h>

enum { CGH_RGB = 3 };

static inline double cgh_srgb_to_linear(double value) {
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static inline double cgh_linear_to_srgb(double light) {
    return light <= 0.04045 / 12.92 ? light * 12.92 : 1.055 * pow(light, 1 / 2.4) - 0.055;
}

static inline double cgh_luminance(const double linear[3]) {
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2];
}

#endif
