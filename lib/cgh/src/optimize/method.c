#include "method.h"

#include <stdlib.h>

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
