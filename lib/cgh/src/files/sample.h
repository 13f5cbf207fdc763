/* The kinds of number that files hold. CUDA files include this too. */
#ifndef CGH_SAMPLE_H
#define CGH_SAMPLE_H

#include <stdint.h>

typedef enum cgh_sample {
    CGH_UINT8,
    CGH_UINT16,
    CGH_UINT32,
    CGH_FLOAT32,
    CGH_FLOAT64,
    CGH_COMPLEX64,
    CGH_COMPLEX128
} cgh_sample;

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

#endif
