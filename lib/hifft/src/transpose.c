#include "transpose.h"

#include <string.h>

/* Rows are far apart in memory, so a tile is long enough that each visit streams. */
enum { TILE_BYTES = 512, MOST_TILE_ROWS = TILE_BYTES / 8 };

hifft_transpose_fn *hifft_transposer(hifft_simd simd, hifft_precision precision) {
#ifdef __x86_64__
    if (simd == HIFFT_AVX512)
        return hifft_transposers_avx512[precision];
    if (simd == HIFFT_AVX2)
        return hifft_transposers_avx2[precision];
#endif
    (void)simd;
    return hifft_transposers_portable[precision];
}

typedef struct tile {
    char *data;
    int64_t stride, rows, row_bytes;
} tile;

static void write_tile(tile to, const char *from, int64_t from_stride) {
    for (int64_t row = 0; row < to.rows; row++)
        memcpy(to.data + row * to.stride, from + row * from_stride, (size_t)to.row_bytes);
}

static void swap_tiles(hifft_transpose_fn *transpose, tile upper, tile lower) {
    enum { STRIDE = TILE_BYTES + HIFFT_CACHE_LINE };
    _Alignas(HIFFT_CACHE_LINE) char held[MOST_TILE_ROWS * STRIDE];
    transpose(held, STRIDE, lower.data, lower.stride, lower.rows, upper.rows);
    if (upper.data != lower.data)
        transpose(lower.data, lower.stride, upper.data, upper.stride, upper.rows, lower.rows);
    write_tile(upper, held, STRIDE);
}

void hifft_swap_across_diagonal(hifft_transpose_fn *transpose, char *data, int64_t size,
                                int64_t value_bytes, int64_t first_row, int64_t end_row,
                                int64_t first_column, int64_t end_column) {
    const int64_t side = TILE_BYTES / value_bytes, stride = size * value_bytes;
    for (int64_t column = first_column, columns; column < end_column; column += columns) {
        /* Tiles start afresh at the diagonal block, so that none lies partly across it. */
        const int64_t edge = column < first_row ? first_row : column < end_row ? end_row : size;
        const bool diagonal_block = column >= first_row && column < end_row;
        columns = hifft_min(side, hifft_min(edge, end_column) - column);
        for (int64_t row = first_row; row < (diagonal_block ? column + 1 : end_row); row += side) {
            const int64_t rows = hifft_min(side, end_row - row);
            swap_tiles(transpose,
                       (tile){data + row * stride + column * value_bytes, stride, rows,
                              columns * value_bytes},
                       (tile){data + column * stride + row * value_bytes, stride, columns,
                              rows * value_bytes});
        }
    }
}
