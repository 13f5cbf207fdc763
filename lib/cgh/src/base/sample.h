/* The kinds of number that files hold. CUDA files include this too. */
#ifndef CGH_SAMPLE_H
#define CGH_SAMPLE_H

#include "cgh.h"

static inline int64_t cgh_sample_bytes(cgh_sample sample) {
    static const int64_t bytes[] = {1, 2, 4, 4, 8, 8, 16};
    return bytes[sample];
}

static inline int cgh_sample_is_integer(cgh_sample sample) {
    return sample <= CGH_UINT32;
}

static inline int cgh_sample_is_complex(cgh_sample sample) {
    return sample >= CGH_COMPLEX64;
}

/* A real sample, or one half of a complex one. */
static inline double cgh_sample_at(cgh_sample sample, const void *samples, int64_t index) {
    switch (sample) {
    case CGH_UINT8:
        return ((const uint8_t *)samples)[index];
    case CGH_UINT16:
        return ((const uint16_t *)samples)[index];
    case CGH_UINT32:
        return ((const uint32_t *)samples)[index];
    case CGH_FLOAT32:
    case CGH_COMPLEX64:
        return (double)((const float *)samples)[index];
    default:
        return ((const double *)samples)[index];
    }
}

/* `sample` is one of the two floats. */
static inline void cgh_set_real(cgh_sample sample, void *reals, int64_t index, double value) {
    if (sample == CGH_FLOAT64)
        ((double *)reals)[index] = value;
    else
        ((float *)reals)[index] = (float)value;
}

#endif
