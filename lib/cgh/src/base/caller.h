/* Whoever called the library: their options, and the way back to them for errors, messages and
 * progress. On several ranks, each process is a caller of its own. */
#ifndef CGH_CALLER_H
#define CGH_CALLER_H

#include <hifft.h>
#include <jansson.h>

#include "base.h"

typedef struct cgh_caller {
    cgh_options options;
    cgh_error *error;
    const hifft_ranks_info *ranks; /* describes a single rank in a plain run */
    hifft_ranks_info ranks_before; /* so that their traffic counts from this call */
    json_t *warnings;              /* all that were given, for the report */
    bool has_cancelled;
    const void *thread; /* that made the call */
    double told_at;     /* when it began, or was last told of the progress */
} cgh_caller;

/* Checks and copies the options. End the caller whatever the status. */
cgh_status cgh_caller_begin(cgh_caller *caller, const cgh_options *options, cgh_error *error);
void cgh_caller_end(cgh_caller *caller);
/* For the calls that take neither `ranks` nor, unless they `can_resume`, `resume`. */
cgh_status cgh_check_alone(const cgh_caller *caller, bool can_resume);

OS_PRINTF(3, 4) void cgh_say(cgh_caller *caller, cgh_message_kind kind, const char *format, ...);
/* What this caller calls a member of the public structs, for use in a message. */
#define CGH_NAME(caller, member) cgh_option_name(&(caller)->options, member).text

static inline bool cgh_wants_report(const cgh_caller *caller) {
    return caller->options.report_path || caller->options.sends_report;
}

/* Each tells the caller's progress function, which may cancel the job. */
bool cgh_is_cancelled(cgh_caller *caller, double fraction);
cgh_status cgh_tell_progress(cgh_caller *caller, double fraction);

/* The engine's result as the job's. */
cgh_status cgh_engine_status(const cgh_caller *caller, hifft_status status,
                             const hifft_error *cause);

/* As hifft_ranks_reduce. In a plain run it leaves the values as they are. */
cgh_status cgh_ranks_reduce(const cgh_caller *caller, hifft_reduction reduction, double *values,
                            int64_t count);
/* Waits for the other ranks, and fails if one of them has. */
cgh_status cgh_ranks_meet(const cgh_caller *caller);

/* Whether the GPU does all the work of a job that has an array there; and the choice itself. */
static inline bool cgh_may_stay_on_gpu(const cgh_caller *caller) {
    return caller->options.device == CGH_AUTO || caller->options.device == CGH_GPU;
}

static inline void cgh_stay_on_gpu_if(cgh_caller *caller, bool has_array_there) {
    caller->options.device = has_array_there ? CGH_GPU : caller->options.device;
}

#endif
