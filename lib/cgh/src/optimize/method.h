/* What the methods share: their memory and the way out to the encoder. */
#ifndef CGH_METHOD_H
#define CGH_METHOD_H

#include "job/stages.h"

/* What optimising one wavelength gives, beside the hologram. */
typedef struct cgh_optimum {
    json_t *facts; /* for the report */
    double power;  /* of the light that gives the scene's own amplitudes */
} cgh_optimum;

/* What the GPU may add to an allocation, and what a number takes in the report. */
enum { CGH_GPU_PAGE_BYTES = 2 << 20, CGH_REPORTED_NUMBER_BYTES = 128 };

/* Leaves a matrix that exists as it is. */
cgh_status cgh_ensure_matrix(const cgh_job *job, hifft_precision precision, int64_t width,
                             int64_t height, hifft_place place, hifft_matrix **matrix);

/* A table that kernels read. */
typedef struct cgh_mirror {
    void *on_host, *on_gpu;
    int64_t bytes;
} cgh_mirror;

/* Replaces the table by one that is yet to be filled and uploaded. */
cgh_status cgh_mirror_allocate(const cgh_job *job, cgh_mirror *mirror, int64_t bytes);
cgh_status cgh_mirror_upload(const cgh_job *job, cgh_mirror *mirror);
void cgh_mirror_free(const cgh_job *job, cgh_mirror *mirror);

/* Ends and runs a pass whose main buffer holds the hologram's light, carrier included. */
cgh_status cgh_deliver_light(cgh_pass *pass, const cgh_sink *sink);

static inline void cgh_set_pair(hifft_precision precision, void *pairs, int64_t index, double first,
                                double second) {
    cgh_set_real(cgh_real_of(precision), pairs, 2 * index, first);
    cgh_set_real(cgh_real_of(precision), pairs, 2 * index + 1, second);
}

#endif
