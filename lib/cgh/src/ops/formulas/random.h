/* Philox4x32-10 (Salmon and others, 2011), and the layers' random phases. Saved seeds depend on
 * all of this, so it can never change. NVRTC cannot compile Random123's header, so the rounds are
 * written here, and the tests compare them with that library. */
#ifndef CGH_FORMULAS_RANDOM_H
#define CGH_FORMULAS_RANDOM_H

#include "ops/formulas/shapes.h"

enum { PHILOX_ROUNDS = 10 };
#define PHILOX_MULTIPLIER_0 0xD2511F53U
#define PHILOX_MULTIPLIER_1 0xCD9E8D57U
#define PHILOX_KEY_BUMP_0 0x9E3779B9U
#define PHILOX_KEY_BUMP_1 0xBB67AE85U

typedef struct random_words {
    uint32_t v[4];
} random_words;

CGH_INLINE random_words philox(random_words counter, uint64_t seed) {
#ifndef __CUDACC__
#pragma GCC unroll 10
#endif
    for (uint32_t round = 0; round < PHILOX_ROUNDS; round++) {
        const uint64_t first = (uint64_t)PHILOX_MULTIPLIER_0 * counter.v[0],
                       second = (uint64_t)PHILOX_MULTIPLIER_1 * counter.v[2];
        const uint32_t low_key = (uint32_t)seed + round * PHILOX_KEY_BUMP_0,
                       high_key = (uint32_t)(seed >> 32) + round * PHILOX_KEY_BUMP_1;
        const random_words next = {
            {(uint32_t)(second >> 32) ^ counter.v[1] ^ low_key, (uint32_t)second,
             (uint32_t)(first >> 32) ^ counter.v[3] ^ high_key, (uint32_t)first}};
        counter = next;
    }
    return counter;
}

CGH_INLINE random_words draw_phases(const cgh_layer_args *args, uint32_t row_group,
                                    uint32_t column) {
    const random_words counter = {{column, row_group, args->layer, args->colour}};
    return philox(counter, args->seed);
}

/* Row i of a group takes word i / 2 of the draw, low half first. */
CGH_INLINE real drawn_turns(uint32_t word, int row_in_group) {
    return (real)(int32_t)(word >> 16 * (row_in_group % 2) & 0xFFFF) * (real)0x1p-16;
}

CGH_INLINE real random_turns(const cgh_layer_args *args, int32_t row, int32_t column) {
    const int32_t in_group = row % CGH_DRAW_ROWS;
    return drawn_turns(
        draw_phases(args, (uint32_t)row / CGH_DRAW_ROWS, (uint32_t)column).v[in_group / 2],
        in_group);
}

#endif
