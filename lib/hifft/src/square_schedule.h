/* The task rules of HI-FFT (Kang, Lee and Kim, IEEE Access, 2021) for a square matrix: transpose,
 * row FFTs, transpose, row FFTs, overlapped and in place. It holds no threads and no data. */
#ifndef HIFFT_SQUARE_SCHEDULE_H
#define HIFFT_SQUARE_SCHEDULE_H

#include "team.h"

/* Tasks of one kind, a block of rows each, issued in order and finished in any order. */
typedef struct hifft_queue {
    int64_t issued;
    int64_t finished; /* every block below this is done */
    bool *done;
} hifft_queue;

typedef struct hifft_square_schedule {
    int64_t size, block_rows, blocks;
    int64_t cpu_blocks, gpu_blocks; /* FFT blocks that a worker takes at once; may be 0 */
    hifft_queue trans_b, trans_u, fft;
    bool second_axis;
    int64_t k; /* on the second axis, transU is done for the rows below this */
} hifft_square_schedule;

/* False when there is no memory. */
bool hifft_square_schedule_init(hifft_square_schedule *schedule, int64_t size, int64_t block_rows,
                                int64_t cpu_blocks, int64_t gpu_blocks);
void hifft_square_schedule_free(hifft_square_schedule *schedule);

hifft_claim hifft_square_schedule_claim(hifft_square_schedule *schedule, bool for_gpu,
                                        hifft_task *task);
void hifft_square_schedule_complete(hifft_square_schedule *schedule, const hifft_task *task);

#endif
