/* The buffers, events and cuFFT plans that a pass needs on the GPU. They are kept between passes.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "device.h"
#include "matrix.h"
#include "os/memory.h"
#include "pass.h"

/* Strips of columns cross the bus at full speed from about a thousand columns. */
#define LARGEST_DEFAULT_BLOCK (INT64_C(1) << 30)
/* cuFFT's work area is several lines a line at lengths with a large prime factor. */
enum { FEWEST_DEFAULT_LINES = 16, BUFFER_ALIGNMENT = 256 };

/* A queued pass cannot be cancelled, and reports its progress early. */
enum { MOST_BYTES_ALONE = 4 << 20, MOST_VALUES_QUEUED = 1 << 26 };

static bool has_fft(const hifft_pass *pass) {
    return pass->has_fft[HIFFT_FORWARD] || pass->has_fft[HIFFT_INVERSE];
}

static int64_t line_bytes(const hifft_pass *pass) {
    return pass->options.length * hifft_value_bytes(pass->options.precision);
}

static void drop_buffers(hifft_gpu *gpu) {
    for (int i = 0; i < HIFFT_GPU_BUFFERS; i++) {
        hifft_gpu_free(gpu, gpu->buffers[i], HIFFT_GPU_STREAMS * gpu->block_bytes);
        gpu->buffers[i] = NULL;
    }
    gpu->block_bytes = 0;
}

static void drop_bounce(hifft_gpu *gpu) {
    for (hifft_stream *stream = gpu->streams; stream < gpu->streams + HIFFT_GPU_STREAMS; stream++) {
        if (stream->bounce_pinned)
            hifft_unpin(stream->bounce);
        os_free_pages(stream->bounce, gpu->bounce_bytes);
        stream->bounce = NULL;
        stream->bounce_pinned = false;
    }
    gpu->bounce_bytes = 0;
}

static void drop_plans(const hifft_gpu *gpu, hifft_gpu_fft *fft) {
    while (fft->plan_count > 0)
        gpu->cufft.destroy(fft->plans[--fft->plan_count]);
}

void hifft_gpu_drop_workspace(hifft_gpu *gpu) {
    while (gpu->ffts) {
        hifft_gpu_fft *fft = gpu->ffts;
        gpu->ffts = fft->next;
        drop_plans(gpu, fft);
        free(fft);
    }
    for (hifft_stream *stream = gpu->streams; stream < gpu->streams + HIFFT_GPU_STREAMS; stream++) {
        while (stream->mark_count > 0)
            cudaEventDestroy(stream->marks[--stream->mark_count]);
        free(stream->marks);
        stream->marks = NULL;
    }
    drop_bounce(gpu);
    drop_buffers(gpu);
}

/* Few enough that every stream gets some, and CPU workers too. A power of two, so that passes of
 * similar sizes share their plans. */
static int64_t fair_lines(const hifft_pass *pass) {
    const int64_t shares = (int64_t)HIFFT_GPU_STREAMS * (pass->on_cpu ? 4 : 1);
    int64_t lines = 8;
    /* One row of a strip of columns must fit a bounce buffer. */
    const int64_t most = HIFFT_BOUNCE_BYTES / hifft_value_bytes(HIFFT_DOUBLE);
    while (lines * shares < pass->options.line_count && lines < most)
        lines *= 2;
    return lines;
}

static int64_t choose_block_bytes(const hifft_gpu *gpu, const hifft_pass *pass) {
    if (pass->options.gpu_block_bytes)
        return pass->options.gpu_block_bytes / BUFFER_ALIGNMENT * BUFFER_ALIGNMENT;
    int64_t available = hifft_gpu_unused(gpu), buffers = pass->buffer_count + 1;
    for (int i = 0; i < HIFFT_GPU_BUFFERS; i++)
        available += gpu->buffers[i] ? HIFFT_GPU_STREAMS * gpu->block_bytes : 0;
    const int64_t most_lines =
        hifft_min(fair_lines(pass), LARGEST_DEFAULT_BLOCK / line_bytes(pass));
    const int64_t wanted = hifft_max(most_lines, FEWEST_DEFAULT_LINES) * line_bytes(pass);
    const int64_t affordable = available / (buffers * HIFFT_GPU_STREAMS);
    return hifft_min(hifft_max(wanted + BUFFER_ALIGNMENT - 1, gpu->block_bytes), affordable) /
           BUFFER_ALIGNMENT * BUFFER_ALIGNMENT;
}

static hifft_status ensure_buffers(hifft_gpu *gpu, const hifft_pass *pass, hifft_error *error) {
    const int64_t block_bytes = choose_block_bytes(gpu, pass);
    if (block_bytes < line_bytes(pass) || block_bytes > gpu->info->gpu_budget)
        return hifft_fail(error, HIFFT_NO_MEMORY,
                          "a GPU budget of %" PRId64 " bytes, in buffers of %" PRId64
                          ", cannot hold lines of %" PRId64 " bytes",
                          gpu->info->gpu_budget, block_bytes, line_bytes(pass));
    if (block_bytes != gpu->block_bytes)
        drop_buffers(gpu);
    gpu->block_bytes = block_bytes;
    const int64_t bytes = HIFFT_GPU_STREAMS * block_bytes;
    for (int i = 0; i < HIFFT_GPU_BUFFERS; i++) {
        if (gpu->buffers[i] || (i == HIFFT_SECOND && pass->buffer_count == 1))
            continue;
        HIFFT_TRY(hifft_gpu_allocate(gpu, bytes, (void **)&gpu->buffers[i], error));
        /* A short block is transformed as a full one, which reads the rest of the buffer. */
        HIFFT_TRY(hifft_cuda_check(
            cudaMemsetAsync(gpu->buffers[i], 0, (size_t)bytes, gpu->streams[0].handle),
            "clearing a buffer", error));
        HIFFT_TRY(hifft_gpu_wait(gpu, error));
    }
    return HIFFT_OK;
}

static hifft_status ensure_bounce(hifft_gpu *gpu, const hifft_pass *pass, hifft_error *error) {
    const int64_t bytes = hifft_gpu_bounce_bytes(gpu->block_bytes, line_bytes(pass));
    if (!pass->needs_bounce || bytes <= gpu->bounce_bytes)
        return HIFFT_OK;
    drop_bounce(gpu);
    gpu->bounce_bytes = bytes;
    for (hifft_stream *stream = gpu->streams; stream < gpu->streams + HIFFT_GPU_STREAMS; stream++) {
        stream->bounce = os_allocate_pages(bytes);
        if (!stream->bounce) {
            drop_bounce(gpu);
            return hifft_fail(error, HIFFT_NO_MEMORY,
                              "no host memory for the GPU's bounce buffers");
        }
        stream->bounce_pinned = hifft_pin(stream->bounce, bytes);
    }
    return HIFFT_OK;
}

static hifft_status ensure_marks(hifft_stream *stream, int count, hifft_error *error) {
    if (count <= stream->mark_count)
        return HIFFT_OK;
    cudaEvent_t *marks = realloc(stream->marks, (size_t)count * sizeof(cudaEvent_t));
    if (!marks)
        return hifft_fail(error, HIFFT_NO_MEMORY, "no memory for GPU events");
    stream->marks = marks;
    for (; stream->mark_count < count; stream->mark_count++)
        HIFFT_TRY(hifft_cuda_check(cudaEventCreate(&marks[stream->mark_count]), "making an event",
                                   error));
    return HIFFT_OK;
}

static hifft_status make_plans(const hifft_gpu *gpu, hifft_gpu_fft *fft, hifft_error *error) {
    while (fft->plan_count < HIFFT_GPU_STREAMS) {
        cufftHandle *plan = &fft->plans[fft->plan_count];
        size_t work_bytes = 0;
        HIFFT_TRY(hifft_cufft_check(hifft_cufft_plan(&gpu->cufft, fft->precision, fft->length,
                                                     fft->lines, plan, &work_bytes),
                                    "planning", error));
        cudaStream_t stream = gpu->streams[fft->plan_count++].handle;
        HIFFT_TRY(hifft_cufft_check(gpu->cufft.set_stream(*plan, stream), "planning", error));
        const int64_t excess = hifft_divide_up((int64_t)work_bytes, gpu->block_bytes);
        if (excess <= 1)
            continue;
        drop_plans(gpu, fft);
        if (fft->lines == 1)
            return hifft_fail(error, HIFFT_NO_MEMORY,
                              "cuFFT needs a work area of %zu bytes, and buffers hold %" PRId64,
                              work_bytes, gpu->block_bytes);
        fft->lines = hifft_max(fft->lines / excess, 1);
        if (fft->lines > 8)
            fft->lines -= fft->lines % 8;
    }
    return HIFFT_OK;
}

static hifft_status ensure_fft(hifft_gpu *gpu, hifft_pass *pass, hifft_error *error) {
    const hifft_gpu_fft wanted = {.next = gpu->ffts,
                                  .precision = pass->options.precision,
                                  .length = pass->options.length,
                                  .wanted_lines = pass->gpu_lines,
                                  .block_bytes = gpu->block_bytes,
                                  .lines = pass->gpu_lines};
    hifft_gpu_fft *fft = gpu->ffts;
    while (fft && (fft->precision != wanted.precision || fft->length != wanted.length ||
                   fft->wanted_lines != wanted.lines || fft->block_bytes != wanted.block_bytes))
        fft = fft->next;
    if (!fft) {
        fft = malloc(sizeof *fft);
        if (!fft)
            return hifft_fail(error, HIFFT_NO_MEMORY, "no memory for an FFT plan");
        *fft = wanted;
        gpu->ffts = fft;
    }
    HIFFT_TRY(make_plans(gpu, fft, error));
    for (int stream = 0; stream < HIFFT_GPU_STREAMS; stream++)
        HIFFT_TRY(hifft_cufft_check(
            gpu->cufft.set_work_area(fft->plans[stream],
                                     hifft_stream_buffer(gpu, stream, HIFFT_WORK_AREA)),
            "setting a work area", error));
    gpu->fft = fft;
    pass->gpu_lines = fft->lines;
    return HIFFT_OK;
}

/* Streams take turns so that copies overlap kernels. With little to copy, one stream is quicker. */
static bool is_better_alone(const hifft_pass *pass) {
    for (const hifft_action *action = pass->actions; action < pass->actions + pass->action_count;
         action++)
        if (action->op && action->op->is_slow)
            return false;
    return !pass->on_cpu && !pass->far &&
           pass->crossing_bytes <= MOST_BYTES_ALONE / pass->options.line_count;
}

static void choose_kernels(hifft_gpu *gpu, hifft_pass *pass) {
    pass->fusion = (hifft_fusion){0};
    pass->runs_alone = false;
    const bool fuses = gpu->speed.can_fuse && (pass->options.fuses || gpu->always_fuses) &&
                       pass->options.precision == HIFFT_SINGLE &&
                       hifft_work_lines(gpu, pass) >= HIFFT_STRIP_LINES;
    if (fuses)
        hifft_fuser_consider(&gpu->fuser, pass);
    pass->runs_alone = fuses && (pass->fusion.teeth || !has_fft(pass)) && is_better_alone(pass);
    pass->is_queued = pass->runs_alone && pass->options.returns_early && !pass->crossing_bytes &&
                      pass->options.line_count <= MOST_VALUES_QUEUED / pass->options.length;
}

/* A side stream begins after all that the first has, and stays apart until that gets more. */
static hifft_status choose_stream(hifft_gpu *gpu, hifft_pass *pass, hifft_error *error) {
    const int strand = pass->options.strand;
    pass->side_stream = strand > 0 && pass->is_queued && hifft_is_one_launch(gpu, pass)
                            ? 1 + (strand - 1) % (HIFFT_GPU_STREAMS - 1)
                            : 0;
    hifft_stream *side = &gpu->streams[pass->side_stream];
    if (!pass->side_stream)
        return hifft_gpu_join(gpu, error);
    if (!side->is_apart)
        HIFFT_TRY(hifft_follow(side->handle, gpu->streams[0].handle, side->baton, error));
    side->is_apart = true;
    return HIFFT_OK;
}

hifft_status hifft_gpu_prepare(hifft_gpu *gpu, hifft_pass *pass, hifft_error *error) {
    HIFFT_TRY(hifft_cuda_check(cudaSetDevice(gpu->ordinal), "being selected", error));
    HIFFT_TRY(ensure_buffers(gpu, pass, error));
    HIFFT_TRY(ensure_bounce(gpu, pass, error));
    for (int stream = 0; stream < HIFFT_GPU_STREAMS; stream++)
        HIFFT_TRY(ensure_marks(&gpu->streams[stream], pass->action_count + 1, error));
    choose_kernels(gpu, pass);
    /* Strips of columns then start on whole memory transactions. */
    const int64_t lines =
        hifft_min(hifft_work_lines(gpu, pass), pass->runs_alone ? INT64_MAX : fair_lines(pass));
    const int64_t unit = lines >= 128 ? 32 : lines >= 8 ? 8 : 1;
    pass->gpu_lines =
        pass->runs_alone && lines >= pass->options.line_count ? lines : lines - lines % unit;
    HIFFT_TRY(choose_stream(gpu, pass, error));
    return has_fft(pass) && !pass->fusion.teeth ? ensure_fft(gpu, pass, error) : HIFFT_OK;
}
