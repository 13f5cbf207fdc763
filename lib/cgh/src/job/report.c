#include "report.h"

#include <stdlib.h>
#include <string.h>

#include "announce.h"
#include "os/memory.h"
#include "scene/recipe.h"

static const char *const stage_names[CGH_STAGE_COUNT] = {
    "start", "read", "source", "propagate", "accumulate", "off_axis", "encode", "save"};

static json_t *plan_json(const cgh_plan *plan) {
    return json_pack(
        "{si si si si ss ss sI sI sb sb sI sI sI}", "fold", plan->fold, "splits", plan->splits,
        "group", plan->group, "bands", plan->bands, "field", cgh_place_names[plan->field_place],
        "work_space", cgh_place_names[plan->slab_place], "cpu_lines", (json_int_t)plan->cpu_lines,
        "gpu_block_bytes", (json_int_t)plan->gpu_block_bytes, "maps_output", plan->maps_output,
        "keeps_progress", plan->keeps_progress, "host_bytes", (json_int_t)plan->host_bytes,
        "gpu_bytes", (json_int_t)plan->gpu_bytes, "scratch_bytes", (json_int_t)plan->scratch_bytes);
}

static json_t *steps_json(const cgh_job *job) {
    json_t *steps = json_object();
    int failures = 0;
    for (int stage = 0; stage < CGH_STAGE_COUNT; stage++)
        failures |=
            json_object_set_new(steps, stage_names[stage], json_real(job->usage.seconds[stage]));
    if (!failures)
        return steps;
    json_decref(steps);
    return NULL;
}

static json_t *report_json(const cgh_job *job) {
    const cgh_usage *usage = &job->usage;
    const int64_t lines = usage->cpu_lines + usage->gpu_lines, *grid = job->geometry.grid;
    return json_pack(
        "{sf ss ss? si ss ss sb s[II] sI sf sI sI so sf sf so sO}", "seconds",
        job->stage_started - job->started, "device", cgh_device_name(&job->plan), "gpu",
        job->plan.device == CGH_CPU ? NULL : job->gpu.name, "threads", job->machine.threads, "simd",
        cgh_simd_names[job->simd], "schedule", cgh_schedule_name(&job->problem), "dry_run",
        job->options.dry_run, "working_size", (json_int_t)grid[CGH_X], (json_int_t)grid[CGH_Y],
        "fft_count", (json_int_t)usage->transforms, "gpu_share",
        lines ? (double)usage->gpu_lines / (double)lines : 0.0, "peak_host_bytes",
        (json_int_t)os_peak_resident_memory(), "peak_gpu_bytes", (json_int_t)usage->gpu_bytes,
        "steps", steps_json(job), "fft_seconds", usage->fft_seconds, "move_seconds",
        usage->move_seconds, "plan", plan_json(&job->plan), "warnings", job->warnings);
}

cgh_status cgh_write_report(cgh_job *job) {
    CGH_TRY(cgh_staged_open(job->options.report_path, &job->report, job->error));
    json_t *report = report_json(job);
    if (json_object_update(report, job->more_to_report) != 0) {
        json_decref(report);
        return cgh_out_of_memory(job->error);
    }
    char *text = cgh_json_dump(report, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    json_decref(report);
    if (!text)
        return cgh_out_of_memory(job->error);
    const cgh_status status = cgh_staged_finish_with(job->report, text, job->error);
    free(text);
    return status;
}

cgh_status cgh_try_report(const cgh_job *job) {
    cgh_staged_file *file = NULL;
    if (job->options.report_path)
        CGH_TRY(cgh_staged_open(job->options.report_path, &file, job->error));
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
