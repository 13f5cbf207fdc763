/* How many of a batch's jobs are under way at once, and the threads that carry them. */
#ifndef CGH_LANES_H
#define CGH_LANES_H

#include "job/workspace.h"

/* The most that any of the batch's jobs needs, beyond what the process shares. */
typedef struct cgh_needs {
    double host_bytes, gpu_bytes, process_bytes, scratch_bytes, grid_values;
    bool uses_gpu;
} cgh_needs;

/* A job reads, computes and writes in one lane, and computes in one of fewer slots. */
typedef struct cgh_arrangement {
    int lanes, slots, threads_a_job;
} cgh_arrangement;

cgh_arrangement cgh_arrange(const cgh_needs *needs, const cgh_machine *machine, int64_t jobs);

/* Runs items in order, each on the first lane that is free, until one returns false. The lanes are
 * not OpenMP's threads, so each can have a team of its own. */
typedef bool cgh_lane_fn(void *context, int lane, int64_t index);
void cgh_run_lanes(int lanes, int64_t count, cgh_lane_fn *run, void *context);

#endif
