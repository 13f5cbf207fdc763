/* An engine pass that belongs to a job: it has the plan's block sizes, and counts as progress. */
#ifndef CGH_PASS_H
#define CGH_PASS_H

#include "job.h"

typedef struct cgh_pass {
    cgh_job *job;
    hifft_pass *steps;
    cgh_span lines;
    int64_t length;
    double work; /* values transformed */
    /* All that it reads lies in files that it leaves alone, and all that it makes goes to files or
     * the encoder; so any progress is recorded as it runs. By default, if all matrices are files.
     */
    bool can_replay;
    struct cgh_kept_arguments *arguments;
    bool lacks_memory;
} cgh_pass;

cgh_status cgh_pass_begin(cgh_job *job, cgh_span lines, int64_t length, cgh_pass *pass);
/* With a precision and blocks of its own. */
cgh_status cgh_pass_begin_with(cgh_job *job, hifft_pass_options options, cgh_pass *pass);
/* Later steps' time goes to this stage. */
void cgh_pass_stage(cgh_pass *pass, cgh_stage stage);
/* `arguments` is copied. */
void cgh_pass_apply(cgh_pass *pass, const hifft_op *op, const void *arguments);
void cgh_pass_fft(cgh_pass *pass, hifft_buffer buffer, hifft_direction direction);
/* Runs the pass, unless the job is rehearsing or an earlier run has, and frees it. */
cgh_status cgh_pass_run(cgh_pass *pass);

#endif
