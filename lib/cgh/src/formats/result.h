/* The caller's array for a call's result. */
#ifndef CGH_RESULT_H
#define CGH_RESULT_H

#include <hifft_passes.h>

#include "array.h"

typedef struct cgh_result {
    cgh_array *array;
    cgh_array checked; /* its description, once it has room */
    bool is_ours;      /* the call has made that room */
    /* Where the host writes: the room itself, or a copy of a GPU's. NULL if the GPU writes. */
    char *on_host;
} cgh_result;

/* Checks the caller's room against `wanted`, or makes some. `gpu_can_write` says that the call has
 * no need of the host for a result on a GPU. */
cgh_status cgh_result_provide(cgh_result *result, cgh_array wanted, bool gpu_can_write,
                              cgh_error *error);
/* The host memory that the call has taken for it. */
double cgh_result_bytes(const cgh_result *result);
/* Uploads any copy, or takes back the room if the call has failed. Returns the call's status. */
cgh_status cgh_result_end(cgh_result *result, cgh_status status, cgh_error *error);

static inline bool cgh_gpu_writes(const cgh_result *result) {
    return result && result->checked.data && !result->on_host;
}

/* Of a gapless array on a GPU, whose last two axes are a page. Its first row is `first_line`. */
hifft_gpu_rows cgh_page_on_gpu(const cgh_array *array, int64_t page, int64_t first_line);

#endif
