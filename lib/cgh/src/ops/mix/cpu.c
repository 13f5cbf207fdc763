/* A tile of the product stays in registers. The inputs' real and imaginary parts each scale the
 * matrix as it lies, and only the finished sums are crossed. */
#include "ops/drivers/cpu.h"
#include "ops/mix/plain.h"

#if defined(__AVX512F__)
enum { VECTOR_BYTES = 64, ROWS = 4 };
#elif defined(__AVX2__)
enum { VECTOR_BYTES = 32, ROWS = 3 };
#else
enum { VECTOR_BYTES = 16, ROWS = 2 };
#endif
/* So many inputs of a panel stay in the first cache. */
enum {
    DEPTH = 128,
    VECTORS = 2,
    LANES = VECTOR_BYTES / sizeof(real),
    COLUMNS = VECTORS * LANES / 2
};

typedef real vector __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(real)), may_alias));

typedef struct tile {
    const hifft_block *block;
    int64_t row;
    int32_t column, first_input, depth;
} tile;

CGH_INLINE void keep_sums(const cgh_mix_args *args, tile at, const vector *of_re,
                          const vector *of_im, complex_value *restrict line) {
    const real *by_re = (const real *)of_re, *by_im = (const real *)of_im;
    complex_value sums[COLUMNS];
    for (size_t i = 0; i < COLUMNS; i++)
        sums[i] = complex_of(by_re[2 * i] - by_im[2 * i + 1], by_re[2 * i + 1] + by_im[2 * i]);
    if (args->outputs - at.column < COLUMNS)
        for (int32_t i = 0; i < args->outputs - at.column; i++)
            line[i] = at.first_input ? plus(line[i], sums[i]) : sums[i];
    else if (at.first_input)
        for (int i = 0; i < COLUMNS; i++)
            store(line + i, plus(load(line + i), sums[i]));
    else
        memcpy(line, sums, sizeof sums);
}

CGH_INLINE void multiply(const cgh_mix_args *args, tile at, int rows) {
    const complex_value *entries = entry_of(args, at.first_input, at.column),
                        *inputs = line_of(at.block, HIFFT_SECOND, at.row) + at.first_input;
    const int64_t stride = at.block->stride[HIFFT_SECOND];
    vector of_re[ROWS][VECTORS] = {0}, of_im[ROWS][VECTORS] = {0};
    for (int32_t i = 0; i < at.depth; i++, entries += CGH_PANEL) {
#pragma GCC unroll 4
        for (int row = 0; row < rows; row++)
#pragma GCC unroll 2
            for (int v = 0; v < VECTORS; v++) {
                of_re[row][v] += inputs[row * stride + i].re * ((const vector *)entries)[v];
                of_im[row][v] += inputs[row * stride + i].im * ((const vector *)entries)[v];
            }
    }
#pragma GCC unroll 4
    for (int row = 0; row < rows; row++)
        keep_sums(args, at, (vector[]){of_re[row][0], of_re[row][1]},
                  (vector[]){of_im[row][0], of_im[row][1]},
                  line_of(at.block, HIFFT_MAIN, at.row + row) + at.column);
}

int CPU_FUNCTION(mix)(const void *arguments, const hifft_block *block) {
    const cgh_mix_args args = *(const cgh_mix_args *)arguments;
    const int64_t end = block->first_line + block->line_count;
    tile at = {.block = block};
    for (at.first_input = 0; at.first_input < args.inputs; at.first_input += DEPTH) {
        at.depth = (int32_t)cgh_min(DEPTH, args.inputs - at.first_input);
        for (at.column = 0; at.column < args.outputs; at.column += COLUMNS) {
            /* Two rows at a time are quicker than one, so a last four go as two and two. */
            for (at.row = block->first_line; end - at.row >= ROWS && end - at.row != ROWS + 1;
                 at.row += ROWS)
                multiply(&args, at, ROWS);
            for (; end - at.row >= 2; at.row += 2)
                multiply(&args, at, 2);
            if (at.row < end)
                multiply(&args, at, 1);
        }
    }
    return 0;
}
