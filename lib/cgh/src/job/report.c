#include "report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plan/system_memory.h"
#include "scene/recipe.h"

static const char *const stage_names[CGH_STAGE_COUNT] = {
    "start", "read", "source", "propagate", "accumulate", "off_axis", "encode", "save"};
static const char *const schedule_names[] = {"fused", "stepwise"};
static const char *const place_names[] = {
    [HIFFT_ON_HOST] = "host", [HIFFT_ON_GPU] = "gpu", [HIFFT_IN_FILES] = "disk"};
static const char *const simd_names[] = {"portable", "avx2", "avx512"};

static const char *device_name(const cgh_plan *plan) {
    if (plan->device == CGH_CPU)
        return "cpu";
    return cgh_plan_has_cpu_workers(plan) ? "hybrid" : "gpu";
}

cgh_error cgh_device_text(const cgh_job *job) {
    const bool has_gpu = job->plan.device != CGH_CPU;
    const int threads = job->machine.threads;
    cgh_error text;
    cgh_text ranks = {""};
    if (job->ranks->count > 1)
        snprintf(ranks.text, sizeof ranks.text, " on each of %d ranks", job->ranks->count);
    cgh_set_message(&text, "%s (%s%s%d thread%s, %s)%s", device_name(&job->plan),
                    has_gpu ? job->gpu.name : "", has_gpu ? ", " : "", threads,
                    threads == 1 ? "" : "s", simd_names[job->simd], ranks.text);
    return text;
}

static const char *schedule_text(const cgh_problem *problem) {
    if (problem->own_bytes > 0)
        return "the optimiser's own";
    return problem->occludes ? "plane by plane, for occlusion" : schedule_names[problem->schedule];
}

void cgh_announce_plan(cgh_job *job, const cgh_layout *layout) {
    const cgh_plan *plan = &job->plan;
    const cgh_geometry *geometry = &job->geometry;
    if (!job->options.dry_run) {
        cgh_job_say(job, CGH_NOTE, "device: %s", cgh_device_text(job).message);
        if (plan->field_place == HIFFT_IN_FILES)
            cgh_job_say(job, CGH_NOTE, "beyond memory: using %s of scratch files",
                        cgh_bytes_text(plan->scratch_bytes).text);
        else if (plan->bands > 1)
            cgh_job_say(job, CGH_NOTE, "beyond memory: computing %d bands of rows in turn",
                        plan->bands);
        return;
    }
    cgh_job_say(job, CGH_ANSWER,
                "hologram      %" PRId64 " x %" PRId64 "\n"
                "working grid  %" PRId64 " x %" PRId64 ", %" PRId64 " columns of its spectrum lit\n"
                "device        %s\n"
                "schedule      %s, %s precision\n"
                "folding       fold %d, split %d, %d of %d planes a pass, %d band%s of rows\n"
                "storage       field on the %s, work space on the %s\n"
                "blocks        %" PRId64 " lines on the CPU, %" PRId64 " MiB on the GPU\n"
                "host memory   %s\n"
                "GPU memory    %s\n"
                "scratch       %s\n"
                "progress      %s\n"
                "output        %s",
                geometry->size[CGH_X], geometry->size[CGH_Y], geometry->grid[CGH_X],
                geometry->grid[CGH_Y], job->problem.lit_columns, cgh_device_text(job).message,
                schedule_text(&job->problem), cgh_precision_names[job->problem.precision],
                plan->fold, plan->splits, plan->group, job->problem.source_count, plan->bands,
                plan->bands == 1 ? "" : "s", place_names[plan->field_place],
                place_names[plan->slab_place], plan->cpu_lines, plan->gpu_block_bytes >> 20,
                cgh_bytes_text(plan->host_bytes).text, cgh_bytes_text(plan->gpu_bytes).text,
                cgh_bytes_text(plan->scratch_bytes).text,
                plan->keeps_progress ? "kept for --resume" : "not kept",
                cgh_bytes_text(cgh_layout_bytes(layout)).text);
}

json_t *cgh_text_json(const char *text) {
    json_t *as_it_is = json_string(text);
    if (as_it_is)
        return as_it_is;
    cgh_path copy = cgh_path_in("", text);
    for (char *byte = copy.text; *byte; byte++)
        *byte = (char)(*byte & 0x80 ? '?' : *byte);
    return json_string(copy.text);
}

static json_t *plan_json(const cgh_plan *plan) {
    return json_pack(
        "{si si si si ss ss sI sI sb sb sI sI sI}", "fold", plan->fold, "splits", plan->splits,
        "group", plan->group, "bands", plan->bands, "field", place_names[plan->field_place],
        "work_space", place_names[plan->slab_place], "cpu_lines", (json_int_t)plan->cpu_lines,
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
        job->stage_started - job->started, "device", device_name(&job->plan), "gpu",
        job->plan.device == CGH_CPU ? NULL : job->gpu.name, "threads", job->machine.threads, "simd",
        simd_names[job->simd], "schedule", schedule_names[job->problem.schedule], "dry_run",
        job->options.dry_run, "working_size", (json_int_t)grid[CGH_X], (json_int_t)grid[CGH_Y],
        "fft_count", (json_int_t)usage->transforms, "gpu_share",
        lines ? (double)usage->gpu_lines / (double)lines : 0.0, "peak_host_bytes",
        (json_int_t)cgh_peak_resident_memory(), "peak_gpu_bytes", (json_int_t)usage->gpu_bytes,
        "steps", steps_json(job), "fft_seconds", usage->fft_seconds, "move_seconds",
        usage->move_seconds, "plan", plan_json(&job->plan), "warnings", job->warnings);
}

cgh_status cgh_write_report(cgh_job *job) {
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
