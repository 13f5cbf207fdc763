#include "engine.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "cpu_worker.h"
#include "gpu.h"
#include "os/memory.h"

enum { MOST_THREADS = 4096 };

static hifft_simd processor_simd(void) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return HIFFT_PORTABLE;
    const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
    return avx512 ? HIFFT_AVX512 : HIFFT_AVX2;
#else
    return HIFFT_PORTABLE;
#endif
}

static hifft_status choose_simd(hifft_simd *simd, hifft_error *error) {
    static const char *const names[] = {"portable", "avx2", "avx512"};
    const char *wanted = getenv("HIFFT_SIMD");
    *simd = processor_simd();
    if (!wanted || !*wanted)
        return HIFFT_OK;
    for (hifft_simd level = HIFFT_PORTABLE; level <= *simd; level++) {
        if (strcmp(wanted, names[level]) == 0) {
            *simd = level;
            return HIFFT_OK;
        }
    }
    return hifft_fail(error, HIFFT_INVALID,
                      "HIFFT_SIMD is \"%s\"; expected portable, avx2 or avx512, and this "
                      "processor goes up to %s",
                      wanted, names[*simd]);
}

static hifft_status start_workers(hifft_engine *engine, const hifft_options *options,
                                  hifft_error *error) {
    const hifft_ranks_info alone = {.local_count = 1, .threads = omp_get_max_threads()},
                           *node = options->ranks ? hifft_ranks_describe(options->ranks) : &alone;
    engine->ranks = options->ranks;
    engine->info.threads = options->threads            ? options->threads
                           : getenv("OMP_NUM_THREADS") ? node->threads
                                                       : os_usable_threads("", node->threads);
    engine->cpu_takes_lines = options->device != HIFFT_GPU;
    engine->keeps_kernels = options->kernel_folder != NULL;
    HIFFT_TRY(choose_simd(&engine->info.simd, error));
    HIFFT_TRY(hifft_cpu_create(&engine->info, options->wisdom_folder, &engine->cpu, error));
    if (options->device == HIFFT_CPU)
        return HIFFT_OK;
    const hifft_status status = hifft_gpu_create(options, node, &engine->info, &engine->gpu, error);
    return options->device == HIFFT_AUTO && status != HIFFT_INVALID ? HIFFT_OK : status;
}

hifft_status hifft_engine_create(const hifft_options *options, hifft_engine **engine,
                                 hifft_error *error) {
    HIFFT_NEEDS(engine, error);
    *engine = NULL;
    hifft_options own;
    HIFFT_TRY(hifft_read_options(&own, sizeof own, options, error));
    if ((unsigned)own.device > HIFFT_HYBRID || own.gpu_memory < 0 || own.threads < 0 ||
        own.threads > MOST_THREADS)
        return hifft_fail(error, HIFFT_INVALID,
                          "expected a known device, 0 to %d threads and GPU memory of 0 or more",
                          MOST_THREADS);
    hifft_engine *made = calloc(1, sizeof *made);
    if (!made)
        return hifft_fail(error, HIFFT_NO_MEMORY, "no memory for an engine");
    const hifft_status status = start_workers(made, &own, error);
    if (status == HIFFT_OK)
        *engine = made;
    else
        hifft_engine_destroy(made);
    return status;
}

const hifft_info *hifft_engine_info(const hifft_engine *engine) {
    return engine ? &engine->info : NULL;
}

void hifft_engine_destroy(hifft_engine *engine) {
    if (!engine)
        return;
    hifft_matrix_destroy(engine->round_buffer);
    hifft_gpu_destroy(engine->gpu);
    hifft_cpu_destroy(engine->cpu);
    free(engine);
}

hifft_status hifft_upload(hifft_engine *engine, const void *data, int64_t bytes, void **copy,
                          hifft_error *error) {
    *copy = NULL;
    if (!engine->gpu)
        return hifft_fail(error, HIFFT_NO_GPU, "the engine has no GPU to upload to");
    if (bytes < 1)
        return hifft_fail(error, HIFFT_INVALID, "nothing to upload");
    HIFFT_TRY(hifft_gpu_allocate(engine->gpu, bytes, copy, error));
    const hifft_status status = data ? hifft_update(engine, data, bytes, *copy, error) : HIFFT_OK;
    if (status != HIFFT_OK) {
        hifft_gpu_free(engine->gpu, *copy, bytes);
        *copy = NULL;
    }
    return status;
}

hifft_status hifft_update(hifft_engine *engine, const void *data, int64_t bytes, void *place,
                          hifft_error *error) {
    if (!engine->gpu || !data || !place || bytes < 0)
        return hifft_fail(error, HIFFT_INVALID, "expected data, and a copy on the GPU to update");
    return hifft_gpu_fill(engine->gpu, place, data, bytes, error);
}

void hifft_release(hifft_engine *engine, void *copy, int64_t bytes) {
    if (copy)
        hifft_gpu_set_aside(engine->gpu, copy, bytes);
}
