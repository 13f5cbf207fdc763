#include "announce.h"

#include <inttypes.h>
#include <stdio.h>

const char *const cgh_place_names[] = {
    [HIFFT_ON_HOST] = "host", [HIFFT_ON_GPU] = "gpu", [HIFFT_IN_FILES] = "disk"};
const char *const cgh_simd_names[] = {"portable", "avx2", "avx512"};

const char *cgh_device_name(const cgh_plan *plan) {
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
    cgh_set_message(&text, "%s (%s%s%d thread%s, %s)%s", cgh_device_name(&job->plan),
                    has_gpu ? job->gpu.name : "", has_gpu ? ", " : "", threads,
                    threads == 1 ? "" : "s", cgh_simd_names[job->simd], ranks.text);
    return text;
}

const char *cgh_schedule_name(const cgh_problem *problem) {
    return problem->optimizes ? "optimizer" : problem->schedule == CGH_FUSED ? "fused" : "stepwise";
}

static cgh_error schedule_text(const cgh_job *job) {
    const cgh_problem *problem = &job->problem;
    const cgh_plan *plan = &job->plan;
    cgh_error text;
    if (cgh_needs_whole_grid(problem))
        cgh_set_message(&text, "%s",
                        problem->occludes && !problem->optimizes ? "plane by plane, for occlusion"
                                                                 : cgh_schedule_name(problem));
    else
        cgh_set_message(&text,
                        "fused: fold %d, split %d, %d of %d planes a pass, %d band%s of rows",
                        plan->fold, plan->splits, plan->group, problem->source_count, plan->bands,
                        plan->bands == 1 ? "" : "s");
    return text;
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
                "schedule      %s\n"
                "precision     %s\n"
                "storage       field on the %s, work space on the %s\n"
                "blocks        %" PRId64 " lines on the CPU, %" PRId64 " MiB on the GPU\n"
                "host memory   %s\n"
                "GPU memory    %s\n"
                "scratch       %s\n"
                "progress      %s\n"
                "output        %s",
                geometry->size[CGH_X], geometry->size[CGH_Y], geometry->grid[CGH_X],
                geometry->grid[CGH_Y], job->problem.lit_columns, cgh_device_text(job).message,
                schedule_text(job).message, cgh_precision_names[job->problem.precision],
                cgh_place_names[plan->field_place], cgh_place_names[plan->slab_place],
                plan->cpu_lines, plan->gpu_block_bytes >> 20, cgh_bytes_text(plan->host_bytes).text,
                cgh_bytes_text(plan->gpu_bytes).text, cgh_bytes_text(plan->scratch_bytes).text,
                plan->keeps_progress ? "kept for --resume" : "not kept",
                cgh_bytes_text(cgh_layout_bytes(layout)).text);
}
