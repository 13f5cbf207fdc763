#include "caller.h"

#include <omp.h>
#include <stdarg.h>
#include <stdio.h>

static const void *this_thread(void) {
    static _Thread_local char mark;
    return &mark;
}

/* Messages and the report are left to the first rank. */
static cgh_status adopt_ranks(cgh_caller *caller) {
    cgh_options *options = &caller->options;
    if (options->resume == CGH_RESUME || options->workspace)
        return cgh_fail(caller->error, CGH_INVALID, "a job on several ranks takes no %s",
                        CGH_NAME(caller, options->workspace ? "workspace" : "resume"));
    caller->ranks = hifft_ranks_describe(options->ranks);
    caller->ranks_before = *caller->ranks;
    if (caller->ranks->rank > 0) {
        options->message = NULL;
        options->report_path = NULL;
        options->resume = CGH_NO_RESUME;
    }
    return CGH_OK;
}

cgh_status cgh_caller_begin(cgh_caller *caller, const cgh_options *options, cgh_error *error) {
    static const hifft_ranks_info alone = {.count = 1, .local_count = 1};
    *caller = (cgh_caller){.error = error,
                           .ranks = &alone,
                           .warnings = json_array(),
                           .thread = this_thread(),
                           .told_at = omp_get_wtime()};
    CGH_TRY(cgh_read_sized(&caller->options, sizeof caller->options, options, error));
    const cgh_options *own = &caller->options;
    if ((unsigned)own->device > CGH_HYBRID || (unsigned)own->schedule > CGH_STEPWISE ||
        (unsigned)own->resume > CGH_RESUME || own->threads < 0 || own->memory < 0 ||
        own->gpu_memory < 0 || !(own->progress_interval >= 0))
        return cgh_fail(
            error, CGH_INVALID,
            "expected a known device, schedule and way to resume, and no negative limit");
    if (own->ranks)
        CGH_TRY(adopt_ranks(caller));
    return caller->warnings ? CGH_OK : cgh_out_of_memory(error);
}

void cgh_caller_end(cgh_caller *caller) {
    json_decref(caller->warnings);
}

cgh_status cgh_check_alone(const cgh_caller *caller, bool can_resume) {
    const cgh_options *options = &caller->options;
    if (options->ranks || (options->resume && !can_resume))
        return cgh_fail(caller->error, CGH_INVALID, "this call takes no %s",
                        CGH_NAME(caller, options->ranks ? "ranks" : "resume"));
    return CGH_OK;
}

void cgh_say(cgh_caller *caller, cgh_message_kind kind, const char *format, ...) {
    cgh_error line;
    va_list arguments;
    va_start(arguments, format);
    cgh_format_message(&line, format, arguments);
    va_end(arguments);
    if (kind == CGH_WARNING)
        json_array_append_new(caller->warnings, json_string_nocheck(line.message));
    if (caller->options.message)
        caller->options.message(caller->options.context, kind, line.message);
}

static bool is_due(cgh_caller *caller) {
    const double interval = caller->options.progress_interval;
    if (interval == 0)
        return true;
    if (this_thread() != caller->thread || omp_get_wtime() - caller->told_at < interval)
        return false;
    caller->told_at = omp_get_wtime();
    return true;
}

bool cgh_is_cancelled(cgh_caller *caller, double fraction) {
    if (caller->options.progress && is_due(caller) &&
        caller->options.progress(caller->options.context, fraction))
        caller->has_cancelled = true;
    return caller->has_cancelled;
}

cgh_status cgh_tell_progress(cgh_caller *caller, double fraction) {
    return cgh_is_cancelled(caller, fraction) ? cgh_fail(caller->error, CGH_CANCELLED, "cancelled")
                                              : CGH_OK;
}

cgh_status cgh_engine_status(const cgh_caller *caller, hifft_status status,
                             const hifft_error *cause) {
    switch (status) {
    case HIFFT_OK:
        return CGH_OK;
    case HIFFT_INVALID:
        return cgh_fail(caller->error, CGH_INVALID, "%s", cause->message);
    case HIFFT_NO_MEMORY:
        return cgh_fail(caller->error, CGH_NO_ROOM, "%s", cause->message);
    default:
        return caller->has_cancelled ? cgh_fail(caller->error, CGH_CANCELLED, "cancelled")
                                     : cgh_fail(caller->error, CGH_FAILED, "%s", cause->message);
    }
}

cgh_status cgh_ranks_reduce(const cgh_caller *caller, hifft_reduction reduction, double *values,
                            int64_t count) {
    if (caller->ranks->count == 1)
        return CGH_OK;
    hifft_error cause;
    return cgh_engine_status(
        caller, hifft_ranks_reduce(caller->options.ranks, reduction, values, count, &cause),
        &cause);
}

cgh_status cgh_ranks_meet(const cgh_caller *caller) {
    return cgh_ranks_reduce(caller, HIFFT_SUM, NULL, 0);
}
