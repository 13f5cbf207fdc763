#include "method.h"

#include <stdlib.h>

#define BY_PRECISION(suffix) \
    { cgh_steps_single_kernels_##suffix, cgh_steps_double_kernels_##suffix }

void cgh_apply_kernel(const cgh_job *job, hifft_pass *pass, cgh_kernel kernel,
                      const void *arguments, size_t size) {
    static hifft_step_fn *const *const cpu[][2] = {
        [HIFFT_PORTABLE] = BY_PRECISION(portable),
#ifdef __x86_64__
        [HIFFT_AVX2] = BY_PRECISION(avx2),
        [HIFFT_AVX512] = BY_PRECISION(avx512),
#endif
    };
    const hifft_precision precision = job->problem.precision;
    hifft_step_fn *on_cpu = cpu[job->simd][precision][kernel];
#ifdef CGH_WITH_CUDA
    static hifft_step_fn *const *const gpu[] = BY_PRECISION(gpu);
    hifft_step_fn *on_gpu = job->plan.device == CGH_CPU ? NULL : gpu[precision][kernel];
#else
    hifft_step_fn *on_gpu = NULL;
#endif
    hifft_pass_apply(pass, cgh_plan_has_cpu_workers(&job->plan) ? on_cpu : NULL, on_gpu, arguments,
                     size);
}

cgh_status cgh_ensure_matrix(const cgh_job *job, hifft_precision precision, int64_t width,
                             int64_t height, hifft_place place, hifft_matrix **matrix) {
    if (*matrix)
        return CGH_OK;
    hifft_error cause;
    return cgh_job_status(
        job, hifft_matrix_create(job->engine, precision, width, height, place, matrix, &cause),
        &cause);
}

cgh_status cgh_mirror_allocate(const cgh_job *job, cgh_mirror *mirror, int64_t bytes) {
    cgh_mirror_free(job, mirror);
    *mirror = (cgh_mirror){.on_host = malloc((size_t)bytes), .bytes = bytes};
    return mirror->on_host ? CGH_OK : cgh_out_of_memory(job->error);
}

cgh_status cgh_mirror_upload(const cgh_job *job, cgh_mirror *mirror) {
    if (job->plan.device == CGH_CPU)
        return CGH_OK;
    hifft_error cause;
    return cgh_job_status(
        job, hifft_upload(job->engine, mirror->on_host, mirror->bytes, &mirror->on_gpu, &cause),
        &cause);
}

void cgh_mirror_free(const cgh_job *job, cgh_mirror *mirror) {
    hifft_release(job->engine, mirror->on_gpu, mirror->bytes);
    free(mirror->on_host);
    *mirror = (cgh_mirror){0};
}

cgh_status cgh_deliver_light(cgh_pass *pass, const cgh_sink *sink) {
    cgh_sink plain = *sink;
    plain.coding.carrier = (cgh_carrier){0};
    return cgh_run_into_sink(pass, &plain);
}
