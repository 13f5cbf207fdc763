/* Finds out what the machine has, starts the engine and gets a plan. */
#include <math.h>
#include <omp.h>

#include "job.h"
#include "plan/system_memory.h"
#include "report.h"

/* FFTW takes about a second to time its plans, which jobs of this many values soon repay. */
static const double VALUES_WORTH_MEASURING = 2e8;

static cgh_status start_engine(cgh_job *job, hifft_device device) {
    const cgh_problem *problem = &job->problem;
    const double values =
        (double)problem->grid[CGH_X] * (double)problem->grid[CGH_Y] * (problem->source_count + 1);
    const bool measure = device == HIFFT_CPU && values >= VALUES_WORTH_MEASURING;
    const hifft_options options = {.struct_size = sizeof options,
                                   .device = device,
                                   .threads = job->options.threads,
                                   .gpu_memory = job->options.gpu_memory,
                                   .wisdom_folder = measure ? job->options.cache_folder : NULL};
    hifft_engine_destroy(job->engine);
    hifft_error cause;
    return cgh_job_status(job, hifft_engine_create(&options, &job->engine, &cause), &cause);
}

static cgh_plan plan_with_gpu(const cgh_job *job, cgh_machine *machine) {
    const hifft_info *info = hifft_engine_info(job->engine);
    machine->device = job->options.device;
    machine->gpu_budget = (double)info->gpu_budget;
    machine->gpu_overhead = (double)info->gpu_overhead;
    return cgh_plan_job(&job->problem, machine);
}

static cgh_status choose_device(cgh_job *job, cgh_machine *machine) {
    const cgh_device wanted = job->options.device;
    if (wanted == CGH_GPU || wanted == CGH_HYBRID) {
        const cgh_status status = start_engine(job, wanted == CGH_GPU ? HIFFT_GPU : HIFFT_HYBRID);
        if (status == CGH_FAILED)
            cgh_add_context(job->error, "no usable GPU");
        CGH_TRY(status);
        job->plan = plan_with_gpu(job, machine);
        return CGH_OK;
    }
    job->plan = cgh_plan_job(&job->problem, machine);
    if (wanted == CGH_AUTO && !cgh_plan_beats_gpu_start(&job->plan) &&
        cgh_plan_could_start_gpu(machine) && start_engine(job, HIFFT_HYBRID) == CGH_OK) {
        const cgh_plan plan = plan_with_gpu(job, machine);
        if (plan.fits && (!job->plan.fits || plan.seconds < job->plan.seconds)) {
            job->plan = plan;
            return CGH_OK;
        }
    }
    return start_engine(job, HIFFT_CPU);
}

static cgh_status refuse(const cgh_job *job, const cgh_machine *machine) {
    const cgh_plan *plan = &job->plan;
    const bool host = plan->host_bytes > machine->host_budget;
    const int64_t limit = host ? job->options.memory : job->options.gpu_memory;
    double room = host ? machine->host_budget : machine->gpu_budget + machine->gpu_overhead;
    const bool limited = limit && (double)limit <= room;
    room = limited ? (double)limit : room;
    return cgh_fail(job->error, CGH_NO_ROOM, "the job does not fit: it needs %s of %s, and %s %s%s",
                    cgh_bytes_text(host ? plan->host_bytes : plan->gpu_bytes).text,
                    host ? "memory" : "GPU memory", limited ? "the limit is" : "the machine has",
                    cgh_bytes_text(room).text,
                    job->problem.schedule == CGH_STEPWISE && !job->problem.occludes
                        ? "; the fused schedule needs less"
                        : "");
}

static cgh_status try_output(const cgh_job *job, const char *path, const cgh_layout *layout) {
    cgh_staged_file *file;
    CGH_TRY(cgh_staged_open(path, &file, job->error));
    const cgh_status status =
        layout->format == CGH_PNG
            ? CGH_OK
            : cgh_staged_check_room(file, cgh_layout_bytes(layout), job->error);
    cgh_staged_close(file);
    return status;
}

cgh_status cgh_job_plan(cgh_job *job, const char *output_path, const cgh_layout *layout) {
    for (int axis = 0; axis < 2; axis++)
        job->problem.grid[axis] = job->geometry.grid[axis];
    /* A file on tmpfs takes the machine's memory whether or not we map it. */
    const double file_bytes =
        output_path && cgh_path_is_in_memory(output_path) ? cgh_layout_bytes(layout) : 0;
    const double available = cgh_available_memory("");
    const double limit = job->options.memory ? (double)job->options.memory : HUGE_VAL;
    job->problem.mappable_bytes = layout->format == CGH_PNG ? 0 : file_bytes;
    cgh_machine machine = {.device = CGH_CPU,
                           .threads =
                               job->options.threads ? job->options.threads : omp_get_max_threads(),
                           .host_budget = fmin(limit, fmax(available - file_bytes, 0)),
                           .resident_limit = limit};
    CGH_TRY(choose_device(job, &machine));
    if (!job->plan.fits)
        return refuse(job, &machine);
    if (output_path) /* some outputs are opened only after the work */
        CGH_TRY(try_output(job, output_path, layout));
    if (job->options.report_path)
        CGH_TRY(cgh_staged_open(job->options.report_path, &job->report, job->error));
    cgh_announce_plan(job, layout);
    cgh_job_charge(job, CGH_STAGE_START);
    return CGH_OK;
}
