/* Opens the GPU and keeps its memory budget. */
#include "device.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engine.h"
#include "kernels.h"

enum { PIECE_BYTES = 128 << 10, FEWEST_BOUNCED_BYTES = 1 << 20 };

/* Set aside from a memory limit for the context, kernels and cuFFT's tables; and from the free
 * memory, which is read once the context exists, for the last two. */
#define OVERHEAD_BYTES (INT64_C(768) << 20)
#define LATE_OVERHEAD_BYTES (INT64_C(256) << 20)

hifft_status hifft_cuda_check(cudaError_t result, const char *doing, hifft_error *error) {
    if (result == cudaSuccess)
        return HIFFT_OK;
    cudaGetLastError(); /* or the next launch would report it again */
    return hifft_fail(error, result == cudaErrorMemoryAllocation ? HIFFT_NO_MEMORY : HIFFT_FAILED,
                      "the GPU failed while %s: %s", doing, cudaGetErrorString(result));
}

hifft_status hifft_cufft_check(cufftResult result, const char *doing, hifft_error *error) {
    if (result == CUFFT_SUCCESS)
        return HIFFT_OK;
    return hifft_fail(error, result == CUFFT_ALLOC_FAILED ? HIFFT_NO_MEMORY : HIFFT_FAILED,
                      "cuFFT failed while %s, with code %d", doing, (int)result);
}

/* `sharing` gets the number of the node's ranks on that device. */
static hifft_status find_device(const hifft_ranks_info *node, int *ordinal, int *sharing,
                                hifft_error *error) {
    int driver = 0, devices = 0;
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
        return hifft_fail(error, HIFFT_NO_GPU, HIFFT_NO_DRIVER);
    cudaError_t result = cudaGetDeviceCount(&devices);
    if (result == cudaSuccess && node->local_count > 1)
        result = cudaSetDevice(node->local_rank % devices);
    if (result == cudaSuccess)
        result = cudaGetDevice(ordinal);
    if (result != cudaSuccess)
        return hifft_fail(error, HIFFT_NO_GPU, "%s", cudaGetErrorString(result));
    *sharing = (int)hifft_divide_up(node->local_count, devices);
    return HIFFT_OK;
}

static hifft_status read_rates(hifft_gpu *gpu, const struct cudaDeviceProp *device,
                               hifft_error *error) {
    const enum cudaDeviceAttr wanted[] = {cudaDevAttrClockRate, cudaDevAttrMemoryClockRate,
                                          cudaDevAttrSingleToDoublePrecisionPerfRatio};
    int values[3];
    for (int i = 0; i < 3; i++)
        HIFFT_TRY(hifft_cuda_check(cudaDeviceGetAttribute(&values[i], wanted[i], gpu->ordinal),
                                   "starting", error));
    /* Clocks are in kilohertz, and memory moves two bits a pin in each cycle. */
    const int lanes = device->major < 8 || (device->major == 8 && device->minor == 0) ? 64 : 128;
    gpu->speed.rate = 1e3 * values[0] * device->multiProcessorCount * lanes;
    gpu->speed.bandwidth = 1e3 * values[1] * device->memoryBusWidth / 4;
    gpu->speed.double_rate = gpu->speed.rate / (double)hifft_max(values[2], 1);
    return HIFFT_OK;
}

static hifft_status open_device(hifft_gpu *gpu, const hifft_options *options,
                                const hifft_ranks_info *node, hifft_error *error) {
    const int64_t memory_limit = options->gpu_memory;
    int sharing = 1;
    HIFFT_TRY(find_device(node, &gpu->ordinal, &sharing, error));
    HIFFT_TRY(hifft_cufft_load(&gpu->cufft, error));
    struct cudaDeviceProp properties;
    size_t free_bytes, total_bytes;
    HIFFT_TRY(hifft_cuda_check(cudaMemGetInfo(&free_bytes, &total_bytes), "starting", error));
    HIFFT_TRY(
        hifft_cuda_check(cudaGetDeviceProperties(&properties, gpu->ordinal), "starting", error));
    hifft_error cause;
    if (hifft_cuda_check(hifft_find_kernels(), "loading code", &cause) != HIFFT_OK)
        return hifft_fail(error, HIFFT_NO_GPU,
                          "%.60s (compute capability %d.%d) cannot run this build; build with "
                          "CMAKE_CUDA_ARCHITECTURES=%d%d: %.100s",
                          properties.name, properties.major, properties.minor, properties.major,
                          properties.minor, cause.message);
    for (hifft_stream *stream = gpu->streams; stream < gpu->streams + HIFFT_GPU_STREAMS; stream++) {
        HIFFT_TRY(
            hifft_cuda_check(cudaStreamCreateWithFlags(&stream->handle, cudaStreamNonBlocking),
                             "making a stream", error));
        HIFFT_TRY(
            hifft_cuda_check(cudaEventCreateWithFlags(&stream->sleeper, cudaEventBlockingSync |
                                                                            cudaEventDisableTiming),
                             "making an event", error));
        HIFFT_TRY(hifft_cuda_check(cudaEventCreateWithFlags(&stream->baton, cudaEventDisableTiming),
                                   "making an event", error));
    }
    int64_t budget = (int64_t)free_bytes - LATE_OVERHEAD_BYTES;
    if (memory_limit || sharing > 1)
        budget = hifft_min(
            budget,
            hifft_min(memory_limit ? memory_limit : INT64_MAX, (int64_t)total_bytes) / sharing -
                OVERHEAD_BYTES);
    snprintf(gpu->name, sizeof gpu->name, "%s", properties.name);
    gpu->info->gpu_name = gpu->name;
    gpu->info->gpu_budget = hifft_max(budget, 0);
    gpu->info->gpu_overhead = OVERHEAD_BYTES;
    HIFFT_TRY(read_rates(gpu, &properties, error));
    return hifft_gpu_open_fuser(gpu, &properties, options->kernel_folder, error);
}

hifft_status hifft_gpu_create(const hifft_options *options, const hifft_ranks_info *node,
                              hifft_info *info, hifft_gpu **gpu, hifft_error *error) {
    hifft_gpu *made = calloc(1, sizeof *made);
    if (!made)
        return hifft_fail(error, HIFFT_NO_MEMORY, "no memory for the GPU workers");
    made->info = info;
    const hifft_status status = open_device(made, options, node, error);
    if (status == HIFFT_OK)
        *gpu = made;
    else
        hifft_gpu_destroy(made);
    return status;
}

hifft_gpu_speed hifft_engine_gpu_speed(const hifft_engine *engine) {
    return engine->gpu ? engine->gpu->speed : (hifft_gpu_speed){0};
}

static void free_spares(hifft_gpu *gpu) {
    while (gpu->spare_count > 0)
        cudaFree(gpu->spares[--gpu->spare_count].memory);
}

void hifft_gpu_destroy(hifft_gpu *gpu) {
    if (!gpu)
        return;
    free_spares(gpu);
    hifft_gpu_close_fuser(gpu);
    hifft_gpu_drop_workspace(gpu);
    for (hifft_stream *stream = gpu->streams; stream < gpu->streams + HIFFT_GPU_STREAMS; stream++) {
        if (stream->sleeper)
            cudaEventDestroy(stream->sleeper);
        if (stream->baton)
            cudaEventDestroy(stream->baton);
        if (stream->handle)
            cudaStreamDestroy(stream->handle);
    }
    free(gpu);
}

int64_t hifft_gpu_unused(const hifft_gpu *gpu) {
    return gpu->info->gpu_budget - gpu->used;
}

hifft_status hifft_follow(cudaStream_t later, cudaStream_t earlier, cudaEvent_t baton,
                          hifft_error *error) {
    cudaError_t result = cudaEventRecord(baton, earlier);
    if (result == cudaSuccess)
        result = cudaStreamWaitEvent(later, baton, 0);
    return hifft_cuda_check(result, "taking its turn after another stream", error);
}

hifft_status hifft_gpu_join(hifft_gpu *gpu, hifft_error *error) {
    for (hifft_stream *side = gpu->streams + 1; side < gpu->streams + HIFFT_GPU_STREAMS; side++) {
        if (side->is_apart)
            HIFFT_TRY(hifft_follow(gpu->streams[0].handle, side->handle, side->baton, error));
        side->is_apart = false;
    }
    return HIFFT_OK;
}

static bool is_unpinned(const void *memory) {
    struct cudaPointerAttributes facts;
    return hifft_cuda_check(cudaPointerGetAttributes(&facts, memory), "asking", NULL) == HIFFT_OK &&
           facts.type == cudaMemoryTypeUnregistered;
}

/* CUDA would copy unpinned memory on one thread, which is several times slower than the bus. */
static hifft_status fill_by_bouncing(const hifft_gpu *gpu, char *memory, const char *contents,
                                     int64_t bytes, hifft_error *error) {
    const hifft_stream *stream = gpu->streams;
    for (int64_t done = 0; done < bytes; done += gpu->bounce_bytes) {
        const int64_t count = hifft_min(gpu->bounce_bytes, bytes - done);
#pragma omp parallel for schedule(dynamic) num_threads(gpu->info->threads)
        for (int64_t at = 0; at < count; at += PIECE_BYTES)
            memcpy(stream->bounce + at, contents + done + at,
                   (size_t)hifft_min(PIECE_BYTES, count - at));
        HIFFT_TRY(hifft_copy_across(memory + done, stream->bounce, count, stream->handle, error));
    }
    return HIFFT_OK;
}

hifft_status hifft_gpu_fill(hifft_gpu *gpu, void *memory, const void *contents, int64_t bytes,
                            hifft_error *error) {
    HIFFT_TRY(hifft_cuda_check(cudaSetDevice(gpu->ordinal), "being selected", error));
    HIFFT_TRY(hifft_gpu_join(gpu, error));
    if (hifft_min(bytes, gpu->bounce_bytes) >= FEWEST_BOUNCED_BYTES && gpu->info->threads > 1 &&
        gpu->streams[0].bounce_pinned && is_unpinned(contents))
        return fill_by_bouncing(gpu, memory, contents, bytes, error);
    return hifft_copy_across(memory, contents, bytes, gpu->streams[0].handle, error);
}

hifft_status hifft_gpu_wait(hifft_gpu *gpu, hifft_error *error) {
    HIFFT_TRY(hifft_gpu_join(gpu, error));
    return hifft_cuda_check(cudaStreamSynchronize(gpu->streams[0].handle), "running a block",
                            error);
}

static void *take_spare(hifft_gpu *gpu, int64_t bytes) {
    for (int i = 0; i < gpu->spare_count; i++) {
        void *memory = gpu->spares[i].memory;
        if (gpu->spares[i].bytes == bytes) {
            gpu->spares[i] = gpu->spares[--gpu->spare_count];
            return memory;
        }
    }
    return NULL;
}

hifft_status hifft_gpu_allocate(hifft_gpu *gpu, int64_t bytes, void **memory, hifft_error *error) {
    *memory = take_spare(gpu, bytes);
    if (!*memory) {
        if (bytes > hifft_gpu_unused(gpu))
            return hifft_fail(error, HIFFT_NO_MEMORY,
                              "%" PRId64 " bytes of GPU memory are needed, and %" PRId64
                              " are left",
                              bytes, hifft_gpu_unused(gpu));
        HIFFT_TRY(hifft_cuda_check(cudaSetDevice(gpu->ordinal), "being selected", error));
        free_spares(gpu);
        HIFFT_TRY(hifft_cuda_check(cudaMalloc(memory, (size_t)bytes), "allocating memory", error));
    }
    gpu->used += bytes;
    gpu->info->gpu_peak = hifft_max(gpu->info->gpu_peak, gpu->used);
    return HIFFT_OK;
}

void hifft_gpu_set_aside(hifft_gpu *gpu, void *memory, int64_t bytes) {
    if (gpu->spare_count == HIFFT_MOST_SPARES) {
        hifft_gpu_free(gpu, memory, bytes);
        return;
    }
    gpu->spares[gpu->spare_count].memory = memory;
    gpu->spares[gpu->spare_count++].bytes = bytes;
    gpu->used -= bytes;
}

void hifft_gpu_free(hifft_gpu *gpu, void *memory, int64_t bytes) {
    if (!memory)
        return;
    cudaFree(memory);
    gpu->used -= bytes;
}

int hifft_pin(void *memory, int64_t bytes) {
    const cudaError_t result = cudaHostRegister(memory, (size_t)bytes, cudaHostRegisterDefault);
    return hifft_cuda_check(result, "pinning", NULL) == HIFFT_OK;
}

void hifft_unpin(void *memory) {
    cudaHostUnregister(memory);
}

int hifft_gpu_holding(const void *memory) {
    struct cudaPointerAttributes facts;
    if (hifft_cuda_check(cudaPointerGetAttributes(&facts, memory), "asking", NULL) != HIFFT_OK)
        return -1;
    return facts.type == cudaMemoryTypeDevice || facts.type == cudaMemoryTypeManaged ? facts.device
                                                                                     : -1;
}

hifft_status hifft_gpu_check_holding(const hifft_gpu *gpu, const void *memory, hifft_error *error) {
    if (gpu && hifft_gpu_holding(memory) == gpu->ordinal)
        return HIFFT_OK;
    return hifft_fail(error, HIFFT_INVALID,
                      "found an array elsewhere than on the GPU that does the work; "
                      "CUDA_VISIBLE_DEVICES picks the GPU");
}

hifft_status hifft_await_array(hifft_engine *engine, const void *memory, void *stream,
                               hifft_error *error) {
    HIFFT_TRY(hifft_gpu_check_holding(engine->gpu, memory, error));
    return hifft_cuda_check(cudaStreamSynchronize(stream), "finishing earlier work", error);
}

hifft_status hifft_copy_across(void *to, const void *from, int64_t bytes, void *stream,
                               hifft_error *error) {
    const cudaError_t result = cudaMemcpyAsync(to, from, (size_t)bytes, cudaMemcpyDefault, stream);
    return hifft_cuda_check(result == cudaSuccess ? cudaStreamSynchronize(stream) : result,
                            "copying to or from the host", error);
}

hifft_status hifft_gpu_adopt(hifft_gpu *gpu, const void *memory, bool *is_on_gpu,
                             hifft_error *error) {
    const int holder = hifft_gpu_holding(memory);
    if (!(*is_on_gpu = holder >= 0))
        return HIFFT_OK;
    if (holder != gpu->ordinal)
        return hifft_fail(error, HIFFT_INVALID, "found data on GPU %d; the engine has GPU %d",
                          holder, gpu->ordinal);
    HIFFT_TRY(hifft_cuda_check(cudaSetDevice(gpu->ordinal), "being selected", error));
    return hifft_cuda_check(cudaDeviceSynchronize(), "finishing earlier work", error);
}
