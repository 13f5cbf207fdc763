/* What the files of a batch share. */
#ifndef CGH_RUNNER_H
#define CGH_RUNNER_H

#include "entries.h"
#include "os/thread.h"
#include "render/render.h"
#include "tracks.h"

typedef struct cgh_file_identity {
    uint64_t device, inode;
} cgh_file_identity;

typedef struct cgh_runner {
    cgh_job job; /* the caller's options, the totals, and the plan of the largest job */
    cgh_entries entries;
    os_path folder;      /* in a dry run, the nearest that exists */
    cgh_options options; /* for each job */
    os_mutex lock;       /* for the job and all below */
    cgh_batch_needs needs;
    double output_bytes;
    cgh_file_identity *inputs;
    size_t input_count;
    bool has_unread_scenes; /* whose inputs are not among those */
    json_t *warned;
    double fractions[CGH_MOST_SLOTS]; /* by track */
    int64_t counts[CGH_OUTCOME_COUNT];
} cgh_runner;

/* Finds the frames' depth ranges, refuses bad scenes, skips what exists and learns the needs. */
void cgh_check_entries(cgh_runner *runner);

bool cgh_is_batch_input(const cgh_runner *runner, const char *path);

/* One entry on its way through a track. */
typedef struct cgh_attempt {
    cgh_runner *runner;
    cgh_entry *entry;
    int track;
    os_path output;
    cgh_scene *scene;
    cgh_rendering rendering;
    bool has_begun;
    cgh_error error;
} cgh_attempt;

/* Loads the scene and plans. End the attempt whatever the status. */
cgh_status cgh_attempt_begin(cgh_attempt *attempt, cgh_runner *runner, int64_t index, int track);
void cgh_attempt_end(cgh_attempt *attempt);

/* These need the lock. The second returns false once the batch is cancelled. */
void cgh_settle_entry(cgh_runner *runner, cgh_entry *entry, cgh_outcome outcome, cgh_status status,
                      const char *message);
bool cgh_report_progress(cgh_runner *runner);

#endif
