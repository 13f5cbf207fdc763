/* What the rest of the engine needs of a GPU. gpu_none.c answers in a build without CUDA. */
#ifndef HIFFT_GPU_H
#define HIFFT_GPU_H

#include "engine.h"
#include "team.h"

enum {
    HIFFT_BOUNCE_BYTES = 16 << 20,
    HIFFT_GPU_STREAMS = 4, /* so that an upload, a download and kernels run at once */
    HIFFT_GPU_BUFFERS = 3  /* for each stream: the two that actions see, and the FFTs' work area */
};

/* Fills in the GPU's part of `info`, and keeps its peak up to date. */
hifft_status hifft_gpu_create(const hifft_options *options, const hifft_ranks_info *node,
                              hifft_info *info, hifft_gpu **gpu, hifft_error *error);
void hifft_gpu_destroy(hifft_gpu *gpu);

/* Device memory out of the budget. */
hifft_status hifft_gpu_allocate(hifft_gpu *gpu, int64_t bytes, void **memory, hifft_error *error);
hifft_status hifft_gpu_fill(hifft_gpu *gpu, void *memory, const void *contents, int64_t bytes,
                            hifft_error *error);
/* Freeing stalls every stream, so this keeps the memory until a request that it cannot meet. */
void hifft_gpu_set_aside(hifft_gpu *gpu, void *memory, int64_t bytes);
void hifft_gpu_free(hifft_gpu *gpu, void *memory, int64_t bytes);
int64_t hifft_gpu_unused(const hifft_gpu *gpu);

/* Says whether the caller's memory is this GPU's, and then waits for all earlier work there. */
hifft_status hifft_gpu_adopt(hifft_gpu *gpu, const void *memory, bool *is_on_gpu,
                             hifft_error *error);

/* Also decides how the pass runs there. */
hifft_status hifft_gpu_prepare(hifft_gpu *gpu, hifft_pass *pass, hifft_error *error);
/* `block` comes with its lines and length; the worker adds its own buffers. */
hifft_status hifft_gpu_run_block(hifft_pass *pass, const hifft_worker *worker, hifft_block block,
                                 hifft_error *error);

/* Waits for the blocks that were queued. */
hifft_status hifft_gpu_wait(hifft_gpu *gpu, hifft_error *error);

/* Notes the fused kernels of a prepared pass, and builds those that were noted. */
hifft_status hifft_gpu_foresee(hifft_gpu *gpu, hifft_pass *pass, hifft_error *error);
hifft_status hifft_gpu_build_foreseen(hifft_gpu *gpu, hifft_error *error);

/* The host memory through which one stream fetches, emits and reaches unpinned matrices. */
static inline int64_t hifft_gpu_bounce_bytes(int64_t block_bytes, int64_t line_bytes) {
    return hifft_max(hifft_min(block_bytes, HIFFT_BOUNCE_BYTES), line_bytes);
}

#endif
