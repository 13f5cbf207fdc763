#include "report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "plan/system_memory.h"

static const char *const stage_names[CGH_STAGE_COUNT] = {
    "start", "read", "source", "propagate", "accumulate", "off_axis", "encode", "save"};
static const char *const schedule_names[] = {"fused", "stepwise"};
static const char *const place_names[] = {"host", "gpu"};
static const char *const simd_names[] = {"portable", "avx2", "avx512"};

static const char *device_name(const cgh_plan *plan) {
    if (plan->device == CGH_CPU)
        return "cpu";
    return cgh_plan_has_cpu_workers(plan) ? "hybrid" : "gpu";
}

static cgh_error device_text(const cgh_job *job) {
    const hifft_info *info = hifft_engine_info(job->engine);
    cgh_error text;
    cgh_set_message(&text, "%s (%s%s%d thread%s, %s)", device_name(&job->plan),
                    info->gpu_name ? info->gpu_name : "", info->gpu_name ? ", " : "", info->threads,
                    info->threads == 1 ? "" : "s", simd_names[info->simd]);
    return text;
}

void cgh_announce_plan(cgh_job *job, const cgh_layout *layout) {
    const cgh_plan *plan = &job->plan;
    const cgh_geometry *geometry = &job->geometry;
    if (!job->options.dry_run) {
        cgh_job_say(job, CGH_NOTE, "device: %s", device_text(job).message);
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
                "output        %s",
                geometry->size[CGH_X], geometry->size[CGH_Y], geometry->grid[CGH_X],
                geometry->grid[CGH_Y], job->problem.lit_columns, device_text(job).message,
                job->problem.occludes ? "plane by plane, for occlusion"
                                      : schedule_names[job->problem.schedule],
                cgh_precision_names[job->problem.precision], plan->fold, plan->splits, plan->group,
                job->problem.source_count, plan->bands, plan->bands == 1 ? "" : "s",
                place_names[plan->field_place], place_names[plan->slab_place], plan->cpu_lines,
                plan->gpu_block_bytes >> 20, cgh_bytes_text(plan->host_bytes).text,
                cgh_bytes_text(plan->gpu_bytes).text,
                cgh_bytes_text(cgh_layout_bytes(layout)).text);
}

static json_t *plan_json(const cgh_plan *plan) {
    return json_pack(
        "{si si si si ss ss sI sI sb sI sI}", "fold", plan->fold, "splits", plan->splits, "group",
        plan->group, "bands", plan->bands, "field", place_names[plan->field_place], "work_space",
        place_names[plan->slab_place], "cpu_lines", (json_int_t)plan->cpu_lines, "gpu_block_bytes",
        (json_int_t)plan->gpu_block_bytes, "maps_output", plan->maps_output, "host_bytes",
        (json_int_t)plan->host_bytes, "gpu_bytes", (json_int_t)plan->gpu_bytes);
}

static json_t *steps_json(const cgh_job *job) {
    json_t *steps = json_object();
    int failures = 0;
    for (int stage = 0; stage < CGH_STAGE_COUNT; stage++)
        failures |= json_object_set_new(steps, stage_names[stage], json_real(job->seconds[stage]));
    if (!failures)
        return steps;
    json_decref(steps);
    return NULL;
}

static json_t *report_json(const cgh_job *job) {
    const hifft_info *info = hifft_engine_info(job->engine);
    const int64_t lines = info->cpu_lines + info->gpu_lines, *grid = job->geometry.grid;
    return json_pack(
        "{sf ss ss? si ss ss sb s[II] sI sf sI sI so sf sf so sO sO*}", "seconds",
        job->stage_started - job->started, "device", device_name(&job->plan), "gpu", info->gpu_name,
        "threads", info->threads, "simd", simd_names[info->simd], "schedule",
        schedule_names[job->problem.schedule], "dry_run", job->options.dry_run, "working_size",
        (json_int_t)grid[CGH_X], (json_int_t)grid[CGH_Y], "fft_count", (json_int_t)job->transforms,
        "gpu_share", lines ? (double)info->gpu_lines / (double)lines : 0.0, "peak_host_bytes",
        (json_int_t)cgh_peak_resident_memory(), "peak_gpu_bytes",
        (json_int_t)info->gpu_peak + info->gpu_overhead, "steps", steps_json(job), "fft_seconds",
        info->fft_seconds, "move_seconds", info->move_seconds, "plan", plan_json(&job->plan),
        "warnings", job->warnings, "optimization", job->optimization);
}

cgh_status cgh_write_report(cgh_job *job) {
    json_t *report = report_json(job);
    char *text = json_dumps(report, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    json_decref(report);
    if (!text)
        return cgh_out_of_memory(job->error);
    const cgh_status status = cgh_staged_finish_with(job->report, text, job->error);
    free(text);
    return status;
}
