/* The progress of a job that is larger than memory, kept so that a killed run can go on.
 *
 * Under one plan a program is always the same passes in the same order. So its progress is a pass's
 * number and a line, recorded only where all that comes later needs nothing but files and the
 * encoder's state. The record lies in the folder OUTPUT.resume. */
#ifndef CGH_JOURNAL_H
#define CGH_JOURNAL_H

#include "plan/plan.h"
#include "record.h"

typedef struct cgh_journal {
    cgh_caller *caller;
    os_path folder;
    cgh_digest scene;
    cgh_record *record;
    cgh_earlier_plan earlier;
    bool goes_on; /* from an earlier run, with that plan */
    bool has_leftovers, is_spent;
    bool has_folder;   /* to write in and to remove */
    cgh_mark done;     /* by the earlier run */
    int64_t passes;    /* that this run has finished or skipped */
    const void *state; /* NULL unless it is open and keeps progress */
} cgh_journal;

/* What a record is of. */
typedef struct cgh_journal_subject {
    const cgh_plan *plan;
    const cgh_scratch *scratch;
    const cgh_file *const *inputs;
    const cgh_digest *digests;
    int input_count;
    void *state;
    int64_t state_bytes;
    bool result_is_output; /* or else it waits in scratch */
} cgh_journal_subject;

/* Before planning: looks for a run to go on from. */
cgh_status cgh_journal_find(cgh_journal *journal, const char *output_path, cgh_digest scene);
/* Once the job has the output's name to itself: restores that run's state; or clears away any
 * earlier run, and starts a record if the plan keeps one. The next four do nothing without such a
 * record. */
cgh_status cgh_journal_open(cgh_journal *journal, const cgh_journal_subject *subject);

/* How many of the next pass's lines the earlier run has done. */
static inline int64_t cgh_journal_lines_done(const cgh_journal *journal, int64_t lines) {
    return journal->passes < journal->done.pass    ? lines
           : journal->passes == journal->done.pass ? journal->done.lines
                                                   : 0;
}

/* For cgh_staging, so that a resumed run takes over the names of what the killed one left. */
static inline uint32_t cgh_journal_tag(const cgh_journal *journal) {
    return journal->state ? journal->record->tag : 0;
}

/* Records that all passes so far are done and, with `lines`, that many of the next. */
cgh_status cgh_journal_mark(cgh_journal *journal, int64_t lines);
/* Once every pass is done: frees the matrices' space. */
cgh_status cgh_journal_drop_matrices(cgh_journal *journal);

/* Removes the files, unless they hold progress that is still of use. */
void cgh_journal_close(cgh_journal *journal);

/* The space on that device which an earlier run is about to give up. */
double cgh_journal_leftover_bytes(const cgh_journal *journal, uint64_t device);

/* The result is file 0. */
os_path cgh_journal_file(const cgh_journal *journal, int index);

static inline int cgh_matrix_file_index(const cgh_record *record, int matrix, int stripe) {
    return 1 + matrix * record->stripes + stripe;
}

#endif
