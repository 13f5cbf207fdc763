/* Does draw_phases for neighbouring columns at once. Compilers vectorise Philox's 32 x 32 -> 64 bit
 * products with a shuffle around each, which is three times slower than this. */
#ifndef CGH_DRIVERS_DRAW_LANES_H
#define CGH_DRIVERS_DRAW_LANES_H

#include "ops/drivers/cpu.h"
#include "ops/formulas/random.h"

#ifdef __AVX2__
#include <immintrin.h>

#ifdef __AVX512F__
enum { DRAW_LANES = 16 };
#define MULTIPLY_LOW_HALVES(a, b) _mm512_mul_epu32((__m512i)(a), _mm512_set1_epi64(b))
#else
enum { DRAW_LANES = 8 };
#define MULTIPLY_LOW_HALVES(a, b) _mm256_mul_epu32((__m256i)(a), _mm256_set1_epi64x(b))
#endif

/* A word lies in the low half of each lane. The high half is never read. */
typedef uint64_t wide_words __attribute__((vector_size(4 * DRAW_LANES)));

CGH_INLINE void draw_lanes(const cgh_layer_args *args, uint32_t row_group, uint32_t column,
                           uint32_t *words, int64_t stride) {
    wide_words state[2][4] = {{{0}}}; /* even and odd columns */
    for (uint32_t odd = 0; odd < 2; odd++) {
        for (uint32_t lane = 0; lane < DRAW_LANES / 2; lane++)
            state[odd][0][lane] = 2 * lane + odd;
        state[odd][0] += column;
        state[odd][1] += row_group;
        state[odd][2] += args->layer;
        state[odd][3] += args->colour;
    }
#pragma GCC unroll 10
    for (uint64_t round = 0; round < PHILOX_ROUNDS; round++) {
#pragma GCC unroll 2
        for (int odd = 0; odd < 2; odd++) {
            wide_words *own = state[odd];
            const wide_words first = (wide_words)MULTIPLY_LOW_HALVES(own[0], PHILOX_MULTIPLIER_0);
            const wide_words second = (wide_words)MULTIPLY_LOW_HALVES(own[2], PHILOX_MULTIPLIER_1);
            own[0] = second >> 32 ^ (own[1] ^ (args->seed + round * PHILOX_KEY_BUMP_0));
            own[1] = second;
            own[2] = first >> 32 ^ (own[3] ^ ((args->seed >> 32) + round * PHILOX_KEY_BUMP_1));
            own[3] = first;
        }
    }
    for (int word = 0; word < 4; word++) {
        const wide_words both = (state[0][word] & UINT32_MAX) | state[1][word] << 32;
        __builtin_memcpy(words + word * stride, &both, sizeof both);
    }
}

#else

enum { DRAW_LANES = 1 };

CGH_INLINE void draw_lanes(const cgh_layer_args *args, uint32_t row_group, uint32_t column,
                           uint32_t *words, int64_t stride) {
    const random_words draw = draw_phases(args, row_group, column);
    for (int word = 0; word < 4; word++)
        words[word * stride] = draw.v[word];
}

#endif

/* Word w of column `column + i` goes to `words[w * RUN + i]`. */
static inline void draw_run(const cgh_layer_args *args, int64_t group, int32_t column,
                            int32_t count, uint32_t *words) {
    const cgh_layer_args key = {.seed = args->seed, .layer = args->layer, .colour = args->colour};
    for (int32_t i = 0; i < count; i += DRAW_LANES)
        draw_lanes(&key, (uint32_t)group, (uint32_t)(column + i), words + i, RUN);
}

#endif
