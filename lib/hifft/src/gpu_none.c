/* The GPU of a build without CUDA. Creation fails, so little else here is reached. */
#include "gpu.h"

static hifft_status no_cuda(hifft_error *error) {
    return hifft_fail(error, HIFFT_NO_GPU, HIFFT_NO_CUDA);
}

// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter)
#pragma GCC diagnostic ignored "-Wunused-parameter"

hifft_gpu_speed hifft_engine_gpu_speed(const hifft_engine *engine) {
    return (hifft_gpu_speed){0};
}

hifft_status hifft_gpu_create(const hifft_options *options, const hifft_ranks_info *node,
                              hifft_info *info, hifft_gpu **gpu, hifft_error *error) {
    return no_cuda(error);
}

void hifft_gpu_destroy(hifft_gpu *gpu) {
}

hifft_status hifft_gpu_allocate(hifft_gpu *gpu, int64_t bytes, void **memory, hifft_error *error) {
    return no_cuda(error);
}

void hifft_gpu_set_aside(hifft_gpu *gpu, void *memory, int64_t bytes) {
}

hifft_status hifft_gpu_fill(hifft_gpu *gpu, void *memory, const void *contents, int64_t bytes,
                            hifft_error *error) {
    return no_cuda(error);
}

void hifft_gpu_free(hifft_gpu *gpu, void *memory, int64_t bytes) {
}

int64_t hifft_gpu_unused(const hifft_gpu *gpu) {
    return 0;
}

int hifft_pin(void *memory, int64_t bytes) {
    return false;
}

void hifft_unpin(void *memory) {
}

hifft_status hifft_copy_across(void *to, const void *from, int64_t bytes, void *stream,
                               hifft_error *error) {
    return no_cuda(error);
}

hifft_status hifft_await_array(hifft_engine *engine, const void *memory, void *stream,
                               hifft_error *error) {
    return no_cuda(error);
}

hifft_status hifft_gpu_adopt(hifft_gpu *gpu, const void *memory, bool *is_on_gpu,
                             hifft_error *error) {
    return no_cuda(error);
}

hifft_status hifft_gpu_prepare(hifft_gpu *gpu, hifft_pass *pass, hifft_error *error) {
    return no_cuda(error);
}

hifft_status hifft_gpu_run_block(hifft_pass *pass, const hifft_worker *worker, hifft_block block,
                                 hifft_error *error) {
    return no_cuda(error);
}

hifft_status hifft_gpu_wait(hifft_gpu *gpu, hifft_error *error) {
    return no_cuda(error);
}

hifft_status hifft_gpu_foresee(hifft_gpu *gpu, hifft_pass *pass, hifft_error *error) {
    return no_cuda(error);
}

hifft_status hifft_gpu_build_foreseen(hifft_gpu *gpu, hifft_error *error) {
    return no_cuda(error);
}
// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)
