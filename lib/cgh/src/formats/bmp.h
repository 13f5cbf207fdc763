/* BMP files, which the software of many modulators needs. Their rows run from the bottom up. */
#ifndef CGH_BMP_H
#define CGH_BMP_H

#include "base/base.h"

typedef struct __attribute__((packed)) bmp_header {
    char magic[2];
    uint32_t file_bytes, reserved, pixels_offset, info_bytes;
    int32_t width, height;
    uint16_t planes, bits;
    uint32_t compression, pixel_bytes, per_metre[2], palette_size, important;
} bmp_header;

enum { INFO_BYTES = 40 };

static inline int64_t padded(int64_t row_bytes) {
    return cgh_divide_up(row_bytes, 4) * 4;
}

#endif
