/* Turns a pass into fused kernels, which keep each line on the chip from its load to its store.
 * This part knows nothing of CUDA: a driver compiles and launches what it asks for. */
#ifndef HIFFT_FUSER_H
#define HIFFT_FUSER_H

#include "os/thread.h"
#include "pass.h"
#include "recipe.h"

typedef struct hifft_kernel {
    struct hifft_kernel *next;
    hifft_recipe recipe;
    hifft_tiling tiling;
    /* The driver's. */
    void *module, *function, *twiddles;
    bool is_wanted;
} hifft_kernel;

/* Set the first two members, and zero the rest. */
typedef struct hifft_fuser {
    hifft_limits limits;
    hifft_place place; /* of the matrices that kernels can reach */
    os_mutex lock;     /* for the kernels, which several workers ask for */
    hifft_kernel *kernels;
    struct hifft_known_fusion *fusions;
} hifft_fuser;

typedef struct hifft_launch {
    hifft_kernel *kernel;
    int64_t tiles;
    union {
        hifft_launch_header header;
        char bytes[HIFFT_PARAMETER_BYTES];
    } parameters;
} hifft_launch;

static inline void hifft_point_at_twiddles(hifft_launch *launch) {
    const hifft_kernel *kernel = launch->kernel;
    const int64_t of_stages = hifft_twiddle_start(&kernel->tiling, kernel->tiling.stages);
    launch->parameters.header.stage_twiddles = kernel->twiddles;
    launch->parameters.header.line_twiddles = (const float *)kernel->twiddles + 2 * of_stages;
}

typedef struct hifft_driver {
    void *context;
    hifft_status (*launch)(void *context, hifft_launch *launch, hifft_error *error);
    /* Runs an action that cannot be fused, on the block's buffers. In a pass whose fusion goes by
     * columns it is a move, and those buffers hold the block transposed. */
    hifft_status (*run_action)(void *context, hifft_action *action, hifft_error *error);
    void *work_area;
    int64_t work_lines; /* HIFFT_STRIP_LINES or more */
} hifft_driver;

/* Sets the pass's fusion. Its teeth are 0 if it has no FFT, or one that no kernel can do. */
void hifft_fuser_consider(hifft_fuser *fuser, hifft_pass *pass);
hifft_status hifft_fuser_run(hifft_fuser *fuser, hifft_pass *pass, const hifft_block *block,
                             const hifft_driver *driver, hifft_error *error);
/* The driver frees its part of each kernel first. */
void hifft_fuser_free(hifft_fuser *fuser);

#endif
