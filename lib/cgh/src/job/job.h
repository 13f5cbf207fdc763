/* What generating and refocusing share: the engine, the plan, its matrices and the bookkeeping. */
#ifndef CGH_JOB_H
#define CGH_JOB_H

#include <jansson.h>

#include "files/output.h"
#include "optics/geometry.h"
#include "plan/planner.h"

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

typedef struct cgh_job {
    cgh_options options;
    cgh_error *error;
    cgh_geometry geometry;
    cgh_problem problem;
    cgh_plan plan;
    hifft_engine *engine;
    hifft_matrix *matrices[CGH_MATRIX_COUNT];
    struct {
        int64_t top, lowest_bin;
    } delivered; /* where the last rows that went to a sink lie in the field */
    cgh_staged_file *report;
    json_t *warnings, *inputs;
    json_t *optimization; /* for the report; may be NULL */

    double started, stage_started, seconds[CGH_STAGE_COUNT];
    int64_t transforms;
    /* A rehearsal builds every pass and runs none, to learn how much work there is. */
    bool rehearsing, cancelled;
    double work_total, work_done;
} cgh_job;

/* End the job whatever the status. */
cgh_status cgh_job_begin(cgh_job *job, const cgh_options *options, cgh_error *error);
void cgh_job_end(cgh_job *job);

cgh_status cgh_job_add_input(cgh_job *job, const char *path);
/* Refuses an output, its sidecar or the report if it would replace an input or another of them. */
cgh_status cgh_job_protect(const cgh_job *job, const char *output_path);

/* Takes the geometry and the problem, starts the engine and plans; or refuses the job.
 * A dry run may have no output path. */
cgh_status cgh_job_plan(cgh_job *job, const char *output_path, const cgh_layout *layout);
cgh_status cgh_job_open_output(cgh_job *job, const char *path, const cgh_layout *layout,
                               cgh_output **output);
cgh_status cgh_job_allocate(cgh_job *job);

/* Writes the report, and then gives it and the outputs their names. */
cgh_status cgh_job_publish(cgh_job *job, cgh_output *const *outputs, size_t count);

/* Gives `stage` the time since the last call or the last pass. */
void cgh_job_charge(cgh_job *job, cgh_stage stage);
/* CGH_CANCELLED if the caller's progress function says so. */
cgh_status cgh_job_progress(cgh_job *job, double work_done);

__attribute__((format(printf, 3, 4))) void cgh_job_say(cgh_job *job, cgh_message_kind kind,
                                                       const char *format, ...);
/* The engine's result as the job's. */
cgh_status cgh_job_status(const cgh_job *job, hifft_status status, const hifft_error *cause);

#endif
