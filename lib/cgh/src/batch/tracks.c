#include "tracks.h"

#include <math.h>
#include <stdatomic.h>

#include "os/thread.h"

/* Up to a padded 4K frame, a job to each thread beats all threads on each job. */
static const double SMALL_GRID_VALUES = 0x1p25;
/* Enough for one job's copies and launches to hide behind another's kernels. */
enum { GPU_SLOTS = 2 };

cgh_arrangement cgh_arrange(const cgh_batch_needs *needs, const cgh_machine *machine,
                            int64_t jobs) {
    const bool is_small = needs->grid_values <= SMALL_GRID_VALUES;
    /* Tracks and slots each hold up to a job's memory. Within half the budget, no job's plan
     * differs from the one that it would have alone. */
    const double shares = (machine->host_budget / 2 - needs->process_bytes) / needs->host_bytes;
    const double most_tracks =
        needs->scratch_bytes > 0 ? 1 : fmin(fmin(shares / 2, (double)jobs), CGH_MOST_SLOTS);
    const int tracks =
        (int)fmax(fmin(is_small ? machine->threads + needs->uses_gpu : 2, most_tracks), 1);
    if (!is_small)
        return (cgh_arrangement){tracks, 1, machine->threads};

    const double most_slots =
        needs->uses_gpu ? fmin(GPU_SLOTS, machine->gpu_budget / 2 / needs->gpu_bytes) : tracks;
    return (cgh_arrangement){tracks, (int)fmax(fmin(tracks, most_slots), 1),
                             (int)cgh_max(machine->threads / tracks, 1)};
}

typedef struct track_queue {
    cgh_track_fn *run;
    void *context;
    int64_t count;
    _Atomic int64_t next;
    atomic_int tracks;
} track_queue;

static void run_track(void *context) {
    track_queue *queue = context;
    const int track = queue->tracks++;
    for (int64_t index; (index = queue->next++) < queue->count;)
        if (!queue->run(queue->context, track, index))
            queue->next = queue->count;
}

void cgh_run_tracks(int tracks, int64_t count, cgh_track_fn *run, void *context) {
    track_queue queue = {.run = run, .context = context, .count = count};
    os_thread threads[CGH_MOST_SLOTS];
    int started = 0;
    while (started + 1 < cgh_min(cgh_min(tracks, CGH_MOST_SLOTS), count) &&
           os_thread_start(&threads[started], run_track, &queue) == 0)
        started++;
    run_track(&queue);
    while (started > 0)
        os_thread_join(&threads[--started]);
}
