/* Engines and their matrices, lent to one job at a time and kept for the next. */
#ifndef CGH_WORKSPACE_H
#define CGH_WORKSPACE_H

#include "plan/plan.h"
#include "sources/source.h"

enum { CGH_MOST_SLOTS = 256 };

/* What an engine's buffers and FFT plans depend on. */
typedef struct cgh_engine_key {
    hifft_options options;
    hifft_precision precision;
    int64_t grid[2], cpu_lines, gpu_block_bytes;
} cgh_engine_key;

typedef struct cgh_slot {
    bool is_lent;
    cgh_engine_key key;
    hifft_engine *engine;
    cgh_matrix shapes[CGH_MOST_MATRICES];
    hifft_matrix *matrices[CGH_MOST_MATRICES];
    double host_bytes; /* at most */
} cgh_slot;

typedef struct cgh_gpu {
    char name[256];
    double budget, overhead;
    hifft_gpu_speed speed;
} cgh_gpu;

/* What the system offers a job that asks for so many threads. */
typedef struct cgh_host {
    int wanted_threads, threads;
    hifft_simd simd;
    double available_memory;
} cgh_host;

/* Asking takes longer than a small job, so an answer serves for a few hundredths of a second. */
hifft_status cgh_workspace_host(cgh_workspace *workspace, const hifft_options *options,
                                cgh_host *host, hifft_error *cause);

/* How many jobs are expected, which decides whether a GPU is worth starting; and how many of them
 * may compute at once. Not while any is running. */
void cgh_workspace_expect(cgh_workspace *workspace, double jobs, int at_once);
double cgh_workspace_jobs(const cgh_workspace *workspace);

/* Starts the GPU the first time. */
hifft_status cgh_workspace_gpu(cgh_workspace *workspace, const hifft_options *options, cgh_gpu *gpu,
                               hifft_error *cause);

/* Waits for a slot, and gives it that engine and those matrices unless it has them. Give the slot
 * back whatever the status. */
hifft_status cgh_workspace_borrow(cgh_workspace *workspace, const cgh_engine_key *key,
                                  const cgh_matrix *shapes, double host_bytes, cgh_slot **slot,
                                  hifft_error *cause);
/* Empty the slot after a failure: its engine's budget or buffers may be at fault. */
void cgh_workspace_give_back(cgh_workspace *workspace, cgh_slot *slot, bool empties);

/* An earlier frame's tables. They are empty if it has none. The caller frees their stores. */
cgh_spares cgh_workspace_take_spares(cgh_workspace *workspace);
void cgh_workspace_keep_spares(cgh_workspace *workspace, cgh_spares *spares);

/* Empties the idle slots and the spares if they hold more than `room`, and says whether it did. */
bool cgh_workspace_shrink(cgh_workspace *workspace, double room);

#endif
