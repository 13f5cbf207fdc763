#include "mirror.h"

#include <stdlib.h>

cgh_status cgh_mirror_allocate(cgh_mirror *mirror, int64_t bytes, cgh_error *error) {
    *mirror = (cgh_mirror){.on_host = malloc((size_t)bytes), .bytes = bytes};
    return mirror->on_host ? CGH_OK : cgh_out_of_memory(error);
}

cgh_status cgh_mirror_make_room(cgh_mirror *mirror, const cgh_runtime *runtime) {
    if (!runtime->has_gpu || mirror->on_gpu)
        return CGH_OK;
    hifft_error cause;
    const hifft_status status =
        hifft_upload(runtime->engine, NULL, mirror->bytes, &mirror->on_gpu, &cause);
    return cgh_engine_status(runtime->caller, status, &cause);
}

cgh_status cgh_mirror_upload(cgh_mirror *mirror, const cgh_runtime *runtime) {
    if (!runtime->has_gpu)
        return CGH_OK;
    CGH_TRY(cgh_mirror_make_room(mirror, runtime));
    hifft_error cause;
    const hifft_status status =
        hifft_update(runtime->engine, mirror->on_host, mirror->bytes, mirror->on_gpu, &cause);
    return cgh_engine_status(runtime->caller, status, &cause);
}

void cgh_mirror_release(cgh_mirror *mirror, const cgh_runtime *runtime) {
    hifft_release(runtime->engine, mirror->on_gpu, mirror->bytes);
    mirror->on_gpu = NULL;
}

void cgh_mirror_free(cgh_mirror *mirror) {
    free(mirror->on_host);
    *mirror = (cgh_mirror){0};
}
