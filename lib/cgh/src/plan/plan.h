/* A plan is a choice of how to run a job, with the memory and the time that follow from it. */
#ifndef CGH_PLAN_H
#define CGH_PLAN_H

#include "program/problem.h"

typedef struct cgh_machine {
    cgh_device device; /* any but CPU has a GPU */
    int threads;
    int ranks;             /* all such machines; 0 counts as 1 */
    double host_budget;    /* for the process's own memory */
    double resident_limit; /* for that and a mapped output together */
    double gpu_budget, gpu_overhead;
    hifft_gpu_speed gpu_speed; /* all zeros stands for an H100 that has only cuFFT */
    int scratch_folders;
    double scratch_room; /* in each */
    double cache_room;   /* scratch that the system would hold in spare memory, and not write out */
} cgh_machine;

typedef struct cgh_plan {
    /* Chosen. */
    cgh_device device;
    cgh_setting setting;
    int64_t cpu_lines, gpu_block_bytes; /* the workers' blocks */

    /* What follows. */
    bool fits;
    bool fuses; /* the GPU uses the engine's own kernels, and not cuFFT */
    int threads;
    int loaders;                              /* inputs that are read at once */
    int64_t file_buffer_bytes, panel_columns; /* of matrices in files */
    bool maps_output;
    bool overlaps; /* its transforms go by the published algorithm */
    double host_bytes, gpu_bytes, scratch_bytes, seconds;
    double process_bytes; /* the part of `host_bytes` that jobs in one process share */
} cgh_plan;

/* Unless both were asked for, CPU threads do more good feeding a GPU that holds the slabs. */
static inline bool cgh_plan_has_cpu_workers(const cgh_plan *plan) {
    return plan->device == CGH_AUTO ? plan->setting.choice.slab_place != HIFFT_ON_GPU
                                    : plan->device != CGH_GPU;
}

static inline bool cgh_plan_has_files(const cgh_plan *plan) {
    return plan->setting.choice.field_place == HIFFT_IN_FILES;
}

#endif
