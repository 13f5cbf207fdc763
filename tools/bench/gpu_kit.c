#include "gpu_kit.h"

#include <cuda_runtime_api.h>
#include <err.h>
#include <stdlib.h>

#include "cuda/cufft_loader.h"

enum { STREAMS = 4, LARGEST_BLOCK = 1 << 30 };

typedef struct stream_kit {
    cudaStream_t stream;
    cufftHandle plans[2]; /* by axis */
    char *block, *work;
} stream_kit;

struct gpu_kit {
    bench_task task;
    hifft_cufft cufft;
    int64_t lines; /* in a block */
    char *whole;
    stream_kit streams[STREAMS];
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

static void plan_stream(gpu_kit *kit, int index) {
    const hifft_cufft *cufft = &kit->cufft;
    stream_kit *own = &kit->streams[index];
    long long size = kit->task.size;
    size_t work_bytes[2];
    check(cudaStreamCreate(&own->stream));
    check_cufft(hifft_cufft_plan(cufft, kit->task.precision, size, kit->lines,
                                 &own->plans[HIFFT_ROWS], &work_bytes[HIFFT_ROWS]));
    check_cufft(cufft->create(&own->plans[HIFFT_COLUMNS]));
    check_cufft(cufft->set_auto_allocation(own->plans[HIFFT_COLUMNS], 0));
    check_cufft(cufft->make_plan(own->plans[HIFFT_COLUMNS], 1, &size, &size, kit->lines, 1, &size,
                                 kit->lines, 1,
                                 kit->task.precision == HIFFT_DOUBLE ? CUFFT_Z2Z : CUFFT_C2C,
                                 kit->lines, &work_bytes[HIFFT_COLUMNS]));
    check(cudaMalloc((void **)&own->block, (size_t)(kit->lines * size * kit->task.value_bytes)));
    check(cudaMalloc((void **)&own->work,
                     (size_t)hifft_max((int64_t)work_bytes[0], (int64_t)work_bytes[1]) + 1));
    for (int axis = 0; axis < 2; axis++) {
        check_cufft(cufft->set_stream(own->plans[axis], own->stream));
        check_cufft(cufft->set_work_area(own->plans[axis], own->work));
    }
}

gpu_kit *gpu_kit_plan(const bench_task *task, bool whole_if_fits) {
    gpu_kit *kit = bench_allocate(sizeof *kit, 1);
    kit->task = *task;
    int64_t budget = gpu_budget(task);
    hifft_error error;
    if (hifft_cufft_load(&kit->cufft, &error))
        errx(EXIT_FAILURE, "%s", error.message);
    if (whole_if_fits && bench_matrix_bytes(task) + LARGEST_BLOCK <= budget) {
        check(cudaMalloc((void **)&kit->whole, (size_t)bench_matrix_bytes(task)));
        budget -= bench_matrix_bytes(task);
    }
    const int64_t block_bytes = hifft_min(LARGEST_BLOCK, budget / STREAMS / 2);
    const int64_t lines = hifft_min(block_bytes / (task->size * task->value_bytes),
                                    hifft_divide_up(task->size, 2 * (int64_t)STREAMS));
    kit->lines = hifft_max(lines >= 32 ? lines - lines % 32 : lines, 1);
    for (int i = 0; i < STREAMS; i++)
        plan_stream(kit, i);
    return kit;
}

void gpu_kit_destroy(gpu_kit *kit) {
    for (int i = 0; i < STREAMS; i++) {
        for (int axis = 0; axis < 2; axis++)
            kit->cufft.destroy(kit->streams[i].plans[axis]);
        cudaFree(kit->streams[i].block);
        cudaFree(kit->streams[i].work);
        cudaStreamDestroy(kit->streams[i].stream);
    }
    cudaFree(kit->whole);
    bench_free(kit, sizeof *kit);
}

void gpu_queue(const gpu_kit *kit, char *data, hifft_axis axis, int64_t first, int64_t end) {
    const int64_t size = kit->task.size, value_bytes = kit->task.value_bytes;
    const bool rows = axis == HIFFT_ROWS;
    const char *from = kit->whole && !rows ? kit->whole : data;
    char *to = kit->whole && rows ? kit->whole : data;
    const size_t stride = (size_t)(size * value_bytes);
    const size_t block_stride = rows ? stride : (size_t)(kit->lines * value_bytes);
    for (int64_t line = first, block = 0; line < end; line += kit->lines, block++) {
        const stream_kit *own = &kit->streams[block % STREAMS];
        const int64_t count = hifft_min(kit->lines, end - line);
        const int64_t offset = line * value_bytes * (rows ? size : 1);
        const size_t width = rows ? stride : (size_t)(count * value_bytes);
        const size_t height = (size_t)(rows ? count : size);
        check(cudaMemcpy2DAsync(own->block, block_stride, from + offset, stride, width, height,
                                cudaMemcpyDefault, own->stream));
        check_cufft(hifft_cufft_execute(&kit->cufft, own->plans[axis], kit->task.precision,
                                        HIFFT_FORWARD, own->block, own->block));
        check(cudaMemcpy2DAsync(to + offset, stride, own->block, block_stride, width, height,
                                cudaMemcpyDefault, own->stream));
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
