#include "square.h"

#include <omp.h>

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
    int64_t transformed; /* rows, each of which is transformed twice */
    hifft_progress_fn *progress;
    void *context;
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
    const double start = omp_get_wtime();
    hifft_square_transpose(job->matrix, task);
    hifft_action_add_time(&job->rows->actions[0], omp_get_wtime() - start);
    return HIFFT_OK;
}

static hifft_status complete_task(void *context, const hifft_task *task, hifft_error *error) {
    square_job *job = context;
    hifft_square_schedule_complete(&job->schedule, task);
    if (task->kind != HIFFT_TASK_LINES)
        return HIFFT_OK;
    job->transformed += task->count;
    if (job->progress && job->progress(job->context, job->transformed / 2))
        return hifft_fail(error, HIFFT_STOPPED, "the progress function stopped the pass");
    return HIFFT_OK;
}

/* With one thread granted, a CPU worker that only transposes would wait for the GPU for ever. */
static bool openmp_grants_two_threads(void) {
    int granted = 0;
#pragma omp parallel num_threads(2) reduction(+ : granted)
    granted++;
    return granted == 2;
}

static bool transforms_square_in_place(const hifft_pass *pass) {
    const hifft_action *load = pass->actions;
    if (pass->action_count != 3 || !hifft_pass_loads_into_fft(pass, 0) ||
        !hifft_pass_stores_from_fft(pass, 1))
        return false;
    const hifft_matrix *matrix = load->window.matrix;
    const int64_t size = pass->options.length;
    return load[2].window.matrix == matrix && matrix->place == HIFFT_ON_HOST &&
           matrix->width == size && matrix->height == size && pass->options.first_line == 0 &&
           pass->options.line_count == size && load->first_line == 0 && load->end_line >= size;
}

hifft_status hifft_pass_run_overlapped(hifft_pass *pass, hifft_progress_fn *progress, void *context,
                                       hifft_error *error) {
    if (pass->status == HIFFT_OK && !transforms_square_in_place(pass))
        return hifft_fail(error, HIFFT_INVALID,
                          "expected a pass that transforms all rows of a square matrix in host "
                          "memory, in place");
    HIFFT_TRY(hifft_pass_prepare(pass, error));
    const hifft_matrix *matrix = pass->actions[0].window.matrix;
    if (!pass->on_cpu && !openmp_grants_two_threads())
        return hifft_fail(error, HIFFT_FAILED,
                          "OpenMP grants one thread, and overlapping with the GPU needs two");
    square_job square = {.matrix = matrix, .rows = pass, .progress = progress, .context = context};
    const int64_t share = matrix->width / matrix->engine->info.threads / BLOCKS_A_THREAD;
    const int64_t block_rows =
        BLOCK_UNIT * hifft_max(1, hifft_min(share / BLOCK_UNIT, MOST_BLOCK_UNITS));
    const int64_t gpu_blocks = pass->on_gpu ? hifft_max(1, pass->gpu_lines / block_rows) : 0;
    if (!hifft_square_schedule_init(&square.schedule, matrix->width, block_rows, pass->on_cpu,
                                    gpu_blocks))
        return hifft_fail(error, HIFFT_NO_MEMORY, "no memory for the task queues");
    const hifft_job job = {.context = &square,
                           .claim = claim_task,
                           .execute = execute_task,
                           .complete = complete_task,
                           .cpu_workers = matrix->engine->info.threads,
                           .gpu_workers = pass->on_gpu ? HIFFT_GPU_STREAMS : 0};
    const double start = omp_get_wtime();
    const hifft_status status = hifft_team_run(&job, error);
    hifft_pass_settle_accounts(pass, omp_get_wtime() - start);
    hifft_square_schedule_free(&square.schedule);
    return status;
}
