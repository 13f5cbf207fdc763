/* Finds out what the machine has, gets a plan, and borrows what that needs. */
#include <math.h>

#include "job.h"
#include "plan/system_memory.h"
#include "report.h"

/* FFTW takes about a second to time its plans, which jobs of this many values soon repay. */
static const double VALUES_WORTH_MEASURING = 2e8;

static hifft_options engine_options(const cgh_job *job, cgh_device device) {
    const cgh_problem *problem = &job->problem;
    const double values =
        (double)problem->grid[CGH_X] * (double)problem->grid[CGH_Y] * (problem->source_count + 1);
    const bool measure = device == CGH_CPU && values >= VALUES_WORTH_MEASURING;
    return (hifft_options){.struct_size = sizeof(hifft_options),
                           .device = device == CGH_CPU   ? HIFFT_CPU
                                     : device == CGH_GPU ? HIFFT_GPU
                                                         : HIFFT_HYBRID,
                           .threads = job->options.threads,
                           .gpu_memory = job->options.gpu_memory,
                           .wisdom_folder = measure ? job->options.cache_folder : NULL};
}

static cgh_status find_gpu(cgh_job *job) {
    const hifft_options options = engine_options(job, CGH_HYBRID);
    hifft_error cause;
    return cgh_job_status(
        job, cgh_workspace_gpu(job->options.workspace, &options, &job->gpu, &cause), &cause);
}

cgh_status cgh_job_survey_machine(cgh_job *job, const char *output_path) {
    CGH_TRY(cgh_scratch_choose(&job->scratch, job->options.scratch, output_path, job->error));
    const hifft_options options = engine_options(job, CGH_CPU);
    hifft_engine *engine;
    hifft_error cause;
    CGH_TRY(cgh_job_status(job, hifft_engine_create(&options, &engine, &cause), &cause));
    job->machine.threads = hifft_engine_info(engine)->threads;
    job->simd = hifft_engine_info(engine)->simd;
    hifft_engine_destroy(engine);
    const bool needs_gpu = job->options.device == CGH_GPU || job->options.device == CGH_HYBRID;
    const cgh_status status = needs_gpu ? find_gpu(job) : CGH_OK;
    if (status == CGH_FAILED)
        cgh_add_context(job->error, "no usable GPU");
    return status;
}

static void survey_room(cgh_job *job, const char *output_path, const cgh_layout *layout) {
    cgh_disk disk = {0};
    if (output_path)
        cgh_disk_of(cgh_folder_of(output_path).text, &disk);
    /* A file on tmpfs takes the machine's memory whether or not we map it. */
    const double file_bytes = disk.is_in_memory ? cgh_layout_bytes(layout) : 0;
    const double available = fmax(cgh_available_memory("") - file_bytes, 0);
    job->problem.mappable_bytes = layout->format == CGH_PNG ? 0 : file_bytes;
    cgh_machine *machine = &job->machine;
    machine->resident_limit = job->options.memory ? (double)job->options.memory : HUGE_VAL;
    machine->host_budget = fmin(machine->resident_limit, available);
    machine->scratch_folders = job->scratch.count;
    machine->scratch_room = cgh_scratch_room(&job->scratch, output_path, cgh_layout_bytes(layout),
                                             available - machine->host_budget);
}

static cgh_plan plan_with_gpu(cgh_job *job) {
    job->machine.device = job->options.device;
    job->machine.gpu_budget = job->gpu.budget;
    job->machine.gpu_overhead = job->gpu.overhead;
    return cgh_plan_job(&job->problem, &job->machine);
}

static cgh_plan choose_plan(cgh_job *job) {
    const cgh_device wanted = job->options.device;
    if (wanted == CGH_GPU || wanted == CGH_HYBRID)
        return plan_with_gpu(job);
    job->machine.device = CGH_CPU;
    const cgh_plan on_cpu = cgh_plan_job(&job->problem, &job->machine);
    /* An optimiser magnifies rounding, so in a batch it takes the device that it would alone. */
    const double repeats =
        job->problem.own_bytes > 0 ? 1 : cgh_workspace_jobs(job->options.workspace);
    if (wanted == CGH_CPU || cgh_plan_beats_gpu_start(&on_cpu, repeats) ||
        !cgh_plan_could_start_gpu(&job->machine) || find_gpu(job) != CGH_OK)
        return on_cpu;
    const cgh_plan on_gpu = plan_with_gpu(job);
    return on_gpu.fits && (!on_cpu.fits || on_gpu.seconds < on_cpu.seconds) ? on_gpu : on_cpu;
}

static cgh_status refuse(const cgh_job *job) {
    const cgh_plan *plan = &job->plan;
    const cgh_machine *machine = &job->machine;
    const bool host = plan->host_bytes > machine->host_budget;
    if (!host && plan->scratch_bytes > machine->scratch_room * machine->scratch_folders)
        return cgh_fail(job->error, CGH_NO_ROOM,
                        "the job does not fit: it needs %s of scratch space, and %s%s has %s; give "
                        "--scratch a larger folder, or allow more memory",
                        cgh_bytes_text(plan->scratch_bytes).text, job->scratch.folders[0],
                        job->scratch.count > 1 ? " with the others" : "",
                        cgh_bytes_text(machine->scratch_room * machine->scratch_folders).text);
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
    CGH_TRY(cgh_job_survey_machine(job, output_path));
    /* What earlier jobs left in the workspace must not cramp this one. */
    do {
        survey_room(job, output_path, layout);
        job->plan = choose_plan(job);
    } while (cgh_workspace_shrink(job->options.workspace,
                                  job->machine.host_budget / 2 - job->plan.host_bytes));
    if (!job->plan.fits)
        return refuse(job);
    if (output_path) /* some outputs are opened only after the work */
        CGH_TRY(try_output(job, output_path, layout));
    if (job->options.report_path)
        CGH_TRY(cgh_staged_open(job->options.report_path, &job->report, job->error));
    cgh_announce_plan(job, layout);
    cgh_job_charge(job, CGH_STAGE_START);
    return CGH_OK;
}

cgh_status cgh_job_start(cgh_job *job) {
    const cgh_plan *plan = &job->plan;
    const cgh_engine_key key = {.options = engine_options(job, plan->device),
                                .precision = job->problem.precision,
                                .grid = {job->problem.grid[CGH_X], job->problem.grid[CGH_Y]},
                                .cpu_lines = plan->cpu_lines,
                                .gpu_block_bytes = plan->gpu_block_bytes};
    cgh_matrix_shape shapes[CGH_MATRIX_COUNT];
    for (int i = 0; i < CGH_MATRIX_COUNT; i++) {
        cgh_plan_matrix(&job->problem, plan, i, shapes[i].size);
        shapes[i].place =
            cgh_plan_is_unpinned(plan, i) ? HIFFT_ON_HOST_UNPINNED : cgh_plan_place(plan, i);
    }
    hifft_error cause;
    CGH_TRY(cgh_job_status(job,
                           cgh_workspace_borrow(job->options.workspace, &key, shapes,
                                                plan->host_bytes - plan->process_bytes, &job->slot,
                                                &cause),
                           &cause));
    job->engine = job->slot->engine;
    job->at_start = *hifft_engine_info(job->engine);
    for (int i = 0; i < CGH_MATRIX_COUNT; i++)
        job->matrices[i] = job->slot->matrices[i];
    cgh_job_charge(job, CGH_STAGE_START);
    return CGH_OK;
}

void cgh_job_stop(cgh_job *job, cgh_status status) {
    if (job->engine) {
        const hifft_info *now = hifft_engine_info(job->engine), *before = &job->at_start;
        job->usage.cpu_lines = now->cpu_lines - before->cpu_lines;
        job->usage.gpu_lines = now->gpu_lines - before->gpu_lines;
        job->usage.fft_seconds = now->fft_seconds - before->fft_seconds;
        job->usage.move_seconds = now->move_seconds - before->move_seconds;
        job->usage.gpu_bytes = (double)(now->gpu_peak + now->gpu_overhead);
    }
    if (job->slot)
        cgh_workspace_give_back(job->options.workspace, job->slot,
                                status != CGH_OK && status != CGH_CANCELLED);
    job->slot = NULL;
    job->engine = NULL;
}
