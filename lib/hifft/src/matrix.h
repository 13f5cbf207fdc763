#ifndef HIFFT_MATRIX_H
#define HIFFT_MATRIX_H

#include "common.h"

struct hifft_matrix {
    hifft_engine *engine;
    hifft_precision precision;
    hifft_place place; /* never HIFFT_ON_HOST_UNPINNED */
    int64_t width, height, bytes;
    char *data;
    bool owns_data, pinned;
    struct hifft_panels *panels; /* in files */
    hifft_matrix *own;           /* on ranks: this rank's rows */
    int64_t *first_rows;         /* and each rank's first, and then the height */
};

/* Checks the shape and makes a matrix of it, which has no values yet. */
hifft_status hifft_matrix_from(hifft_matrix shape, hifft_matrix **matrix, hifft_error *error);

static inline bool hifft_is_far(const hifft_matrix *matrix) {
    return matrix && matrix->place >= HIFFT_IN_FILES;
}

/* The matrix's value that a window pairs with its first value of `line`. */
char *hifft_window_address(const hifft_window *window, int64_t line);

#endif
