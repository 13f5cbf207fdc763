/* How many of a batch's jobs are under way at once, and the threads that carry them. */
#ifndef CGH_TRACKS_H
#define CGH_TRACKS_H

#include "run/workspace.h"

/* The most that any of the batch's jobs needs, beyond what the process shares. */
typedef struct cgh_batch_needs {
    double host_bytes, gpu_bytes, process_bytes, scratch_bytes, grid_values;
    bool uses_gpu;
} cgh_batch_needs;

/* A job reads, computes and writes in one track, and computes in one of fewer slots. */
typedef struct cgh_arrangement {
    int tracks, slots, threads_a_job;
} cgh_arrangement;

cgh_arrangement cgh_arrange(const cgh_batch_needs *needs, const cgh_machine *machine, int64_t jobs);

/* Runs items in order, each on the first track that is free, until one returns false. The tracks
 * are not OpenMP's threads, so each can have a team of its own. */
typedef bool cgh_track_fn(void *context, int track, int64_t index);
void cgh_run_tracks(int tracks, int64_t count, cgh_track_fn *run, void *context);

#endif
