#include <inttypes.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "run/announce.h"
#include "run/report.h"
#include "runner.h"
#include "scene/recipe.h"

static void add_usage(cgh_usage *total, const cgh_usage *own) {
    for (int step = 0; step < CGH_STEP_COUNT; step++)
        total->seconds[step] += own->seconds[step];
    total->fft_seconds += own->fft_seconds;
    total->move_seconds += own->move_seconds;
    total->transforms += own->transforms;
    total->cpu_lines += own->cpu_lines;
    total->gpu_lines += own->gpu_lines;
    total->fused_lines += own->fused_lines;
    total->gpu_bytes = fmax(total->gpu_bytes, own->gpu_bytes);
}

static bool render_entry(void *context, int track, int64_t index) {
    cgh_runner *runner = context;
    if (runner->entries.items[index].outcome != CGH_PENDING)
        return true;
    const double started = omp_get_wtime();
    cgh_attempt attempt;
    cgh_status status = cgh_attempt_begin(&attempt, runner, index, track);
    attempt.rendering.job.is_folder_clean = runner->job.is_folder_clean;
    if (status == CGH_OK)
        status = cgh_rendering_run(&attempt.rendering);
    if (status == CGH_OK && cgh_wants_report(&runner->job.caller))
        attempt.entry->optimization =
            json_incref(json_object_get(attempt.rendering.job.more_to_report, "optimization"));
    cgh_attempt_end(&attempt);
    attempt.entry->seconds = omp_get_wtime() - started;

    os_lock(&runner->lock);
    runner->fractions[track] = 0;
    add_usage(&runner->job.meter.usage, &attempt.rendering.job.meter.usage);
    if (status != CGH_CANCELLED)
        cgh_settle_entry(runner, attempt.entry, status == CGH_OK ? CGH_RENDERED : CGH_REFUSED,
                         status, attempt.error.message);
    if (status == CGH_OK)
        cgh_say(&runner->job.caller, CGH_NOTE, "wrote %s", attempt.output.text);
    const bool goes_on = cgh_report_progress(runner);
    os_unlock(&runner->lock);
    return goes_on;
}

static void render_entries(cgh_runner *runner) {
    cgh_job *job = &runner->job;
    const cgh_arrangement arrangement =
        cgh_arrange(&runner->needs, &job->resources.machine, runner->counts[CGH_PENDING]);
    cgh_say(&job->caller, CGH_NOTE, "device: %s, %d job%s at a time", cgh_device_text(job).message,
            arrangement.tracks, arrangement.tracks == 1 ? "" : "s");
    if (arrangement.threads_a_job < job->resources.machine.threads)
        runner->options.threads = arrangement.threads_a_job;
    if (!runner->needs.uses_gpu)
        runner->options.device = CGH_CPU;
    job->is_folder_clean = !cgh_has_partial_files(runner->folder.text);
    const double expected_jobs = cgh_workspace_jobs(job->resources.workspace);
    cgh_workspace_expect(job->resources.workspace, expected_jobs, arrangement.slots);
    cgh_run_tracks(arrangement.tracks, runner->entries.count, render_entry, runner);
    cgh_workspace_expect(job->resources.workspace, expected_jobs, 1);
    if (runner->needs.uses_gpu && job->meter.usage.gpu_bytes > 0)
        job->meter.usage.gpu_bytes +=
            (arrangement.slots - 1) * (job->meter.usage.gpu_bytes - job->resources.gpu.overhead);
}

static void list_entries(cgh_runner *runner) {
    for (int64_t i = 0; i < runner->entries.count; i++) {
        const cgh_entry *entry = &runner->entries.items[i];
        if (entry->outcome == CGH_PENDING)
            cgh_say(&runner->job.caller, CGH_ANSWER, "%s",
                    cgh_entry_output(&runner->entries, entry, runner->entries.batch.folder).text);
    }
}

static json_t *entry_json(const cgh_runner *runner, const cgh_entry *entry) {
    static const char *const outcomes[] = {"not run", "rendered", "skipped", "failed"};
    return json_pack(
        "{so so* so ss sf so* sO*}", "scene", cgh_text_json(entry->source->path), "frame",
        entry->frame == CGH_NO_FRAME ? NULL : json_integer(entry->frame), "output",
        cgh_text_json(cgh_entry_output(&runner->entries, entry, runner->entries.batch.folder).text),
        "status", outcomes[entry->outcome], "seconds", entry->seconds, "error",
        entry->message ? cgh_text_json(entry->message) : NULL, "optimization", entry->optimization);
}

static cgh_status write_report(cgh_runner *runner) {
    const int64_t *counts = runner->counts;
    json_t *jobs = json_array();
    for (int64_t i = 0; i < runner->entries.count; i++)
        jobs = cgh_appended(jobs, entry_json(runner, &runner->entries.items[i]));
    if (json_object_update_new(runner->job.more_to_report,
                               json_pack("{sI sI sI so}", "rendered",
                                         (json_int_t)counts[CGH_RENDERED], "skipped",
                                         (json_int_t)counts[CGH_SKIPPED], "failed",
                                         (json_int_t)counts[CGH_REFUSED], "jobs", jobs)))
        return cgh_out_of_memory(runner->job.caller.error);
    return cgh_job_publish(&runner->job, NULL, 0, NULL);
}

static cgh_status summarise(cgh_runner *runner) {
    enum { MOST_NAMED = 5 };
    cgh_job *job = &runner->job;
    const int64_t *counts = runner->counts;
    cgh_error summary;
    cgh_set_message(&summary,
                    "%s%" PRId64 " %s, %" PRId64 " skipped, %" PRId64 " failed, in %.2f s",
                    job->caller.has_cancelled ? "cancelled: " : "",
                    counts[job->caller.options.dry_run ? CGH_PENDING : CGH_RENDERED],
                    job->caller.options.dry_run ? "to render" : "rendered", counts[CGH_SKIPPED],
                    counts[CGH_REFUSED], cgh_charged_seconds(&job->meter));
    cgh_status status = job->caller.has_cancelled ? CGH_CANCELLED : CGH_OK;
    for (int64_t i = 0, named = 0; i < runner->entries.count; i++) {
        const cgh_entry *entry = &runner->entries.items[i];
        if (entry->outcome != CGH_REFUSED)
            continue;
        status = status == CGH_OK || status == CGH_INVALID ? entry->status : status;
        const cgh_error before = summary;
        if (named++ < MOST_NAMED)
            cgh_set_message(
                &summary, "%s\nfailed: %s", before.message,
                entry->frame == CGH_NO_FRAME
                    ? entry->source->path
                    : cgh_entry_output(&runner->entries, entry, runner->entries.batch.folder).text);
        else if (named == MOST_NAMED + 1)
            cgh_set_message(&summary, "%s\nand others, named above", before.message);
    }
    if (status == CGH_OK)
        cgh_say(&job->caller, CGH_NOTE, "%s", summary.message);
    return cgh_fail(job->caller.error, status, "%s", summary.message);
}

static cgh_status find_folder(cgh_runner *runner) {
    const char *folder = runner->entries.batch.folder;
    runner->folder = os_path_in("", folder);
    if (!runner->job.caller.options.dry_run)
        return cgh_make_folder(folder, runner->job.caller.error);
    while (!os_exists(runner->folder.text) && strlen(runner->folder.text) > 1)
        runner->folder = os_folder_of(runner->folder.text);
    if (!os_exists(runner->folder.text))
        runner->folder = os_path_in("", ".");
    return CGH_OK;
}

static cgh_status prepare(cgh_runner *runner, const cgh_batch *batch) {
    cgh_job *job = &runner->job;
    CGH_TRY(cgh_check_alone(&job->caller, true));
    if (job->caller.options.progress_interval > 0)
        return cgh_fail(job->caller.error, CGH_INVALID, "a batch takes no %s",
                        CGH_NAME(&job->caller, "progress_interval"));
    CGH_TRY(cgh_entries_list(batch, &job->caller, &runner->entries));
    CGH_TRY(find_folder(runner));
    const os_path inside = os_path_in(runner->folder.text, "hologram");
    CGH_TRY(cgh_survey_machine(&job->resources, &job->caller, inside.text));
    job->plan.threads = job->resources.machine.threads;
    job->problem.schedule = job->caller.options.schedule == CGH_STEPWISE ? "stepwise" : "fused";
    runner->counts[CGH_PENDING] = runner->entries.count;
    if (job->resources.owns_workspace)
        cgh_workspace_expect(job->resources.workspace, (double)runner->entries.count, 1);
    runner->options = job->caller.options;
    runner->options.workspace = job->resources.workspace;
    runner->options.dry_run = 0;
    runner->options.sends_report = 0;
    runner->options.report_path = NULL;
    runner->warned = json_object();
    if (!runner->warned)
        return cgh_out_of_memory(job->caller.error);
    return cgh_try_report(job);
}

static cgh_status run(cgh_runner *runner, const cgh_batch *batch) {
    cgh_job *job = &runner->job;
    CGH_TRY(prepare(runner, batch));
    cgh_check_entries(runner);
    if (cgh_is_batch_input(runner, job->caller.options.report_path))
        return cgh_fail(job->caller.error, CGH_INVALID,
                        "%s: cannot write: it is one of the batch's inputs",
                        job->caller.options.report_path);
    cgh_charge(&job->meter, CGH_STEP_START);
    os_disk disk;
    if (os_disk_of(runner->folder.text, &disk) == 0 && runner->output_bytes > disk.free_bytes)
        cgh_say(&job->caller, CGH_WARNING, "the holograms take %s, and %s has %s free",
                cgh_bytes_text(runner->output_bytes).text, runner->folder.text,
                cgh_bytes_text(disk.free_bytes).text);
    if (job->caller.options.dry_run)
        list_entries(runner);
    else if (runner->counts[CGH_PENDING] > 0 && !job->caller.has_cancelled)
        render_entries(runner);
    job->meter.charged_until = omp_get_wtime();
    if (cgh_wants_report(&job->caller))
        CGH_TRY(write_report(runner));
    return summarise(runner);
}

cgh_status cgh_render_batch(const cgh_batch *batch, const cgh_options *options, cgh_error *error) {
    cgh_runner runner = {0};
    cgh_status status = cgh_job_begin(&runner.job, options, error);
    if (status == CGH_OK)
        status = run(&runner, batch);
    json_decref(runner.warned);
    free(runner.inputs);
    cgh_entries_free(&runner.entries);
    cgh_job_end(&runner.job);
    return status;
}
