/* Deals a pass's lines out to the workers. */
#include "pass.h"

#include <omp.h>

#include "cpu_worker.h"
#include "engine.h"
#include "far/rounds.h"
#include "gpu.h"
#include "matrix.h"

enum { FEW_PASSES = 4 };
/* An assistant's task is a share of what a GPU worker has in hand, within these bounds. */
enum { ASSISTANT_SHARES = 16, FEWEST_ASSISTANT_BYTES = 128 << 10, MOST_ASSISTANT_BYTES = 1 << 20 };

typedef struct line_queue {
    hifft_pass *pass;
    int64_t next, end, done;
    hifft_progress_fn *progress;
    void *context;
} line_queue;

hifft_status hifft_pass_prepare(hifft_pass *pass, hifft_error *error) {
    if (pass->status != HIFFT_OK)
        return hifft_fail(error, pass->status, "%s", pass->error.message);
    if (!pass->on_cpu && !pass->on_gpu)
        return hifft_fail(error, HIFFT_INVALID,
                          "none of the engine's workers can run every action");
    pass->updates_rows = hifft_pass_updates_rows(pass);
    if (pass->on_cpu)
        HIFFT_TRY(hifft_cpu_prepare(pass->engine->cpu, pass, error));
    if (pass->on_gpu)
        HIFFT_TRY(hifft_gpu_prepare(pass->engine->gpu, pass, error));
    /* A pass on the first stream can absorb the wait for a few before it, which saves a stall. */
    hifft_debts *debts = &pass->engine->debts;
    if (pass->runs_alone && !pass->is_queued && debts->passes <= FEW_PASSES)
        *debts = (hifft_debts){0};
    return pass->is_queued ? HIFFT_OK : hifft_finish(pass->engine, error);
}

hifft_status hifft_pass_foresee(hifft_pass *pass, hifft_error *error) {
    if (!pass->on_gpu || pass->far)
        return HIFFT_OK;
    HIFFT_TRY(hifft_pass_prepare(pass, error));
    return hifft_gpu_foresee(pass->engine->gpu, pass, error);
}

hifft_status hifft_build_foreseen(hifft_engine *engine, hifft_error *error) {
    return engine->gpu ? hifft_gpu_build_foreseen(engine->gpu, error) : HIFFT_OK;
}

int hifft_pass_borrow_rows(const hifft_pass *pass, hifft_place place, hifft_block *block) {
    const hifft_action *load = pass->actions;
    if (!pass->updates_rows || load->window.matrix->place != place)
        return 0;
    block->buffer[load->buffer] = hifft_window_address(&load->window, block->first_line);
    block->stride[load->buffer] = load->window.matrix->width;
    return 1;
}

static void count_transforms(const hifft_pass *pass, bool on_gpu, const hifft_block *block) {
    hifft_info *info = &pass->engine->info;
    int64_t *total = on_gpu ? &info->gpu_lines : &info->cpu_lines;
    int64_t lines = 0;
    for (int i = 0; i < pass->action_count; i++)
        if (pass->actions[i].kind == HIFFT_ACTION_FFT &&
            hifft_action_covers(&pass->actions[i], block))
            lines += block->line_count;
#pragma omp atomic
    *total += lines;
#pragma omp atomic
    info->fused_lines += on_gpu && pass->fusion.teeth ? lines : 0;
}

static int64_t block_lines(const hifft_pass *pass, bool on_gpu) {
    return on_gpu ? pass->gpu_lines : hifft_cpu_block_lines(&pass->options);
}

hifft_status hifft_pass_run_lines(hifft_pass *pass, const hifft_worker *worker,
                                  const hifft_task *task, hifft_error *error) {
    const int64_t most = block_lines(pass, worker->is_gpu), end = task->first + task->count;
    for (int64_t line = task->first; line < end; line += most) {
        const hifft_block block = {.first_line = line,
                                   .line_count = hifft_min(most, end - line),
                                   .length = pass->options.length};
        HIFFT_TRY(worker->is_gpu ? hifft_gpu_run_block(pass, worker, block, error)
                                 : hifft_cpu_run_block(pass, worker, block, error));
        count_transforms(pass, worker->is_gpu, &block);
    }
    return HIFFT_OK;
}

/* One thread cannot keep up with a GPU, so its lines are shared with the team's assistants. */
static int exchange_in_parallel(const hifft_action *action, int64_t first_line, int64_t line_count,
                                char *bytes, int64_t stride_bytes) {
    const int64_t task_bytes =
        hifft_max(hifft_min(line_count * stride_bytes / ASSISTANT_SHARES, MOST_ASSISTANT_BYTES),
                  FEWEST_ASSISTANT_BYTES);
    const int64_t share = hifft_divide_up(task_bytes, stride_bytes);
    int stop = 0;
    for (int64_t line = 0; line < line_count; line += share) {
#pragma omp task shared(stop)
        if (action->io(action->context, first_line + line, hifft_min(share, line_count - line),
                       bytes + line * stride_bytes, stride_bytes)) {
#pragma omp atomic write
            stop = 1;
        }
    }
#pragma omp taskwait
    return stop;
}

hifft_status hifft_action_exchange(const hifft_action *action, const hifft_worker *worker,
                                   int64_t first_line, int64_t line_count, char *bytes,
                                   int64_t stride_bytes, hifft_error *error) {
    int stop = action->in_order && !hifft_team_await_turn(worker->team, first_line);
    if (!stop)
        stop = worker->is_gpu && !action->in_order
                   ? exchange_in_parallel(action, first_line, line_count, bytes, stride_bytes)
                   : action->io(action->context, first_line, line_count, bytes, stride_bytes);
    if (stop)
        return hifft_fail(error, HIFFT_STOPPED, "a source or sink stopped the pass");
    if (action->in_order)
        hifft_team_set_turn(worker->team, first_line + line_count);
    return HIFFT_OK;
}

static hifft_claim claim_lines(void *context, bool for_gpu, hifft_task *task) {
    line_queue *queue = context;
    const int64_t count = hifft_min(block_lines(queue->pass, for_gpu), queue->end - queue->next);
    *task = (hifft_task){.kind = HIFFT_TASK_LINES, .first = queue->next, .count = count};
    queue->next += count;
    return count ? HIFFT_CLAIMED : HIFFT_FINISHED;
}

static hifft_status execute_lines(void *context, const hifft_worker *worker, const hifft_task *task,
                                  hifft_error *error) {
    return hifft_pass_run_lines(((line_queue *)context)->pass, worker, task, error);
}

static hifft_status complete_lines(void *context, const hifft_task *task, hifft_error *error) {
    line_queue *queue = context;
    queue->done += task->count;
    if (queue->progress && queue->progress(queue->context, queue->done))
        return hifft_fail(error, HIFFT_STOPPED, "the progress function stopped the pass");
    return HIFFT_OK;
}

hifft_status hifft_pass_run_near(hifft_pass *pass, hifft_range lines, hifft_progress_fn *progress,
                                 void *context, hifft_error *error) {
    HIFFT_TRY(hifft_pass_prepare(pass, error));
    const int threads = (int)hifft_max(pass->engine->info.threads - pass->spares_a_thread, 1);
    line_queue queue = {.pass = pass,
                        .next = lines.first,
                        .end = lines.first + lines.count,
                        .progress = progress,
                        .context = context};
    const int streams = !pass->on_gpu ? 0 : pass->runs_alone ? 1 : HIFFT_GPU_STREAMS;
    const bool needs_assistants = pass->needs_bounce && !pass->on_cpu && threads > streams &&
                                  (!pass->runs_alone || pass->crossing_bytes * lines.count >
                                                            4 * (int64_t)FEWEST_ASSISTANT_BYTES);
    const hifft_job job = {.context = &queue,
                           .claim = claim_lines,
                           .execute = execute_lines,
                           .complete = complete_lines,
                           .cpu_workers = pass->on_cpu ? threads : 0,
                           .gpu_workers = streams,
                           .assistants = needs_assistants ? threads - streams : 0,
                           .first_turn = queue.next};
    const double start = omp_get_wtime();
    const hifft_status status = hifft_team_run(&job, error);
    hifft_pass_settle_accounts(pass, omp_get_wtime() - start);
    return status;
}

hifft_status hifft_pass_run_part(hifft_pass *pass, int64_t first_line, int64_t line_count,
                                 hifft_progress_fn *progress, void *context, hifft_error *error) {
    const hifft_pass_options *options = &pass->options;
    if (first_line < options->first_line || line_count < 1 ||
        line_count > options->first_line + options->line_count - first_line)
        return hifft_fail(error, HIFFT_INVALID, "expected some of the pass's lines");
    const bool is_far = pass->far && pass->status == HIFFT_OK;
    return (is_far ? hifft_pass_run_far : hifft_pass_run_near)(
        pass, (hifft_range){first_line, line_count}, progress, context, error);
}

hifft_status hifft_pass_run(hifft_pass *pass, hifft_progress_fn *progress, void *context,
                            hifft_error *error) {
    return hifft_pass_run_part(pass, pass->options.first_line, pass->options.line_count, progress,
                               context, error);
}

void hifft_pass_memory(const hifft_pass_options *options, int cpu_threads, int64_t *host_bytes,
                       int64_t *gpu_bytes) {
    hifft_pass_options own;
    *host_bytes = *gpu_bytes = INT64_MAX;
    if (hifft_read_options(&own, sizeof own, options, NULL) != HIFFT_OK)
        return;
    const int64_t line_bytes = own.length * hifft_value_bytes(own.precision);
    *host_bytes = hifft_cpu_memory(&own, cpu_threads);
    *gpu_bytes = own.gpu_block_bytes * HIFFT_GPU_BUFFERS * HIFFT_GPU_STREAMS;
    if (own.gpu_block_bytes)
        *host_bytes += HIFFT_GPU_STREAMS * hifft_gpu_bounce_bytes(own.gpu_block_bytes, line_bytes);
}
