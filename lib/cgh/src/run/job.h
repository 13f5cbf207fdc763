/* A job takes a problem from its plan to its published outputs. Rendering and refocusing each fill
 * in the problem, and then call these functions in the order in which they are declared. */
#ifndef CGH_JOB_H
#define CGH_JOB_H

#include "formats/claim.h"
#include "formats/output.h"
#include "loan.h"

typedef struct cgh_job {
    cgh_caller caller;
    cgh_meter meter;
    cgh_resources resources;
    cgh_problem problem;
    cgh_plan plan;
    cgh_journal journal;
    cgh_loan loan;
    json_t *inputs;         /* their paths, which no output may replace */
    json_t *more_to_report; /* keys beyond those of every job */
    cgh_staged_file *report;
    bool has_missed_gpu;
    cgh_claim claim;
    bool is_folder_clean; /* of partial files, as a batch knows from one look for all its jobs */
} cgh_job;

/* End the job whatever the status. */
cgh_status cgh_job_begin(cgh_job *job, const cgh_options *options, cgh_error *error);

cgh_status cgh_job_add_input(cgh_job *job, const char *path);
/* Refuses an output, its sidecar or the report if it would replace an input or another of them. */
cgh_status cgh_job_protect(const cgh_job *job, const char *output_path);

/* Plans the problem, or refuses it. The path may be NULL. */
cgh_status cgh_job_plan(cgh_job *job, const char *output_path, const cgh_layout *layout);

/* Before anything is written: takes the output's name, which may be NULL. */
cgh_status cgh_job_claim(cgh_job *job, const char *output_path, const cgh_layout *layout);

/* Borrows an engine and the plan's matrices, and waits if other jobs have them all. */
cgh_status cgh_job_start(cgh_job *job);
/* Writes the problem's program and runs it. */
cgh_status cgh_job_execute(cgh_job *job);
/* Gives back what it has borrowed, if anything. */
void cgh_job_stop(cgh_job *job, cgh_status status);

/* `kept` is as in cgh_staging. */
cgh_status cgh_job_open_output(cgh_job *job, const char *path, const char *kept,
                               const cgh_layout *layout, cgh_output **output);
/* Once every rank is here, the first writes the report and gives it and the outputs their names.
 * `list` describes the outputs, and may be NULL. */
cgh_status cgh_job_publish(cgh_job *job, cgh_output *const *outputs, size_t count,
                           cgh_staged_file *list);

void cgh_job_end(cgh_job *job);

/* The folder for images and results, or NULL if they stay in memory. */
static inline const char *cgh_job_spill_folder(const cgh_job *job) {
    return job->plan.setting.choice.spills ? job->resources.scratch.folders[0] : NULL;
}

#endif
