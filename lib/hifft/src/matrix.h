#ifndef HIFFT_MATRIX_H
#define HIFFT_MATRIX_H

#include "common.h"

struct hifft_matrix {
    hifft_engine *engine;
    hifft_precision precision;
    hifft_place place; /* on the host or on the GPU */
    int64_t width, height, bytes;
    char *data;
    bool owns_data, pinned;
};

/* The matrix's value that a window pairs with its first value of `line`. */
char *hifft_window_address(const hifft_window *window, int64_t line);

#endif
