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
} cgh_pass;

cgh_status cgh_pass_begin(cgh_job *job, cgh_span lines, int64_t length, cgh_pass *pass);
/* Later steps' time goes to this stage. */
void cgh_pass_stage(cgh_pass *pass, cgh_stage stage);
void cgh_pass_apply(cgh_pass *pass, cgh_step step, const void *arguments, size_t size);
/* For a step that the CPU runs inside another function. */
hifft_step_fn *cgh_pass_cpu_step(const cgh_pass *pass, cgh_step step);
void cgh_pass_apply_with(cgh_pass *pass, hifft_step_fn *on_cpu, cgh_step on_gpu,
                         const void *arguments, size_t size);
void cgh_pass_fft(cgh_pass *pass, hifft_buffer buffer, hifft_direction direction);
/* Runs the pass, unless the job is rehearsing or an earlier run has, and frees it. */
cgh_status cgh_pass_run(cgh_pass *pass);

#endif
