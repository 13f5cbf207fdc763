/* How a fused kernel shares its lines out among thread blocks and threads.
 *
 * A comb is the values of a line that lie a fixed spacing apart, and those values are its teeth. A
 * thread block holds a tile of neighbouring combs of neighbouring lines, and transforms each comb.
 * A short line is one comb. A long one takes two kernels: an outer one in space, and an inner one
 * in frequency, whose teeth are as many as the outer combs.
 *
 * A comb's FFT works in place, in stages of butterflies. A tooth's number is written in the stages'
 * radices, and each digit has a stride in shared memory. At the front the first stage has the most
 * significant digit, and at the back the last has. So the teeth are never reordered. */
#ifndef HIFFT_TILING_H
#define HIFFT_TILING_H

#include "common.h"

enum { HIFFT_MOST_STAGES = 4 };

/* What a device offers a kernel. */
typedef struct hifft_limits {
    int block_bytes, processor_bytes; /* of shared memory */
    int processor_threads;
} hifft_limits;

/* What a kernel needs of its tile. It has no padding, so that memcmp compares it. */
typedef struct hifft_demand {
    int length, teeth;
    int group; /* lines that an op would like to take at once, or 1 */
    bool is_outer, by_columns;
    bool keeps;   /* values stay in registers from one sweep to another */
    bool reduces; /* so the tile must be one line */
} hifft_demand;

typedef struct hifft_tiling {
    int lines, combs, group;
    int stages, radices[HIFFT_MOST_STAGES];
    int threads, blocks; /* in a block; and blocks that a processor should hold at once */
    double cost;         /* in instructions for each value; infinite if no tile meets the demand */

    /* In values. hifft_lay_out sets these. */
    int strides[HIFFT_MOST_STAGES], comb_stride, line_stride, size;
} hifft_tiling;

hifft_tiling hifft_choose_tiling(const hifft_demand *demand, const hifft_limits *limits);
/* The teeth of the outer combs, which are all the line if it is short. 0 if nothing fits. */
int hifft_choose_teeth(hifft_demand demand, const hifft_limits *limits);
/* Pads the strides so that a warp's threads keep to different banks. */
void hifft_lay_out(hifft_tiling *tiling, const hifft_demand *demand, const hifft_limits *limits);

/* The product of the radices from a stage to the last. */
static inline int hifft_span_from(const hifft_tiling *tiling, int stage) {
    int span = 1;
    for (int i = stage; i < tiling->stages; i++)
        span *= tiling->radices[i];
    return span;
}

/* Where a stage's twiddles begin in their table. Those of the whole line follow the last stage's.
 */
int hifft_twiddle_start(const hifft_tiling *tiling, int stage);
/* Returns pairs of floats for the caller to free, or NULL without memory. */
float *hifft_make_twiddles(const hifft_tiling *tiling, const hifft_demand *demand, int64_t *bytes);

#endif
