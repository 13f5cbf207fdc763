#include "gpu_parts.h"

#include <cuda_runtime_api.h>
#include <err.h>
#include <stdlib.h>

#include "cuda/cufft_loader.h"

enum { STREAMS = 4, LARGEST_BLOCK = 1 << 30 };

struct gpu_parts {
    bench_task task;
    hifft_cufft cufft;
    int64_t lines; /* in a block */
    char *whole;
    struct {
        cudaStream_t stream;
        cufftHandle plans[2]; /* by axis */
        char *block, *work;
    } lanes[STREAMS];
};

static void check(cudaError_t result) {
    if (result != cudaSuccess)
        errx(EXIT_FAILURE, "CUDA failed: %s", cudaGetErrorString(result));
}

static void check_cufft(cufftResult result) {
    if (result != CUFFT_SUCCESS)
        errx(EXIT_FAILURE, "cuFFT failed with code %d", (int)result);
}

/* The budget that HI-FFT gets from the same limit. */
static int64_t gpu_budget(const bench_task *task) {
    const hifft_options options = {
        .struct_size = sizeof options, .device = HIFFT_GPU, .gpu_memory = task->gpu_memory};
    hifft_engine *engine;
    hifft_error error;
    if (hifft_engine_create(&options, &engine, &error))
        errx(EXIT_FAILURE, "%s", error.message);
    const int64_t budget = hifft_engine_info(engine)->gpu_budget;
    hifft_engine_destroy(engine);
    return budget;
}

static void plan_lane(gpu_parts *parts, int index) {
    const hifft_cufft *cufft = &parts->cufft;
    __typeof__(*parts->lanes) *lane = &parts->lanes[index];
    long long size = parts->task.size;
    size_t work_bytes[2];
    check(cudaStreamCreate(&lane->stream));
    check_cufft(hifft_cufft_plan(cufft, parts->task.precision, size, parts->lines,
                                 &lane->plans[HIFFT_ROWS], &work_bytes[HIFFT_ROWS]));
    check_cufft(cufft->create(&lane->plans[HIFFT_COLUMNS]));
    check_cufft(cufft->set_auto_allocation(lane->plans[HIFFT_COLUMNS], 0));
    check_cufft(cufft->make_plan(lane->plans[HIFFT_COLUMNS], 1, &size, &size, parts->lines, 1,
                                 &size, parts->lines, 1,
                                 parts->task.precision == HIFFT_DOUBLE ? CUFFT_Z2Z : CUFFT_C2C,
                                 parts->lines, &work_bytes[HIFFT_COLUMNS]));
    check(
        cudaMalloc((void **)&lane->block, (size_t)(parts->lines * size * parts->task.value_bytes)));
    check(cudaMalloc((void **)&lane->work,
                     (size_t)hifft_max((int64_t)work_bytes[0], (int64_t)work_bytes[1]) + 1));
    for (int axis = 0; axis < 2; axis++) {
        check_cufft(cufft->set_stream(lane->plans[axis], lane->stream));
        check_cufft(cufft->set_work_area(lane->plans[axis], lane->work));
    }
}

gpu_parts *gpu_parts_plan(const bench_task *task, bool whole_if_fits) {
    gpu_parts *parts = bench_allocate(sizeof *parts, 1);
    parts->task = *task;
    int64_t budget = gpu_budget(task);
    hifft_error error;
    if (hifft_cufft_load(&parts->cufft, &error))
        errx(EXIT_FAILURE, "%s", error.message);
    if (whole_if_fits && bench_matrix_bytes(task) + LARGEST_BLOCK <= budget) {
        check(cudaMalloc((void **)&parts->whole, (size_t)bench_matrix_bytes(task)));
        budget -= bench_matrix_bytes(task);
    }
    const int64_t block_bytes = hifft_min(LARGEST_BLOCK, budget / STREAMS / 2);
    const int64_t lines = hifft_min(block_bytes / (task->size * task->value_bytes),
                                    hifft_divide_up(task->size, 2 * (int64_t)STREAMS));
    parts->lines = hifft_max(lines >= 32 ? lines - lines % 32 : lines, 1);
    for (int lane = 0; lane < STREAMS; lane++)
        plan_lane(parts, lane);
    return parts;
}

void gpu_parts_destroy(gpu_parts *parts) {
    for (int lane = 0; lane < STREAMS; lane++) {
        for (int axis = 0; axis < 2; axis++)
            parts->cufft.destroy(parts->lanes[lane].plans[axis]);
        cudaFree(parts->lanes[lane].block);
        cudaFree(parts->lanes[lane].work);
        cudaStreamDestroy(parts->lanes[lane].stream);
    }
    cudaFree(parts->whole);
    bench_free(parts, sizeof *parts);
}

void gpu_queue(const gpu_parts *parts, char *data, hifft_axis axis, int64_t first, int64_t end) {
    const int64_t size = parts->task.size, value_bytes = parts->task.value_bytes;
    const bool rows = axis == HIFFT_ROWS;
    const char *from = parts->whole && !rows ? parts->whole : data;
    char *to = parts->whole && rows ? parts->whole : data;
    const size_t pitch = (size_t)(size * value_bytes);
    const size_t block_pitch = rows ? pitch : (size_t)(parts->lines * value_bytes);
    for (int64_t line = first, block = 0; line < end; line += parts->lines, block++) {
        const __typeof__(*parts->lanes) *lane = &parts->lanes[block % STREAMS];
        const int64_t count = hifft_min(parts->lines, end - line);
        const int64_t offset = line * value_bytes * (rows ? size : 1);
        const size_t width = rows ? pitch : (size_t)(count * value_bytes);
        const size_t height = (size_t)(rows ? count : size);
        check(cudaMemcpy2DAsync(lane->block, block_pitch, from + offset, pitch, width, height,
                                cudaMemcpyDefault, lane->stream));
        check_cufft(hifft_cufft_execute(&parts->cufft, lane->plans[axis], parts->task.precision,
                                        HIFFT_FORWARD, lane->block, lane->block));
        check(cudaMemcpy2DAsync(to + offset, pitch, lane->block, block_pitch, width, height,
                                cudaMemcpyDefault, lane->stream));
    }
}

void gpu_await(void) {
    check(cudaDeviceSynchronize());
}

void gpu_pin(void *data, int64_t bytes) {
    check(cudaHostRegister(data, (size_t)bytes, cudaHostRegisterDefault));
}

void gpu_unpin(void *data) {
    check(cudaHostUnregister(data));
}
