/* Transposition on the CPU. */
#ifndef HIFFT_TRANSPOSE_H
#define HIFFT_TRANSPOSE_H

#include "common.h"

/* Writes `rows` x `columns` values of `from` as `columns` x `rows` of `to`. Strides are bytes. */
typedef void hifft_transpose_fn(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                                int64_t rows, int64_t columns);

hifft_transpose_fn *hifft_transposer(hifft_simd simd, hifft_precision precision);

/* In a square matrix, swaps (i, j) with (j, i) once for each pair in the given rows and columns.
 * The columns either include all the rows' indices or none of them. */
void hifft_swap_across_diagonal(hifft_transpose_fn *transpose, char *data, int64_t size,
                                int64_t value_bytes, int64_t first_row, int64_t end_row,
                                int64_t first_column, int64_t end_column);

/* transpose_kernel.c, compiled for each instruction set; indexed by precision. */
extern hifft_transpose_fn *const hifft_transposers_portable[2];
extern hifft_transpose_fn *const hifft_transposers_avx2[2];
extern hifft_transpose_fn *const hifft_transposers_avx512[2];

#endif
