#include "square.h"

#include "engine.h"
#include "gpu.h"
#include "matrix.h"
#include "pass.h"
#include "square_schedule.h"
#include "transpose.h"

/* Tall blocks transpose faster, but each thread needs several for the load to balance. */
enum { BLOCK_UNIT = 64, MOST_BLOCK_UNITS = 4, BLOCKS_A_THREAD = 8 };

typedef struct square_job {
    hifft_square_schedule schedule;
    const hifft_matrix *matrix;
    hifft_pass *rows;
} square_job;

void hifft_square_transpose(const hifft_matrix *matrix, const hifft_task *task) {
    const int64_t end_row = task->first + task->count;
    int64_t first_column = task->first, end_column = matrix->width;
    if (task->kind == HIFFT_TASK_TRANS_U) {
        first_column = 0;
        end_column = end_row;
    } else if (task->kind == HIFFT_TASK_TRANS_B_FROM) {
        first_column = hifft_max(task->first, task->k);
    }
    hifft_swap_across_diagonal(hifft_transposer(matrix->engine->info.simd, matrix->precision),
                               matrix->data, matrix->width, hifft_value_bytes(matrix->precision),
                               task->first, end_row, first_column, end_column);
}

static hifft_claim claim_task(void *context, bool for_gpu, hifft_task *task) {
    return hifft_square_schedule_claim(&((square_job *)context)->schedule, for_gpu, task);
}

static hifft_status execute_task(void *context, const hifft_worker *worker, const hifft_task *task,
                                 hifft_error *error) {
    const square_job *job = context;
    if (task->kind == HIFFT_TASK_LINES)
        return hifft_pass_run_lines(job->rows, worker, task, error);
    hifft_square_transpose(job->matrix, task);
    return HIFFT_OK;
}

static hifft_status complete_task(void *context, const hifft_task *task, hifft_error *error) {
    (void)error;
    hifft_square_schedule_complete(&((square_job *)context)->schedule, task);
    return HIFFT_OK;
}

/* With one thread granted, a CPU worker that only transposes would wait for the GPU for ever. */
static bool openmp_grants_two_threads(void) {
    int granted = 0;
#pragma omp parallel num_threads(2) reduction(+ : granted)
    granted++;
    return granted == 2;
}

hifft_status hifft_square_run(const hifft_matrix *matrix, hifft_pass *rows, hifft_error *error) {
    HIFFT_TRY(hifft_pass_prepare(rows, error));
    if (!rows->on_cpu && !openmp_grants_two_threads())
        return hifft_fail(error, HIFFT_FAILED,
                          "OpenMP grants one thread, and overlapping with the GPU needs two");
    square_job square = {.matrix = matrix, .rows = rows};
    const int64_t share = matrix->width / matrix->engine->info.threads / BLOCKS_A_THREAD;
    const int64_t block_rows =
        BLOCK_UNIT * hifft_max(1, hifft_min(share / BLOCK_UNIT, MOST_BLOCK_UNITS));
    const int64_t gpu_blocks = rows->on_gpu ? hifft_max(1, rows->gpu_lines / block_rows) : 0;
    if (!hifft_square_schedule_init(&square.schedule, matrix->width, block_rows, rows->on_cpu,
                                    gpu_blocks))
        return hifft_fail(error, HIFFT_NO_MEMORY, "no memory for the task queues");
    const hifft_job job = {.context = &square,
                           .claim = claim_task,
                           .execute = execute_task,
                           .complete = complete_task,
                           .cpu_workers = matrix->engine->info.threads,
                           .gpu_workers = rows->on_gpu ? HIFFT_GPU_STREAMS : 0};
    const hifft_status status = hifft_team_run(&job, error);
    hifft_square_schedule_free(&square.schedule);
    return status;
}
