#include "report.h"

#include <stdlib.h>
#include <string.h>

#include "announce.h"
#include "os/memory.h"
#include "plan/cost.h"
#include "scene/recipe.h"

static const char *const step_names[CGH_STEP_COUNT] = {
    "start", "read", "source", "propagate", "accumulate", "off_axis", "encode", "save"};

static json_t *plan_json(const cgh_plan *plan) {
    const cgh_choice *choice = &plan->setting.choice;
    return json_pack("{si si si si ss ss sI sI sb sb sI sI sI sf}", "fold", choice->fold, "splits",
                     choice->splits, "group", choice->group, "bands", choice->bands, "field",
                     cgh_place_names[choice->field_place], "work_space",
                     cgh_place_names[choice->slab_place], "cpu_lines", (json_int_t)plan->cpu_lines,
                     "gpu_block_bytes", (json_int_t)plan->gpu_block_bytes, "maps_output",
                     plan->maps_output, "keeps_progress", choice->keeps_progress, "host_bytes",
                     (json_int_t)plan->host_bytes, "gpu_bytes", (json_int_t)plan->gpu_bytes,
                     "scratch_bytes", (json_int_t)plan->scratch_bytes, "expected_seconds",
                     cgh_expected_seconds(plan));
}

static json_t *steps_json(const cgh_job *job) {
    json_t *steps = json_object();
    int failures = 0;
    for (int step = 0; step < CGH_STEP_COUNT; step++)
        failures |=
            json_object_set_new(steps, step_names[step], json_real(job->meter.usage.seconds[step]));
    if (!failures)
        return steps;
    json_decref(steps);
    return NULL;
}

static json_t *warnings_json(const cgh_caller *caller) {
    json_t *warnings = json_array();
    for (size_t i = 0; i < json_array_size(caller->warnings); i++)
        warnings = cgh_appended(
            warnings, cgh_text_json(json_string_value(json_array_get(caller->warnings, i))));
    return warnings;
}

/* What did the GPU's transforms, or would have in a dry run. */
static const char *gpu_kernels(const cgh_job *job) {
    const cgh_usage *usage = &job->meter.usage;
    if (job->plan.device == CGH_CPU)
        return NULL;
    if (usage->gpu_lines == 0)
        return job->plan.fuses ? "fused" : "cufft";
    return usage->fused_lines == usage->gpu_lines ? "fused" : usage->fused_lines ? "both" : "cufft";
}

static json_t *report_json(const cgh_job *job) {
    const cgh_usage *usage = &job->meter.usage;
    const int64_t lines = usage->cpu_lines + usage->gpu_lines, *grid = job->problem.grid;
    return json_pack("{sf ss ss? si ss ss ss ss? sb s[II] sI sf sI sI so sf sf so so}", "seconds",
                     cgh_charged_seconds(&job->meter), "device", cgh_device_name(&job->plan), "gpu",
                     job->plan.device == CGH_CPU ? NULL : job->resources.gpu.name, "threads",
                     job->plan.threads, "simd", cgh_simd_names[job->resources.simd], "schedule",
                     job->problem.schedule, "fft_method", job->plan.overlaps ? "overlap" : "strips",
                     "gpu_kernels", gpu_kernels(job), "dry_run", job->caller.options.dry_run,
                     "working_size", (json_int_t)grid[CGH_X], (json_int_t)grid[CGH_Y], "fft_count",
                     (json_int_t)usage->transforms, "gpu_share",
                     lines ? (double)usage->gpu_lines / (double)lines : 0.0, "peak_host_bytes",
                     (json_int_t)os_peak_resident_memory(), "peak_gpu_bytes",
                     (json_int_t)usage->gpu_bytes, "steps", steps_json(job), "fft_seconds",
                     usage->fft_seconds, "move_seconds", usage->move_seconds, "plan",
                     plan_json(&job->plan), "warnings", warnings_json(&job->caller));
}

static cgh_status stage_report(cgh_job *job, const json_t *report, size_t flags) {
    CGH_TRY(cgh_staged_open(job->caller.options.report_path, &job->report, job->caller.error));
    char *text = cgh_json_dump(report, flags);
    if (!text)
        return cgh_out_of_memory(job->caller.error);
    const cgh_status status = cgh_staged_finish_with(job->report, text, job->caller.error);
    free(text);
    return status;
}

cgh_status cgh_write_report(cgh_job *job) {
    const size_t flags = JSON_INDENT(2) | JSON_REAL_PRECISION(6);
    const cgh_options *options = &job->caller.options;
    json_t *report = report_json(job);
    cgh_status status = json_object_update(report, job->more_to_report) == 0
                            ? CGH_OK
                            : cgh_out_of_memory(job->caller.error);
    if (status == CGH_OK && options->report_path)
        status = stage_report(job, report, flags);
    if (status == CGH_OK && options->sends_report)
        status = cgh_send_json(options, CGH_REPORT, report, flags, job->caller.error);
    json_decref(report);
    return status;
}

cgh_status cgh_try_report(const cgh_job *job) {
    cgh_staged_file *file = NULL;
    if (job->caller.options.report_path)
        CGH_TRY(cgh_staged_open(job->caller.options.report_path, &file, job->caller.error));
    cgh_staged_close(file);
    return CGH_OK;
}

bool cgh_is_report(const char *path) {
    static const char opening[] = "{\n  \"seconds\": ";
    char start[sizeof opening] = "";
    os_file file;
    if (os_open(path, OS_READ | OS_NO_WAIT, &file) != 0)
        return false;
    os_read_at(file, 0, start, sizeof start - 1);
    os_close(&file);
    return strcmp(start, opening) == 0;
}
