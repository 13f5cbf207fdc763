#include "job.h"

#include <stdlib.h>

#include "executor.h"
#include "ranks.h"
#include "report.h"
#include "scene/recipe.h"

cgh_status cgh_job_begin(cgh_job *job, const cgh_options *options, cgh_error *error) {
    *job = (cgh_job){.meter = cgh_start_meter(),
                     .journal.caller = &job->caller,
                     .inputs = json_array(),
                     .more_to_report = json_object()};
    CGH_TRY(cgh_caller_begin(&job->caller, options, error));
    CGH_TRY(cgh_resources_begin(&job->resources, &job->caller));
    return job->inputs && job->more_to_report ? CGH_OK : cgh_out_of_memory(error);
}

cgh_status cgh_job_add_input(cgh_job *job, const char *path) {
    return json_array_append_new(job->inputs, json_string_nocheck(path))
               ? cgh_out_of_memory(job->caller.error)
               : CGH_OK;
}

static cgh_status refuse_clash(const cgh_job *job, const char *written, const char *report) {
    if (report && os_same_file(written, report))
        return cgh_fail(job->caller.error, CGH_INVALID,
                        "%s: cannot write a report: it is the output too", report);
    for (size_t i = 0; written && i < json_array_size(job->inputs); i++)
        if (os_same_file(written, json_string_value(json_array_get(job->inputs, i))))
            return cgh_fail(job->caller.error, CGH_INVALID,
                            "%s: cannot write: it is one of the job's inputs", written);
    return CGH_OK;
}

cgh_status cgh_job_protect(const cgh_job *job, const char *output_path) {
    const char *report = job->caller.options.report_path;
    CGH_TRY(refuse_clash(job, report, NULL));
    CGH_TRY(refuse_clash(job, output_path, report));
    const cgh_writer *writer;
    if (cgh_hologram_writer_of(output_path, &writer, NULL) != CGH_OK || !output_path ||
        !writer->has_sidecar)
        return CGH_OK;
    char *sidecar = cgh_sidecar_path(output_path);
    const cgh_status status =
        sidecar ? refuse_clash(job, sidecar, report) : cgh_out_of_memory(job->caller.error);
    free(sidecar);
    return status;
}

cgh_status cgh_job_claim(cgh_job *job, const char *output_path, const cgh_layout *layout) {
    if (!output_path || job->caller.ranks->rank > 0)
        return CGH_OK;
    const bool has_several_files =
        layout->writer->has_sidecar || cgh_is_numbered(layout) || job->caller.options.tile ||
        job->plan.setting.choice.keeps_progress || job->journal.has_leftovers;
    return cgh_claim_take(&job->claim, output_path, has_several_files, !job->is_folder_clean,
                          job->caller.error);
}

cgh_status cgh_job_start(cgh_job *job) {
    const cgh_status status = cgh_loan_take(&job->loan, &job->caller, &job->resources,
                                            &job->problem, &job->plan, &job->journal);
    cgh_charge(&job->meter, CGH_STEP_START);
    return status;
}

cgh_status cgh_job_execute(cgh_job *job) {
    cgh_setting setting = job->plan.setting;
    setting.is_outline = false;
    setting.rank = job->caller.ranks->rank;
    cgh_program program = {0};
    cgh_program_reset(&program, &setting);
    job->problem.write(job->problem.context, &program);
    const cgh_status status =
        cgh_execute(&program, &job->loan.runtime, &job->plan, &job->journal, &job->meter);
    cgh_program_free(&program);
    return status;
}

void cgh_job_stop(cgh_job *job, cgh_status status) {
    cgh_loan_return(&job->loan, &job->resources, status, &job->meter.usage);
}

cgh_status cgh_job_open_output(cgh_job *job, const char *path, const char *kept,
                               const cgh_layout *layout, cgh_output **output) {
    const cgh_staging staging = {.tag = cgh_journal_tag(&job->journal), .kept = kept};
    const cgh_status status =
        cgh_output_open(path, staging, layout, job->plan.maps_output ? job->plan.threads : 0,
                        output, job->caller.error);
    cgh_charge(&job->meter, CGH_STEP_SAVE);
    return status;
}

cgh_status cgh_job_publish(cgh_job *job, cgh_output *const *outputs, size_t count,
                           cgh_staged_file *list) {
    CGH_TRY(cgh_ranks_report(&job->caller, job->more_to_report));
    cgh_charge(&job->meter, CGH_STEP_SAVE);
    if (job->caller.ranks->rank > 0)
        return CGH_OK;
    if (cgh_wants_report(&job->caller))
        CGH_TRY(cgh_write_report(job));
    if (list)
        CGH_TRY(cgh_staged_withdraw(list, job->caller.error));
    for (size_t i = 0; i < count; i++)
        CGH_TRY(cgh_output_publish(outputs[i], job->caller.error));
    if (list)
        CGH_TRY(cgh_staged_publish(list, job->caller.error));
    job->journal.is_spent = true;
    return job->report ? cgh_staged_publish(job->report, job->caller.error) : CGH_OK;
}

void cgh_job_end(cgh_job *job) {
    cgh_job_stop(job, CGH_FAILED);
    cgh_journal_close(&job->journal);
    cgh_claim_release(&job->claim);
    cgh_resources_free(&job->resources);
    cgh_staged_close(job->report);
    json_decref(job->inputs);
    json_decref(job->more_to_report);
    cgh_caller_end(&job->caller);
}
