/* The threads that take tasks from a queue until it is empty or one of them fails. */
#ifndef HIFFT_TEAM_H
#define HIFFT_TEAM_H

#include "common.h"

typedef enum hifft_task_kind {
    HIFFT_TASK_LINES,       /* a pass's actions: the paper's FFT(i) */
    HIFFT_TASK_TRANS_B,     /* swap (i, j) with (j, i) for j > i */
    HIFFT_TASK_TRANS_U,     /* for j < i */
    HIFFT_TASK_TRANS_B_FROM /* for j >= max(i + 1, k) */
} hifft_task_kind;

typedef struct hifft_task {
    hifft_task_kind kind;
    int64_t first, count; /* the rows i */
    int64_t k;
} hifft_task;

typedef enum hifft_claim { HIFFT_CLAIMED, HIFFT_WAIT, HIFFT_FINISHED } hifft_claim;

typedef struct hifft_team hifft_team;

typedef struct hifft_worker {
    hifft_team *team;
    bool is_gpu;
    int index; /* the CPU thread or GPU stream */
} hifft_worker;

typedef struct hifft_job {
    void *context;
    /* `claim` and `complete` run one at a time; `execute` runs on all workers at once. */
    hifft_claim (*claim)(void *context, bool for_gpu, hifft_task *task);
    hifft_status (*execute)(void *context, const hifft_worker *worker, const hifft_task *task,
                            hifft_error *error);
    hifft_status (*complete)(void *context, const hifft_task *task, hifft_error *error);
    int cpu_workers, gpu_workers;
    int assistants; /* further threads, which only run the workers' OpenMP tasks */
    int64_t first_turn;
} hifft_job;

/* OpenMP may grant fewer threads than asked. The first is then a CPU worker, if any is. */
hifft_status hifft_team_run(const hifft_job *job, hifft_error *error);

/* Blocks until the team's turn is `turn`. False if a worker has failed meanwhile. */
bool hifft_team_await_turn(hifft_team *team, int64_t turn);
void hifft_team_set_turn(hifft_team *team, int64_t turn);

#endif
