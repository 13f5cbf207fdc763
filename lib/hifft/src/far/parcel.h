/* A rectangle of a matrix that lies elsewhere, and the memory that stands for it. */
#ifndef HIFFT_PARCEL_H
#define HIFFT_PARCEL_H

#include <string.h>

#include "matrix.h"

typedef struct hifft_parcel {
    hifft_matrix *matrix;
    hifft_range rows, columns;
    char *data; /* its rows, with no gaps */
} hifft_parcel;

static inline int64_t hifft_parcel_pitch(const hifft_parcel *parcel) {
    return parcel->columns.count * hifft_value_bytes(parcel->matrix->precision);
}

static inline void hifft_copy_rows(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
                                   int64_t rows, int64_t row_bytes) {
    for (int64_t row = 0; row < rows; row++)
        memcpy(to + row * to_pitch, from + row * from_pitch, (size_t)row_bytes);
}

#endif
