#include "job.h"

#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "ranks.h"
#include "report.h"
#include "scene/recipe.h"

cgh_status cgh_job_begin(cgh_job *job, const cgh_options *options, cgh_error *error) {
    static const hifft_ranks_info alone = {.count = 1, .local_count = 1};
    *job = (cgh_job){.error = error,
                     .ranks = &alone,
                     .warnings = json_array(),
                     .inputs = json_array(),
                     .more_to_report = json_object(),
                     .started = omp_get_wtime()};
    job->stage_started = job->started;
    CGH_TRY(cgh_read_sized(&job->options, sizeof job->options, options, error));
    const cgh_options *own = &job->options;
    if ((unsigned)own->device > CGH_HYBRID || (unsigned)own->schedule > CGH_STEPWISE ||
        (unsigned)own->resume > CGH_RESUME || own->threads < 0 || own->memory < 0 ||
        own->gpu_memory < 0)
        return cgh_fail(
            error, CGH_INVALID,
            "expected a known device, schedule and way to resume, and no negative limit");
    job->problem.schedule = own->schedule;
    if (own->ranks)
        CGH_TRY(cgh_ranks_adopt(job));
    if (!own->workspace) {
        CGH_TRY(cgh_workspace_create(&job->own_workspace, error));
        cgh_workspace_expect(job->own_workspace, 1, 1);
        job->options.workspace = job->own_workspace;
    }
    return job->warnings && job->inputs && job->more_to_report ? CGH_OK : cgh_out_of_memory(error);
}

void cgh_job_end(cgh_job *job) {
    cgh_job_stop(job, CGH_FAILED);
    cgh_journal_close(job);
    cgh_workspace_destroy(job->own_workspace);
    cgh_staged_close(job->report);
    json_decref(job->warnings);
    json_decref(job->inputs);
    json_decref(job->more_to_report);
}

cgh_status cgh_job_run_alone(const cgh_job *job, bool can_resume) {
    if (job->options.ranks || (job->options.resume && !can_resume))
        return cgh_fail(job->error, CGH_INVALID, "this call takes no `%s`",
                        job->options.ranks ? "ranks" : "resume");
    return CGH_OK;
}

int cgh_job_most_threads(const cgh_job *job) {
    return job->options.threads ? job->options.threads : omp_get_max_threads();
}

cgh_status cgh_job_add_input(cgh_job *job, const char *path) {
    return json_array_append_new(job->inputs, json_string_nocheck(path))
               ? cgh_out_of_memory(job->error)
               : CGH_OK;
}

static cgh_status refuse_clash(const cgh_job *job, const char *written, const char *report) {
    if (report && os_same_file(written, report))
        return cgh_fail(job->error, CGH_INVALID, "%s: cannot write a report: it is the output too",
                        report);
    for (size_t i = 0; written && i < json_array_size(job->inputs); i++)
        if (os_same_file(written, json_string_value(json_array_get(job->inputs, i))))
            return cgh_fail(job->error, CGH_INVALID,
                            "%s: cannot write: it is one of the job's inputs", written);
    return CGH_OK;
}

cgh_status cgh_job_protect(const cgh_job *job, const char *output_path) {
    const char *report = job->options.report_path;
    CGH_TRY(refuse_clash(job, report, NULL));
    CGH_TRY(refuse_clash(job, output_path, report));
    const cgh_writer *writer;
    if (cgh_writer_of(output_path, &writer, NULL) != CGH_OK || !output_path || !writer->has_sidecar)
        return CGH_OK;
    char *sidecar = cgh_sidecar_path(output_path);
    const cgh_status status =
        sidecar ? refuse_clash(job, sidecar, report) : cgh_out_of_memory(job->error);
    free(sidecar);
    return status;
}

cgh_staging cgh_job_staging(const cgh_job *job) {
    return (cgh_staging){.tag = job->plan.keeps_progress ? job->journal.record->tag : 0};
}

cgh_status cgh_job_open_output(cgh_job *job, const char *path, const char *kept,
                               const cgh_layout *layout, cgh_output **output) {
    cgh_staging staging = cgh_job_staging(job);
    staging.kept = kept;
    const cgh_status status =
        cgh_output_open(path, staging, layout, job->plan.maps_output ? job->machine.threads : 0,
                        output, job->error);
    cgh_job_charge(job, CGH_STAGE_SAVE);
    return status;
}

cgh_status cgh_job_publish(cgh_job *job, cgh_output *const *outputs, size_t count) {
    CGH_TRY(cgh_ranks_report(job));
    cgh_job_charge(job, CGH_STAGE_SAVE);
    if (job->ranks->rank > 0)
        return CGH_OK;
    if (job->options.report_path)
        CGH_TRY(cgh_write_report(job));
    for (size_t i = 0; i < count; i++)
        CGH_TRY(cgh_output_publish(outputs[i], job->error));
    job->journal.is_spent = true;
    return job->report ? cgh_staged_publish(job->report, job->error) : CGH_OK;
}

void cgh_job_charge(cgh_job *job, cgh_stage stage) {
    const double now = omp_get_wtime();
    job->usage.seconds[stage] += now - job->stage_started;
    job->stage_started = now;
}

bool cgh_job_is_cancelled(cgh_job *job, double work_done) {
    const double fraction =
        work_done < job->work_total ? work_done / job->work_total : work_done > 0;
    if (job->options.progress && job->options.progress(job->options.context, fraction))
        job->cancelled = true;
    return job->cancelled;
}

cgh_status cgh_job_progress(cgh_job *job, double work_done) {
    return cgh_job_is_cancelled(job, work_done) ? cgh_fail(job->error, CGH_CANCELLED, "cancelled")
                                                : CGH_OK;
}

void cgh_job_say(cgh_job *job, cgh_message_kind kind, const char *format, ...) {
    cgh_error line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.message, sizeof line.message, format, arguments);
    va_end(arguments);
    if (kind == CGH_WARNING)
        json_array_append_new(job->warnings, cgh_text_json(line.message));
    if (job->options.message)
        job->options.message(job->options.context, kind, line.message);
}

cgh_status cgh_job_status(const cgh_job *job, hifft_status status, const hifft_error *cause) {
    switch (status) {
    case HIFFT_OK:
        return CGH_OK;
    case HIFFT_INVALID:
        return cgh_fail(job->error, CGH_INVALID, "%s", cause->message);
    case HIFFT_NO_MEMORY:
        return cgh_fail(job->error, CGH_NO_ROOM, "%s", cause->message);
    default:
        return job->cancelled ? cgh_fail(job->error, CGH_CANCELLED, "cancelled")
                              : cgh_fail(job->error, CGH_FAILED, "%s", cause->message);
    }
}
