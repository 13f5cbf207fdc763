/* What generating and refocusing share: the engine, the plan, its matrices and the bookkeeping. */
#ifndef CGH_JOB_H
#define CGH_JOB_H

#include <jansson.h>

#include "formats/output.h"
#include "journal.h"
#include "optics/geometry.h"
#include "scratch.h"
#include "workspace.h"

typedef enum cgh_stage {
    CGH_STAGE_START,
    CGH_STAGE_READ,
    CGH_STAGE_SOURCE,
    CGH_STAGE_PROPAGATE,
    CGH_STAGE_ACCUMULATE,
    CGH_STAGE_OFF_AXIS,
    CGH_STAGE_ENCODE,
    CGH_STAGE_SAVE,
    CGH_STAGE_COUNT
} cgh_stage;

/* What a job, or a batch of them, has used. */
typedef struct cgh_usage {
    double seconds[CGH_STAGE_COUNT], fft_seconds, move_seconds, gpu_bytes;
    int64_t transforms, cpu_lines, gpu_lines;
} cgh_usage;

typedef struct cgh_job {
    cgh_options options;
    cgh_error *error;
    cgh_geometry geometry;
    cgh_problem problem;
    cgh_machine machine;
    cgh_plan plan;
    cgh_gpu gpu; /* if the plan uses one */
    hifft_simd simd;
    cgh_scratch scratch;
    cgh_workspace *own_workspace;
    const hifft_ranks_info *ranks; /* one, in a plain run */
    hifft_ranks_info traffic_before;
    cgh_journal journal;

    /* From cgh_job_start to cgh_job_stop. */
    cgh_slot *slot;
    hifft_info at_start;
    hifft_engine *engine;
    hifft_matrix *matrices[CGH_MATRIX_COUNT]; /* this rank's */
    hifft_matrix *field;                      /* all ranks' together */
    struct {
        int64_t top, lowest_bin;
    } delivered; /* where the last rows that went to a sink lie in the field */
    cgh_staged_file *report;
    json_t *warnings, *inputs;
    json_t *more_to_report; /* keys beyond those of every job */

    double started, stage_started;
    cgh_usage usage;
    /* A rehearsal builds every pass and runs none, to learn how much work there is. */
    bool rehearsing, cancelled;
    double work_total, work_done;
} cgh_job;

/* End the job whatever the status. */
cgh_status cgh_job_begin(cgh_job *job, const cgh_options *options, cgh_error *error);
void cgh_job_end(cgh_job *job);

/* For the calls that take neither `ranks` nor, unless they `can_resume`, `resume`. */
cgh_status cgh_job_run_alone(const cgh_job *job, bool can_resume);

cgh_status cgh_job_add_input(cgh_job *job, const char *path);
/* Refuses an output, its sidecar or the report if it would replace an input or another of them. */
cgh_status cgh_job_protect(const cgh_job *job, const char *output_path);

/* Before there is a plan. */
int cgh_job_most_threads(const cgh_job *job);
/* Finds the scratch folders, the threads, and the GPU if one is asked for. */
cgh_status cgh_job_survey_machine(cgh_job *job, const char *output_path);
/* Takes the geometry and the problem, and plans; or refuses the job. The path may be NULL. */
cgh_status cgh_job_plan(cgh_job *job, const char *output_path, const cgh_layout *layout);
/* A resumed run takes over the names of what the killed one left. */
cgh_staging cgh_job_staging(const cgh_job *job);
/* `kept` is as in cgh_staging. */
cgh_status cgh_job_open_output(cgh_job *job, const char *path, const char *kept,
                               const cgh_layout *layout, cgh_output **output);
hifft_options cgh_job_engine_options(const cgh_job *job, cgh_device device);
/* Borrows an engine and the plan's matrices, and waits if other jobs have them all. */
cgh_status cgh_job_start(cgh_job *job);
/* Gives them back, if it has them. */
void cgh_job_stop(cgh_job *job, cgh_status status);

/* The folder for images and results, or NULL if they stay in memory. */
static inline const char *cgh_job_spill_folder(const cgh_job *job) {
    return job->plan.spills ? job->scratch.folders[0] : NULL;
}

/* Once every rank is here, the first writes the report and gives it and the outputs their names. */
cgh_status cgh_job_publish(cgh_job *job, cgh_output *const *outputs, size_t count);

/* Gives `stage` the time since the last call or the last pass. */
void cgh_job_charge(cgh_job *job, cgh_stage stage);
/* Each tells the caller's progress function, which may cancel the job. */
bool cgh_job_is_cancelled(cgh_job *job, double work_done);
cgh_status cgh_job_progress(cgh_job *job, double work_done);

__attribute__((format(printf, 3, 4))) void cgh_job_say(cgh_job *job, cgh_message_kind kind,
                                                       const char *format, ...);
/* The engine's result as the job's. */
cgh_status cgh_job_status(const cgh_job *job, hifft_status status, const hifft_error *cause);

#endif
