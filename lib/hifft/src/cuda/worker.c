/* Runs a pass's steps on a block, on one stream. */
#include <string.h>

#include "device.h"
#include "kernels.h"
#include "matrix.h"
#include "pass.h"

typedef struct lane_block {
    hifft_block block;
    const hifft_pass *pass;
    const hifft_worker *worker;
    const hifft_gpu *gpu;
    const hifft_lane *lane;
    int64_t value_bytes;
} lane_block;

typedef struct rectangle {
    void *data;
    int64_t pitch; /* in values */
    bool on_host, unpinned;
} rectangle;

static hifft_status await_lane(const lane_block *held, hifft_error *error) {
    const hifft_lane *lane = held->lane;
    if (!held->pass->on_cpu)
        return hifft_cuda_check(cudaStreamSynchronize(lane->stream), "running a block", error);
    HIFFT_TRY(hifft_cuda_check(cudaEventRecord(lane->sleeper, lane->stream), "waiting", error));
    return hifft_cuda_check(cudaEventSynchronize(lane->sleeper), "running a block", error);
}

static cudaError_t copy_bytes(const lane_block *held, void *to, int64_t to_pitch, const void *from,
                              int64_t from_pitch, int64_t rows, int64_t row_bytes) {
    cudaStream_t stream = held->lane->stream;
    if (rows == 1 || (to_pitch == row_bytes && from_pitch == row_bytes))
        return cudaMemcpyAsync(to, from, (size_t)(rows * row_bytes), cudaMemcpyDefault, stream);
    return cudaMemcpy2DAsync(to, (size_t)to_pitch, from, (size_t)from_pitch, (size_t)row_bytes,
                             (size_t)rows, cudaMemcpyDefault, stream);
}

/* Passes `count` rows on the GPU, `pitch` bytes apart, through a fetch or emit step's function. */
static hifft_status exchange(const lane_block *held, const hifft_step *step, char *own,
                             int64_t pitch, int64_t first, int64_t count, hifft_error *error) {
    const int64_t bytes = step->line_bytes, most = held->gpu->staging_bytes / bytes;
    char *staging = held->lane->staging;
    for (int64_t row = 0; row < count; row += most, own += most * pitch) {
        const int64_t rows = hifft_min(most, count - row);
        if (step->kind == HIFFT_STEP_EMIT)
            HIFFT_TRY(hifft_cuda_check(copy_bytes(held, staging, bytes, own, pitch, rows, bytes),
                                       "downloading", error));
        HIFFT_TRY(await_lane(held, error));
        HIFFT_TRY(
            hifft_step_exchange(step, held->worker, first + row, rows, staging, bytes, error));
        if (step->kind == HIFFT_STEP_FETCH)
            HIFFT_TRY(hifft_cuda_check(copy_bytes(held, own, pitch, staging, bytes, rows, bytes),
                                       "uploading", error));
    }
    return HIFFT_OK;
}

typedef struct unpinned_rows {
    char *data;
    int64_t pitch;
    bool are_written;
} unpinned_rows;

static int copy_unpinned(void *context, int64_t first, int64_t count, void *staged, int64_t bytes) {
    const unpinned_rows *rows = context;
    for (int64_t i = 0; i < count; i++) {
        char *stored = rows->data + (first + i) * rows->pitch, *own = (char *)staged + i * bytes;
        memcpy(rows->are_written ? stored : own, rows->are_written ? own : stored, (size_t)bytes);
    }
    return 0;
}

static hifft_status copy(const lane_block *held, rectangle to, rectangle from, int64_t rows,
                         int64_t columns, hifft_error *error) {
    const int64_t bytes = held->value_bytes;
    if (to.unpinned || from.unpinned) {
        const rectangle host = to.unpinned ? to : from, own = to.unpinned ? from : to;
        unpinned_rows context = {host.data, host.pitch * bytes, to.unpinned};
        const hifft_step step = {.kind = to.unpinned ? HIFFT_STEP_EMIT : HIFFT_STEP_FETCH,
                                 .io = copy_unpinned,
                                 .context = &context,
                                 .line_bytes = columns * bytes};
        return exchange(held, &step, own.data, own.pitch * bytes, 0, rows, error);
    }
    const cudaError_t result =
        to.on_host || from.on_host
            ? copy_bytes(held, to.data, to.pitch * bytes, from.data, from.pitch * bytes, rows,
                         columns * bytes)
            : hifft_launch_copy(held->pass->options.precision, to.data, to.pitch, from.data,
                                from.pitch, rows, columns, held->lane->stream);
    return hifft_cuda_check(result, "copying lines", error);
}

/* A strip crosses the bus as it lies on the host, and waits in the idle work area. */
static hifft_status transpose(const lane_block *held, rectangle to, rectangle from, int64_t rows,
                              int64_t columns, hifft_error *error) {
    const rectangle strip = {.data =
                                 hifft_lane_buffer(held->gpu, held->worker->index, HIFFT_WORK_AREA),
                             .pitch = held->block.line_count};
    const rectangle source = from.on_host ? strip : from, target = to.on_host ? strip : to;
    if (from.on_host)
        HIFFT_TRY(copy(held, strip, from, rows, columns, error));
    HIFFT_TRY(hifft_cuda_check(hifft_launch_transpose(held->pass->options.precision, target.data,
                                                      target.pitch, source.data, source.pitch, rows,
                                                      columns, held->lane->stream),
                               "transposing", error));
    // NOLINTNEXTLINE(readability-suspicious-call-argument): the strip is transposed by now
    return to.on_host ? copy(held, to, strip, columns, rows, error) : HIFFT_OK;
}

static rectangle in_buffer(const lane_block *held, const hifft_step *step) {
    char *buffer = held->block.buffer[step->buffer];
    return (rectangle){.data = buffer + step->window.line_start * held->value_bytes,
                       .pitch = held->block.length};
}

static rectangle in_matrix(const lane_block *held, const hifft_step *step) {
    const hifft_matrix *matrix = step->window.matrix;
    const bool on_host = matrix->place == HIFFT_ON_HOST;
    return (rectangle){hifft_window_address(&step->window, held->block.first_line), matrix->width,
                       on_host, on_host && !matrix->pinned};
}

static hifft_status move_lines(const lane_block *held, const hifft_step *step, hifft_error *error) {
    const rectangle own = in_buffer(held, step), stored = in_matrix(held, step);
    const int64_t lines = held->block.line_count, values = step->window.count;
    const bool load = step->kind == HIFFT_STEP_LOAD;
    if (step->window.axis == HIFFT_ROWS)
        return copy(held, load ? own : stored, load ? stored : own, lines, values, error);
    return load ? transpose(held, own, stored, values, lines, error)
                : transpose(held, stored, own, lines, values, error);
}

static hifft_status transform(const lane_block *held, const hifft_step *step, void *input,
                              void *output, hifft_error *error) {
    const hifft_gpu *gpu = held->gpu;
    return hifft_cufft_check(hifft_cufft_execute(&gpu->cufft, gpu->fft->plans[held->worker->index],
                                                 gpu->fft->precision, step->direction, input,
                                                 output),
                             "transforming", error);
}

static hifft_status run_step(const lane_block *held, const hifft_step *step, hifft_error *error) {
    switch (step->kind) {
    case HIFFT_STEP_LOAD:
    case HIFFT_STEP_STORE:
        return move_lines(held, step, error);
    case HIFFT_STEP_CLEAR:
        return copy(held, in_buffer(held, step), (rectangle){0}, held->block.line_count,
                    step->window.count, error);
    case HIFFT_STEP_FFT:
        break; /* queue_steps runs it, together with its neighbours */
    case HIFFT_STEP_APPLY: {
        const int stop = step->on_gpu(step->arguments, &held->block);
        HIFFT_TRY(hifft_cuda_check(cudaGetLastError(), "launching a step", error));
        return stop ? hifft_fail(error, HIFFT_STOPPED, "a step stopped the pass") : HIFFT_OK;
    }
    case HIFFT_STEP_FETCH:
    case HIFFT_STEP_EMIT:
        return exchange(held, step, held->block.buffer[step->buffer],
                        held->block.length * held->value_bytes, held->block.first_line,
                        held->block.line_count, error);
    }
    return HIFFT_OK;
}

/* Whether cuFFT can read or write a move's rows where they lie, which saves the copy. */
static bool fft_reaches(const lane_block *held, const hifft_step *move) {
    const rectangle stored = in_matrix(held, move);
    return !stored.on_host && stored.pitch == held->block.length &&
           held->block.line_count == held->pass->gpu_lines;
}

static hifft_status queue_steps(const lane_block *held, int saved, hifft_error *error) {
    const hifft_pass *pass = held->pass;
    const hifft_lane *lane = held->lane;
    void *input = NULL; /* where the next FFT reads, if its load was left out */
    bool stored = false;
    for (int i = 0; i < pass->step_count; i++) {
        const hifft_step *step = &pass->steps[i];
        HIFFT_TRY(hifft_cuda_check(cudaEventRecord(lane->marks[i], lane->stream), "timing", error));
        if (stored || i < saved || i >= pass->step_count - saved ||
            !hifft_step_covers(step, &held->block))
            continue;
        if (hifft_pass_loads_into_fft(pass, i) && fft_reaches(held, step)) {
            input = in_matrix(held, step).data;
        } else if (step->kind == HIFFT_STEP_FFT) {
            void *buffer = held->block.buffer[step->buffer];
            stored = !input && hifft_pass_stores_from_fft(pass, i) && fft_reaches(held, step + 1);
            HIFFT_TRY(transform(held, step, input ? input : buffer,
                                stored ? in_matrix(held, step + 1).data : buffer, error));
            input = NULL;
        } else {
            HIFFT_TRY(run_step(held, step, error));
        }
    }
    return hifft_cuda_check(cudaEventRecord(lane->marks[pass->step_count], lane->stream), "timing",
                            error);
}

hifft_status hifft_gpu_run_block(hifft_pass *pass, const hifft_worker *worker, hifft_block block,
                                 hifft_error *error) {
    const hifft_gpu *gpu = pass->engine->gpu;
    const hifft_lane *lane = &gpu->lanes[worker->index];
    block.buffer[HIFFT_MAIN] = hifft_lane_buffer(gpu, worker->index, HIFFT_MAIN);
    block.buffer[HIFFT_SECOND] = hifft_lane_buffer(gpu, worker->index, HIFFT_SECOND);
    block.pitch[HIFFT_MAIN] = block.pitch[HIFFT_SECOND] = block.length;
    const int saved = hifft_pass_borrow_rows(pass, HIFFT_ON_GPU, &block);
    block.stream = lane->stream;
    const lane_block held = {.block = block,
                             .pass = pass,
                             .worker = worker,
                             .gpu = gpu,
                             .lane = lane,
                             .value_bytes = hifft_value_bytes(pass->options.precision)};
    HIFFT_TRY(hifft_cuda_check(cudaSetDevice(gpu->ordinal), "being selected", error));
    const hifft_status status = queue_steps(&held, saved, error);
    if (status != HIFFT_OK) {
        cudaStreamSynchronize(lane->stream); /* the caller may free what queued work uses */
        return status;
    }
    HIFFT_TRY(await_lane(&held, error));
    for (int i = 0; i < pass->step_count; i++) {
        float milliseconds = 0;
        HIFFT_TRY(hifft_cuda_check(
            cudaEventElapsedTime(&milliseconds, lane->marks[i], lane->marks[i + 1]), "timing",
            error));
        hifft_step_add_time(&pass->steps[i], (double)milliseconds / 1e3);
    }
    return HIFFT_OK;
}
