/* Runs a pass's actions on a block, on one stream. */
#include <omp.h>
#include <string.h>

#include "device.h"
#include "kernels.h"
#include "matrix.h"
#include "pass.h"

typedef struct held_block {
    hifft_block block;
    hifft_pass *pass;
    const hifft_worker *worker;
    hifft_gpu *gpu;
    const hifft_stream *stream;
    int64_t value_bytes;
    bool is_transposed; /* in the buffers, as fused kernels want columns */
} held_block;

typedef struct rectangle {
    void *data;
    int64_t stride; /* in values */
    bool on_host, unpinned;
} rectangle;

static hifft_status await_stream(const held_block *held, hifft_error *error) {
    const hifft_stream *stream = held->stream;
    if (!held->pass->on_cpu)
        return hifft_cuda_check(cudaStreamSynchronize(stream->handle), "running a block", error);
    HIFFT_TRY(hifft_cuda_check(cudaEventRecord(stream->sleeper, stream->handle), "waiting", error));
    return hifft_cuda_check(cudaEventSynchronize(stream->sleeper), "running a block", error);
}

static cudaError_t copy_bytes(const held_block *held, void *to, int64_t to_stride, const void *from,
                              int64_t from_stride, int64_t rows, int64_t row_bytes) {
    cudaStream_t stream = held->stream->handle;
    if (rows == 1 || (to_stride == row_bytes && from_stride == row_bytes))
        return cudaMemcpyAsync(to, from, (size_t)(rows * row_bytes), cudaMemcpyDefault, stream);
    return cudaMemcpy2DAsync(to, (size_t)to_stride, from, (size_t)from_stride, (size_t)row_bytes,
                             (size_t)rows, cudaMemcpyDefault, stream);
}

/* Passes `count` rows on the GPU, `stride` bytes apart, through a fetch or emit action's function.
 */
static hifft_status exchange(const held_block *held, const hifft_action *action, char *own,
                             int64_t stride, int64_t first, int64_t count, hifft_error *error) {
    const int64_t bytes = action->line_bytes, most = held->gpu->bounce_bytes / bytes;
    char *bounce = held->stream->bounce;
    for (int64_t row = 0; row < count; row += most, own += most * stride) {
        const int64_t rows = hifft_min(most, count - row);
        if (action->kind == HIFFT_ACTION_EMIT)
            HIFFT_TRY(hifft_cuda_check(copy_bytes(held, bounce, bytes, own, stride, rows, bytes),
                                       "downloading", error));
        HIFFT_TRY(await_stream(held, error));
        HIFFT_TRY(
            hifft_action_exchange(action, held->worker, first + row, rows, bounce, bytes, error));
        if (action->kind == HIFFT_ACTION_FETCH)
            HIFFT_TRY(hifft_cuda_check(copy_bytes(held, own, stride, bounce, bytes, rows, bytes),
                                       "uploading", error));
    }
    return HIFFT_OK;
}

static hifft_status exchange_on_gpu(const held_block *held, const hifft_action *action,
                                    hifft_error *error) {
    const hifft_gpu_rows *rows = action->gpu_rows;
    const hifft_block *block = &held->block;
    HIFFT_TRY(hifft_gpu_check_holding(held->gpu, rows->data, error));
    char *theirs = (char *)rows->data + (block->first_line - rows->first_line) * rows->stride,
         *own = block->buffer[action->buffer];
    const int64_t stride = block->length * held->value_bytes, count = block->line_count;
    HIFFT_TRY(hifft_follow(held->stream->handle, rows->stream, held->stream->baton, error));
    HIFFT_TRY(hifft_cuda_check(
        action->kind == HIFFT_ACTION_FETCH
            ? copy_bytes(held, own, stride, theirs, rows->stride, count, action->line_bytes)
            : copy_bytes(held, theirs, rows->stride, own, stride, count, action->line_bytes),
        "copying lines", error));
    return hifft_follow(rows->stream, held->stream->handle, held->stream->baton, error);
}

typedef struct unpinned_rows {
    char *data;
    int64_t stride;
    bool are_written;
} unpinned_rows;

static int copy_unpinned(void *context, int64_t first, int64_t count, void *bounced,
                         int64_t bytes) {
    const unpinned_rows *rows = context;
    for (int64_t i = 0; i < count; i++) {
        char *stored = rows->data + (first + i) * rows->stride, *own = (char *)bounced + i * bytes;
        memcpy(rows->are_written ? stored : own, rows->are_written ? own : stored, (size_t)bytes);
    }
    return 0;
}

static hifft_status copy(const held_block *held, rectangle to, rectangle from, int64_t rows,
                         int64_t columns, hifft_error *error) {
    const int64_t bytes = held->value_bytes;
    if (to.unpinned || from.unpinned) {
        const rectangle host = to.unpinned ? to : from, own = to.unpinned ? from : to;
        unpinned_rows context = {host.data, host.stride * bytes, to.unpinned};
        const hifft_action action = {.kind = to.unpinned ? HIFFT_ACTION_EMIT : HIFFT_ACTION_FETCH,
                                     .io = copy_unpinned,
                                     .context = &context,
                                     .line_bytes = columns * bytes};
        return exchange(held, &action, own.data, own.stride * bytes, 0, rows, error);
    }
    const cudaError_t result =
        to.on_host || from.on_host
            ? copy_bytes(held, to.data, to.stride * bytes, from.data, from.stride * bytes, rows,
                         columns * bytes)
            : hifft_launch_copy(held->pass->options.precision, to.data, to.stride, from.data,
                                from.stride, rows, columns, held->stream->handle);
    return hifft_cuda_check(result, "copying lines", error);
}

/* A strip crosses the bus as it lies on the host, and waits in the idle work area. */
static hifft_status transpose(const held_block *held, rectangle to, rectangle from, int64_t rows,
                              int64_t columns, hifft_error *error) {
    const rectangle strip = {
        .data = hifft_stream_buffer(held->gpu, held->worker->index, HIFFT_WORK_AREA),
        .stride = from.on_host ? columns : rows};
    const rectangle source = from.on_host ? strip : from, target = to.on_host ? strip : to;
    if (from.on_host)
        HIFFT_TRY(copy(held, strip, from, rows, columns, error));
    HIFFT_TRY(hifft_cuda_check(hifft_launch_transpose(held->pass->options.precision, target.data,
                                                      target.stride, source.data, source.stride,
                                                      rows, columns, held->stream->handle),
                               "transposing", error));
    // NOLINTNEXTLINE(readability-suspicious-call-argument): the strip is transposed by now
    return to.on_host ? copy(held, to, strip, columns, rows, error) : HIFFT_OK;
}

static rectangle in_buffer(const held_block *held, const hifft_action *action) {
    char *buffer = held->block.buffer[action->buffer];
    const int64_t lines = held->block.line_count;
    const int64_t start = action->window.line_start * (held->is_transposed ? lines : 1);
    return (rectangle){.data = buffer + start * held->value_bytes,
                       .stride = held->is_transposed ? lines : held->block.length};
}

static rectangle in_matrix(const held_block *held, const hifft_action *action) {
    const hifft_matrix *matrix = action->window.matrix;
    const bool on_host = matrix->place == HIFFT_ON_HOST;
    return (rectangle){hifft_window_address(&action->window, held->block.first_line), matrix->width,
                       on_host, on_host && !matrix->pinned};
}

static hifft_status move_lines(const held_block *held, const hifft_action *action,
                               hifft_error *error) {
    const rectangle own = in_buffer(held, action), stored = in_matrix(held, action);
    const int64_t lines = held->block.line_count, values = action->window.count;
    const bool load = action->kind == HIFFT_ACTION_LOAD;
    const bool is_strip = action->window.axis == HIFFT_COLUMNS,
               from_strip = load ? is_strip : held->is_transposed;
    return (is_strip == held->is_transposed ? copy : transpose)(
        held, load ? own : stored, load ? stored : own, from_strip ? values : lines,
        from_strip ? lines : values, error);
}

static hifft_status transform(const held_block *held, const hifft_action *action, void *input,
                              void *output, hifft_error *error) {
    const hifft_gpu *gpu = held->gpu;
    return hifft_cufft_check(hifft_cufft_execute(&gpu->cufft, gpu->fft->plans[held->worker->index],
                                                 gpu->fft->precision, action->direction, input,
                                                 output),
                             "transforming", error);
}

static hifft_status run_action(const held_block *held, const hifft_action *action,
                               hifft_error *error) {
    switch (action->kind) {
    case HIFFT_ACTION_LOAD:
    case HIFFT_ACTION_STORE:
        return move_lines(held, action, error);
    case HIFFT_ACTION_CLEAR:
        return copy(held, in_buffer(held, action), (rectangle){0}, held->block.line_count,
                    action->window.count, error);
    case HIFFT_ACTION_FFT:
        break; /* queue_actions runs it, together with its neighbours */
    case HIFFT_ACTION_APPLY: {
        const int stop = action->on_gpu(action->arguments, &held->block);
        HIFFT_TRY(hifft_cuda_check(cudaGetLastError(), "launching an op", error));
        return stop ? hifft_fail(error, HIFFT_STOPPED, "an op stopped the pass") : HIFFT_OK;
    }
    case HIFFT_ACTION_FETCH:
    case HIFFT_ACTION_EMIT:
        if (action->gpu_rows)
            return exchange_on_gpu(held, action, error);
        return exchange(held, action, held->block.buffer[action->buffer],
                        held->block.length * held->value_bytes, held->block.first_line,
                        held->block.line_count, error);
    }
    return HIFFT_OK;
}

/* Whether cuFFT can read or write a move's rows where they lie, which saves the copy. */
static bool fft_reaches(const held_block *held, const hifft_action *move) {
    const rectangle stored = in_matrix(held, move);
    return !stored.on_host && stored.stride == held->block.length &&
           held->block.line_count == held->pass->gpu_lines;
}

static bool is_timed(const hifft_pass *pass) {
    return !pass->fusion.teeth && !pass->runs_alone;
}

static hifft_status mark(const held_block *held, int index, hifft_error *error) {
    const hifft_stream *stream = held->stream;
    return is_timed(held->pass)
               ? hifft_cuda_check(cudaEventRecord(stream->marks[index], stream->handle), "timing",
                                  error)
               : HIFFT_OK;
}

static hifft_status queue_actions(const held_block *held, int saved, hifft_error *error) {
    const hifft_pass *pass = held->pass;
    void *input = NULL; /* where the next FFT reads, if its load was left out */
    bool stored = false;
    for (int i = 0; i < pass->action_count; i++) {
        const hifft_action *action = &pass->actions[i];
        HIFFT_TRY(mark(held, i, error));
        if (stored || i < saved || i >= pass->action_count - saved ||
            !hifft_action_covers(action, &held->block))
            continue;
        if (hifft_pass_loads_into_fft(pass, i) && fft_reaches(held, action)) {
            input = in_matrix(held, action).data;
        } else if (action->kind == HIFFT_ACTION_FFT) {
            void *buffer = held->block.buffer[action->buffer];
            stored = !input && hifft_pass_stores_from_fft(pass, i) && fft_reaches(held, action + 1);
            HIFFT_TRY(transform(held, action, input ? input : buffer,
                                stored ? in_matrix(held, action + 1).data : buffer, error));
            input = NULL;
        } else {
            HIFFT_TRY(run_action(held, action, error));
        }
    }
    return mark(held, pass->action_count, error);
}

static hifft_status read_marks(const held_block *held, hifft_error *error) {
    const cudaEvent_t *marks = held->stream->marks;
    for (int i = 0; i < held->pass->action_count; i++) {
        float milliseconds = 0;
        HIFFT_TRY(hifft_cuda_check(cudaEventElapsedTime(&milliseconds, marks[i], marks[i + 1]),
                                   "timing", error));
        hifft_action_add_time(&held->pass->actions[i], (double)milliseconds / 1e3);
    }
    return HIFFT_OK;
}

static hifft_status launch_fused(void *context, hifft_launch *launch, hifft_error *error) {
    const held_block *held = context;
    return hifft_gpu_launch_fused(held->gpu, launch, held->stream->handle, error);
}

static hifft_status run_unfused(void *context, hifft_action *action, hifft_error *error) {
    return run_action(context, action, error);
}

static hifft_status queue_fused(held_block *held, hifft_error *error) {
    const hifft_driver driver = {
        held, launch_fused, run_unfused,
        hifft_stream_buffer(held->gpu, held->worker->index, HIFFT_WORK_AREA),
        hifft_work_lines(held->gpu, held->pass)};
    held->is_transposed = held->pass->fusion.by_columns;
    return hifft_fuser_run(&held->gpu->fuser, held->pass, &held->block, &driver, error);
}

hifft_status hifft_gpu_run_block(hifft_pass *pass, const hifft_worker *worker, hifft_block block,
                                 hifft_error *error) {
    const double start = omp_get_wtime();
    hifft_gpu *gpu = pass->engine->gpu;
    const hifft_stream *stream =
        &gpu->streams[pass->side_stream ? pass->side_stream : worker->index];
    block.buffer[HIFFT_MAIN] = hifft_stream_buffer(gpu, worker->index, HIFFT_MAIN);
    block.buffer[HIFFT_SECOND] = hifft_stream_buffer(gpu, worker->index, HIFFT_SECOND);
    block.stride[HIFFT_MAIN] = block.stride[HIFFT_SECOND] = block.length;
    const int saved = hifft_pass_borrow_rows(pass, HIFFT_ON_GPU, &block);
    block.stream = stream->handle;
    held_block held = {.block = block,
                       .pass = pass,
                       .worker = worker,
                       .gpu = gpu,
                       .stream = stream,
                       .value_bytes = hifft_value_bytes(pass->options.precision)};
    HIFFT_TRY(hifft_cuda_check(cudaSetDevice(gpu->ordinal), "being selected", error));
    const hifft_status status =
        pass->fusion.teeth ? queue_fused(&held, error) : queue_actions(&held, saved, error);
    if (status != HIFFT_OK) {
        cudaStreamSynchronize(stream->handle); /* the caller may free what queued work uses */
        return status;
    }
    if (!pass->is_queued)
        HIFFT_TRY(await_stream(&held, error));
    if (is_timed(pass))
        return read_marks(&held, error);
    hifft_pass_share_time(pass, &block, omp_get_wtime() - start);
    return HIFFT_OK;
}
