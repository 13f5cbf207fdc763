/* Compiled once for each instruction set, which SIMD_SUFFIX names. */
#include "transpose.h"

#include <string.h>

#ifdef __AVX2__
#include <immintrin.h>
#endif

enum { PREFETCH_ROWS = 16 };

/* A square is one cache line a side: 8 x 8 single or 4 x 4 double values. */
static inline void transpose_values(char *to, int64_t to_stride, const char *from,
                                    int64_t from_stride, int64_t rows, int64_t columns,
                                    int64_t value_bytes) {
    for (int64_t column = 0; column < columns; column++)
        for (int64_t row = 0; row < rows; row++)
            memcpy(to + column * to_stride + row * value_bytes,
                   from + row * from_stride + column * value_bytes, (size_t)value_bytes);
}

#if defined(__AVX512F__)

/* Transposes the 128-bit quarters of four vectors, and stores the results `stride` apart. */
static inline void store_quarters(char *to, int64_t stride, const __m512d in[4]) {
    const __m512d even01 = _mm512_shuffle_f64x2(in[0], in[1], 0x88);
    const __m512d odd01 = _mm512_shuffle_f64x2(in[0], in[1], 0xDD);
    const __m512d even23 = _mm512_shuffle_f64x2(in[2], in[3], 0x88);
    const __m512d odd23 = _mm512_shuffle_f64x2(in[2], in[3], 0xDD);
    _mm512_storeu_pd(to, _mm512_shuffle_f64x2(even01, even23, 0x88));
    _mm512_storeu_pd(to + stride, _mm512_shuffle_f64x2(odd01, odd23, 0x88));
    _mm512_storeu_pd(to + 2 * stride, _mm512_shuffle_f64x2(even01, even23, 0xDD));
    _mm512_storeu_pd(to + 3 * stride, _mm512_shuffle_f64x2(odd01, odd23, 0xDD));
}

static inline void transpose_square(char *to, int64_t to_stride, const char *from,
                                    int64_t from_stride, int64_t value_bytes) {
    __m512d even[4], odd[4];
    if (value_bytes == 16) {
        for (int64_t row = 0; row < 4; row++)
            even[row] = _mm512_loadu_pd(from + row * from_stride);
        store_quarters(to, to_stride, even);
        return;
    }
    for (int64_t pair = 0; pair < 4; pair++) {
        const __m512d upper = _mm512_loadu_pd(from + 2 * pair * from_stride);
        const __m512d lower = _mm512_loadu_pd(from + (2 * pair + 1) * from_stride);
        even[pair] = _mm512_unpacklo_pd(upper, lower);
        odd[pair] = _mm512_unpackhi_pd(upper, lower);
    }
    store_quarters(to, 2 * to_stride, even);
    store_quarters(to + to_stride, 2 * to_stride, odd);
}

#elif defined(__AVX2__)

static inline __m256d load_halves(const char *low, const char *high) {
    return _mm256_loadu2_m128d((const double *)high, (const double *)low);
}

static inline void transpose_square(char *to, int64_t to_stride, const char *from,
                                    int64_t from_stride, int64_t value_bytes) {
    const int64_t half_rows = 32 / value_bytes;
    for (int64_t quarter = 0; quarter < 4; quarter++) {
        for (int64_t half = 0; half < 2; half++) {
            const char *in = from + half * half_rows * from_stride + quarter * 16;
            char *out = to + quarter * (16 / value_bytes) * to_stride + half * 32;
            if (value_bytes == 16) {
                _mm256_storeu_pd((double *)out, load_halves(in, in + from_stride));
                continue;
            }
            const __m256d even = load_halves(in, in + 2 * from_stride);
            const __m256d odd = load_halves(in + from_stride, in + 3 * from_stride);
            _mm256_storeu_pd((double *)out, _mm256_unpacklo_pd(even, odd));
            _mm256_storeu_pd((double *)(out + to_stride), _mm256_unpackhi_pd(even, odd));
        }
    }
}

#else

static inline void transpose_square(char *to, int64_t to_stride, const char *from,
                                    int64_t from_stride, int64_t value_bytes) {
    const int64_t side = HIFFT_CACHE_LINE / value_bytes;
    transpose_values(to, to_stride, from, from_stride, side, side, value_bytes);
}

#endif

static inline void prefetch_rows(const char *first, int64_t stride, int64_t rows) {
    for (int64_t row = 0; row < rows; row++)
        __builtin_prefetch(first + row * stride);
}

/* The side with more rows is the one strided across a matrix, where the hardware cannot
 * prefetch. So the outer loop walks down it, fetching ahead. */
__attribute__((always_inline)) static inline void transpose(char *to, int64_t to_stride,
                                                            const char *from, int64_t from_stride,
                                                            int64_t rows, int64_t columns,
                                                            int64_t value_bytes) {
    const int64_t side = HIFFT_CACHE_LINE / value_bytes;
    const int64_t whole_rows = rows - rows % side, whole_columns = columns - columns % side;
    const bool gather = rows >= columns;
    const int64_t outer_end = gather ? whole_rows : whole_columns;
    const int64_t inner_end = gather ? whole_columns : whole_rows;
    const char *strided = gather ? from : to;
    const int64_t stride = gather ? from_stride : to_stride;
    for (int64_t outer = 0; outer < outer_end; outer += side) {
        for (int64_t inner = 0; inner < inner_end; inner += side) {
            if (outer + PREFETCH_ROWS < outer_end)
                prefetch_rows(strided + (outer + PREFETCH_ROWS) * stride + inner * value_bytes,
                              stride, side);
            const int64_t row = gather ? outer : inner, column = gather ? inner : outer;
            transpose_square(to + column * to_stride + row * value_bytes, to_stride,
                             from + row * from_stride + column * value_bytes, from_stride,
                             value_bytes);
        }
    }
    if (whole_columns < columns)
        transpose_values(to + whole_columns * to_stride, to_stride,
                         from + whole_columns * value_bytes, from_stride, whole_rows,
                         columns - whole_columns, value_bytes);
    if (whole_rows < rows)
        transpose_values(to + whole_rows * value_bytes, to_stride, from + whole_rows * from_stride,
                         from_stride, rows - whole_rows, columns, value_bytes);
}

static void transpose_single(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                             int64_t rows, int64_t columns) {
    transpose(to, to_stride, from, from_stride, rows, columns, 8);
}

static void transpose_double(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                             int64_t rows, int64_t columns) {
    transpose(to, to_stride, from, from_stride, rows, columns, 16);
}

#define JOINED(suffix) hifft_transposers_##suffix
#define TABLE(suffix) JOINED(suffix)

hifft_transpose_fn *const TABLE(SIMD_SUFFIX)[2] = {transpose_single, transpose_double};
