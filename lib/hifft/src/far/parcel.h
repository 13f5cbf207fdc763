/* A rectangle of a matrix that lies elsewhere, and the memory that stands for it. */
#ifndef HIFFT_PARCEL_H
#define HIFFT_PARCEL_H

#include "matrix.h"

typedef struct hifft_parcel {
    hifft_matrix *matrix;
    hifft_range rows, columns;
    char *data; /* its rows, with no gaps */
} hifft_parcel;

static inline int64_t hifft_parcel_stride(const hifft_parcel *parcel) {
    return parcel->columns.count * hifft_value_bytes(parcel->matrix->precision);
}

#endif
