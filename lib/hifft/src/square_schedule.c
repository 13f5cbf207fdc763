#include "square_schedule.h"

#include <stdlib.h>
#include <string.h>

bool hifft_square_schedule_init(hifft_square_schedule *schedule, int64_t size, int64_t block_rows,
                                int64_t cpu_blocks, int64_t gpu_blocks) {
    const int64_t blocks = hifft_divide_up(size, block_rows);
    bool *done = calloc(3 * (size_t)blocks, sizeof *done);
    if (!done)
        return false;
    *schedule = (hifft_square_schedule){.size = size,
                                        .block_rows = block_rows,
                                        .blocks = blocks,
                                        .cpu_blocks = cpu_blocks,
                                        .gpu_blocks = gpu_blocks,
                                        .trans_b = {.done = done},
                                        .trans_u = {.done = done + blocks},
                                        .fft = {.done = done + 2 * blocks}};
    return true;
}

void hifft_square_schedule_free(hifft_square_schedule *schedule) {
    free(schedule->trans_b.done);
}

static hifft_claim issue(const hifft_square_schedule *schedule, hifft_queue *queue,
                         hifft_task_kind kind, int64_t blocks, hifft_task *task) {
    const int64_t first = queue->issued * schedule->block_rows;
    *task = (hifft_task){.kind = kind,
                         .first = first,
                         .count = hifft_min(blocks * schedule->block_rows, schedule->size - first),
                         .k = schedule->k};
    queue->issued += blocks;
    return HIFFT_CLAIMED;
}

hifft_claim hifft_square_schedule_claim(hifft_square_schedule *schedule, bool for_gpu,
                                        hifft_task *task) {
    hifft_queue *trans_b = &schedule->trans_b, *trans_u = &schedule->trans_u, *fft = &schedule->fft;
    if (!for_gpu && trans_b->issued < schedule->blocks)
        return issue(schedule, trans_b,
                     schedule->second_axis ? HIFFT_TASK_TRANS_B_FROM : HIFFT_TASK_TRANS_B, 1, task);

    /* transU(i) needs the first FFT of every row up to i. Once all of those FFTs are done, the
     * queued transU are dropped: transB(i, k) does their work and frees rows sooner. */
    const bool first_ffts_run = !schedule->second_axis && fft->finished < schedule->blocks;
    if (!for_gpu && first_ffts_run && trans_u->issued < fft->finished)
        return issue(schedule, trans_u, HIFFT_TASK_TRANS_U, 1, task);

    /* On both axes FFT(i) needs transB of every row up to i, not of row i alone as the paper
     * has it for the second: transB(j, k) writes column j of every later row. */
    const int64_t wanted = hifft_min(for_gpu ? schedule->gpu_blocks : schedule->cpu_blocks,
                                     schedule->blocks - fft->issued);
    if (wanted > 0 && fft->issued + wanted <= trans_b->finished)
        return issue(schedule, fft, HIFFT_TASK_LINES, wanted, task);

    return schedule->second_axis && fft->issued == schedule->blocks ? HIFFT_FINISHED : HIFFT_WAIT;
}

static void restart(hifft_queue *queue, int64_t blocks) {
    memset(queue->done, 0, (size_t)blocks * sizeof *queue->done);
    queue->issued = queue->finished = 0;
}

void hifft_square_schedule_complete(hifft_square_schedule *schedule, const hifft_task *task) {
    hifft_queue *queue = task->kind == HIFFT_TASK_LINES     ? &schedule->fft
                         : task->kind == HIFFT_TASK_TRANS_U ? &schedule->trans_u
                                                            : &schedule->trans_b;
    for (int64_t row = task->first; row < task->first + task->count; row += schedule->block_rows)
        queue->done[row / schedule->block_rows] = true;
    while (queue->finished < schedule->blocks && queue->done[queue->finished])
        queue->finished++;

    /* k is known only when no worker holds a task. */
    if (!schedule->second_axis && schedule->fft.finished == schedule->blocks &&
        schedule->trans_u.finished == schedule->trans_u.issued) {
        schedule->second_axis = true;
        schedule->k = schedule->trans_u.finished * schedule->block_rows;
        restart(&schedule->trans_b, schedule->blocks);
        restart(&schedule->fft, schedule->blocks);
    }
}
