/* The progress of a job that goes in pieces, kept so that a killed run can go on.
 *
 * Under one plan a job is always the same passes in the same order. So its progress is a pass's
 * number and a line, recorded only where all that comes later needs nothing but files and the
 * encoder's state. The record lies in the folder OUTPUT.resume, which a running job locks. */
#ifndef CGH_JOURNAL_H
#define CGH_JOURNAL_H

#include "plan/planner.h"
#include "record.h"

struct cgh_job;

typedef struct cgh_journal {
    os_path folder;
    cgh_digest scene;
    cgh_record *record;
    cgh_plan earlier;
    bool has_leftovers, is_spent;
    os_file lock;
    cgh_mark done;     /* by an earlier run */
    int64_t passes;    /* that this run has begun or skipped */
    const void *state; /* once it is open */
} cgh_journal;

typedef struct cgh_journal_parts {
    const cgh_file *const *inputs;
    const cgh_digest *digests;
    int input_count;
    void *state;
    int64_t state_bytes;
    bool result_is_output; /* or else it waits in scratch */
} cgh_journal_parts;

/* Before planning: binds the problem to any run that is to go on. */
cgh_status cgh_journal_find(struct cgh_job *job, const char *output_path, cgh_digest scene);
/* Restores that run's state; or clears away any earlier run, and starts a record if the plan keeps
 * one. */
cgh_status cgh_journal_open(struct cgh_job *job, const cgh_journal_parts *parts);
/* Records that all passes so far are done or, with `lines`, that many of the next. It does nothing
 * unless the plan keeps progress. */
cgh_status cgh_journal_mark(struct cgh_job *job, int64_t lines);
/* Removes the files, unless they hold progress that is still of use. */
void cgh_journal_close(struct cgh_job *job);

/* Once every pass is done: frees the matrices' space. */
cgh_status cgh_journal_drop_matrices(struct cgh_job *job);

/* The space on that device which an earlier run is about to give up. */
double cgh_journal_leftover_bytes(const struct cgh_job *job, uint64_t device);

/* The result is file 0. */
os_path cgh_journal_file(const cgh_journal *journal, int index);

static inline int cgh_matrix_file_index(const cgh_record *record, int matrix, int stripe) {
    return 1 + matrix * record->stripes + stripe;
}

#endif
