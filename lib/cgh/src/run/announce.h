/* A job's plan in words. */
#ifndef CGH_ANNOUNCE_H
#define CGH_ANNOUNCE_H

#include "job.h"

extern const char *const cgh_place_names[], *const cgh_simd_names[];
const char *cgh_device_name(const cgh_plan *plan);

/* "gpu (NVIDIA H100, 16 threads, avx512)". */
cgh_error cgh_device_text(const cgh_job *job);
/* A note of the device or, in a dry run, the whole plan as the answer. */
void cgh_announce_plan(cgh_job *job, const cgh_layout *layout);

#endif
