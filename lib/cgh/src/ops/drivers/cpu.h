/* How CPU functions see a block, and a loop over the plain form for each shape. Files that include
 * this are compiled for each precision and instruction set. */
#ifndef CGH_DRIVERS_CPU_H
#define CGH_DRIVERS_CPU_H

#include <string.h>

#include "base/base.h"
#include "ops/eye_ops.h"
#include "ops/far_ops.h"
#include "ops/fit_ops.h"
#include "ops/formulas/shapes.h"
#include "ops/image_ops.h"
#include "ops/search_ops.h"

#ifdef CGH_DOUBLE
#define JOINED_NAME(name, simd) cgh_##name##_double_##simd
#else
#define JOINED_NAME(name, simd) cgh_##name##_single_##simd
#endif
#define EXPANDED_NAME(name, simd) JOINED_NAME(name, simd)
/* The name of an op's function in this build of the file. */
#define CPU_FUNCTION(name) EXPANDED_NAME(name, SIMD_SUFFIX)

#define CGH_OP(name, ...) hifft_op_fn CPU_FUNCTION(name);
#include "ops/table.h"

/* Tuned loops work on runs of values that stay in the first cache. They keep real and imaginary
 * parts apart, which is the form that vectorises. */
enum { RUN = 256 };

typedef struct split_run {
    _Alignas(64) real re[RUN], im[RUN];
} split_run;

static inline complex_value *line_of(const hifft_block *block, hifft_buffer buffer, int64_t line) {
    return (complex_value *)block->buffer[buffer] +
           (line - block->first_line) * block->stride[buffer];
}

static inline void clear(complex_value *values, int64_t count) {
    memset(values, 0, (size_t)count * sizeof *values);
}

/* A line of a sequential op, whose pass is in double precision. */
static inline void *record_of(const hifft_block *block, hifft_buffer buffer, int64_t line) {
    return (double *)block->buffer[buffer] + 2 * (line - block->first_line) * block->stride[buffer];
}

CGH_INLINE site line_start(const hifft_block *block, int64_t line) {
    return (site){(int32_t)line, 0, (int32_t)block->length, line_of(block, HIFFT_MAIN, line),
                  line_of(block, HIFFT_SECOND, line)};
}

CGH_INLINE site site_at(site start, int32_t column) {
    return (site){start.row, column, start.length, start.main + column, start.second + column};
}

/* Bin k or -k of a line, or the two spare values if the line has no such bin. */
CGH_INLINE site bin_at(site start, int32_t k, bool negative, complex_value spare[2]) {
    const bool exists = negative ? k > 0 : k < start.length - k;
    site at = exists ? site_at(start, negative ? start.length - k : k)
                     : (site){start.row, 0, start.length, spare, spare + 1};
    at.column = negative ? -k : k;
    return at;
}

/* Each of these runs a plain form on `row` of `block`, which begins at the site `start`. */
#define MAP_LINE(name, args)                   \
    for (int32_t x = 0; x < start.length; x++) \
    name##_plain(args, site_at(start, x))
#define GENERATE_LINE MAP_LINE
#define PACK_LINE(name, args)                  \
    for (int32_t x = 0; x < start.length; x++) \
    name##_plain(args, site_at(start, x), start.second)
#define MIX_LINE PACK_LINE
#define PAIR_LINE(name, args)                       \
    complex_value spare[2] = {{0}};                 \
    for (int32_t k = 0; k <= start.length / 2; k++) \
    name##_plain(args, bin_at(start, k, false, spare), bin_at(start, k, true, spare))
#define REDUCE_LINE(name, args)                                           \
    totals all = {0, 0};                                                  \
    for (int32_t x = 0; x < start.length; x++)                            \
        all = name##_combine(all, name##_plain(args, site_at(start, x))); \
    *start.second = complex_of((real)all.first, (real)all.second)
#define PERMUTE_LINE(name, args)                                          \
    for (int32_t x = 0; x < start.length; x++) {                          \
        const int32_t from = name##_plain(args, x);                       \
        start.main[x] = from < 0 ? complex_of(0, 0) : start.second[from]; \
    }
#define SEQUENTIAL_LINE(name, args)                                  \
    name##_plain(args, start.row, record_of(block, HIFFT_MAIN, row), \
                 record_of(block, HIFFT_SECOND, row))

/* Defines `function`, which runs an op's plain form on a block. It copies the arguments, so that
 * the compiler knows that no store changes them. */
#define PLAIN_LOOP(function, name, shape, type)                                            \
    int function(const void *arguments, const hifft_block *block) {                        \
        const type args = arguments ? *(const type *)arguments : (type){0};                \
        for (int64_t row = block->first_line; row < block->first_line + block->line_count; \
             row++) {                                                                      \
            const site start = line_start(block, row);                                     \
            shape##_LINE(name, &args);                                                     \
        }                                                                                  \
        return 0;                                                                          \
    }

#endif
