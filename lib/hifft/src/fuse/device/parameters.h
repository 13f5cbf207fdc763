/* The fixed parts of a fused kernel's parameters. The host and NVRTC both compile this, and NVRTC
 * has no system headers. */
#ifndef HIFFT_PARAMETERS_H
#define HIFFT_PARAMETERS_H

/* A launch counts its lines from a multiple of this. In a pass over columns, the work area keeps
 * this many lines side by side, which is a whole memory transaction. */
enum { HIFFT_STRIP_LINES = 16 };

typedef struct hifft_launch_header {
    const void *stage_twiddles, *line_twiddles;
    int origin; /* the pass's line that the launch calls 0 */
    int first_line, end_line;
    int tiles_across; /* the lines */
    int laps, unused;
} hifft_launch_header;

/* Values `start` to `start + count - 1` of each line. */
typedef struct hifft_reach {
    long long address; /* where value 0 of line 0 would lie; 0 for a clear */
    unsigned stride;   /* in values, from one row of the matrix to the next */
    int start, count;
} hifft_reach;

/* Some of the launch's reaches. */
typedef struct __attribute__((aligned(8))) hifft_reaches {
    int first, count;
} hifft_reaches;

#endif
