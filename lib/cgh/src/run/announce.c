#include "announce.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "plan/cost.h"

static const double LONG_JOB_SECONDS = 600;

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
    const int threads = job->plan.threads;
    cgh_error text;
    cgh_text ranks = {""};
    if (job->caller.ranks->count > 1)
        snprintf(ranks.text, sizeof ranks.text, " on each of %d ranks", job->caller.ranks->count);
    cgh_set_message(&text, "%s (%s%s%d thread%s, %s)%s", cgh_device_name(&job->plan),
                    has_gpu ? job->resources.gpu.name : "", has_gpu ? ", " : "", threads,
                    threads == 1 ? "" : "s", cgh_simd_names[job->resources.simd], ranks.text);
    return text;
}

static cgh_error schedule_text(const cgh_problem *problem, const cgh_plan *plan) {
    const cgh_choice *choice = &plan->setting.choice;
    cgh_error text;
    if (problem->freedom.divides)
        cgh_set_message(&text, "%s: fold %d, split %d, %d of %d planes a pass, %d band%s of rows",
                        problem->schedule, choice->fold, choice->splits, choice->group,
                        problem->freedom.largest_group, choice->bands,
                        choice->bands == 1 ? "" : "s");
    else
        cgh_set_message(&text, "%s%s", problem->description,
                        plan->overlaps       ? ", by the overlapped HI-FFT algorithm"
                        : choice->is_abreast ? ", all wavelengths at once"
                                             : "");
    return text;
}

static cgh_text duration_text(double seconds) {
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"days", 86400}, {"hours", 3600}, {"minutes", 60}, {"s", 1}};
    int unit = 0;
    while (unit < CGH_COUNT(units) - 1 && seconds < 2 * units[unit].seconds)
        unit++;
    const double count = seconds / units[unit].seconds;
    cgh_text text;
    snprintf(text.text, sizeof text.text, "%s %.*f %s", seconds < 0.1 ? "under" : "about",
             count < 10, fmax(count, 0.1), units[unit].name);
    return text;
}

void cgh_announce_plan(cgh_job *job, const cgh_layout *layout) {
    const cgh_plan *plan = &job->plan;
    const cgh_choice *choice = &plan->setting.choice;
    const cgh_problem *problem = &job->problem;
    if (!job->caller.options.dry_run) {
        cgh_say(&job->caller, CGH_NOTE, "device: %s", cgh_device_text(job).message);
        if (choice->field_place == HIFFT_IN_FILES)
            cgh_say(&job->caller, CGH_NOTE, "beyond memory: using %s of scratch files",
                    cgh_bytes_text(plan->scratch_bytes).text);
        else if (choice->bands > 1)
            cgh_say(&job->caller, CGH_NOTE, "beyond memory: computing %d bands of rows in turn",
                    choice->bands);
        if (cgh_expected_seconds(plan) > LONG_JOB_SECONDS)
            cgh_say(&job->caller, CGH_NOTE, "this is expected to take %s",
                    duration_text(cgh_expected_seconds(plan)).text);
        return;
    }
    cgh_say(&job->caller, CGH_ANSWER,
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
            "output        %s%s\n"
            "expected time %s",
            problem->size[CGH_X], problem->size[CGH_Y], problem->grid[CGH_X], problem->grid[CGH_Y],
            problem->lit_columns, cgh_device_text(job).message,
            schedule_text(problem, plan).message, cgh_precision_names[problem->precision],
            cgh_place_names[choice->field_place], cgh_place_names[choice->slab_place],
            plan->cpu_lines, plan->gpu_block_bytes >> 20, cgh_bytes_text(plan->host_bytes).text,
            cgh_bytes_text(plan->gpu_bytes).text, cgh_bytes_text(plan->scratch_bytes).text,
            choice->keeps_progress ? "kept, so that a killed run can resume" : "not kept",
            layout->writer->mask ? "about " : "", cgh_bytes_text(cgh_layout_bytes(layout)).text,
            duration_text(cgh_expected_seconds(plan)).text);
}
