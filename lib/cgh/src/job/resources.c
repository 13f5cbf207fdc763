/* Finds out what the machine has, and gets a plan. */
#include <math.h>

#include "announce.h"
#include "os/memory.h"
#include "ranks.h"
#include "report.h"

/* FFTW takes about a second to time its plans, which jobs of this many values soon repay. */
static const double VALUES_WORTH_MEASURING = 2e8;
/* Plans beyond memory fill their budget, and the system needs some room to work in. */
static const double USABLE_MEMORY = 0.95;

hifft_options cgh_job_engine_options(const cgh_job *job, cgh_device device) {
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
                           .wisdom_folder = measure ? job->options.cache_folder : NULL,
                           .ranks = job->options.ranks};
}

static cgh_status find_gpu(cgh_job *job) {
    const hifft_options options = cgh_job_engine_options(job, CGH_HYBRID);
    hifft_error cause;
    return cgh_job_status(
        job, cgh_workspace_gpu(job->options.workspace, &options, &job->gpu, &cause), &cause);
}

cgh_status cgh_job_survey_machine(cgh_job *job, const char *output_path) {
    CGH_TRY(cgh_scratch_choose(&job->scratch, job->options.scratch, output_path, job->error));
    const hifft_options options = cgh_job_engine_options(job, CGH_CPU);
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

/* Ranks must arrive at one plan, so each plans for the least that any of them has. */
static cgh_status survey_room(cgh_job *job, const char *output_path, const cgh_layout *layout) {
    const int folders = job->scratch.count;
    os_disk disks[CGH_MOST_SCRATCH_FOLDERS + 1] = {0};
    for (int i = 0; i < folders + (output_path != NULL); i++) {
        os_disk_of(i < folders ? job->scratch.folders[i] : os_folder_of(output_path).text,
                   &disks[i]);
        disks[i].free_bytes += cgh_journal_leftover_bytes(job, disks[i].device);
    }
    /* A file on tmpfs takes the machine's memory whether or not we map it. */
    const double file_bytes = disks[folders].is_in_memory ? cgh_layout_bytes(layout) : 0;
    const double available = floor(USABLE_MEMORY * fmax(os_available_memory("") - file_bytes, 0) /
                                   job->ranks->local_count);
    job->problem.mappable_bytes =
        !layout->writer->size_is_known || job->ranks->count > 1 ? 0 : file_bytes;
    cgh_machine *machine = &job->machine;
    machine->resident_limit = job->options.memory ? (double)job->options.memory : HUGE_VAL;
    const double budget = fmin(machine->resident_limit, available);
    double least[] = {
        budget, cgh_scratch_room(disks, folders, cgh_layout_bytes(layout), available - budget),
        machine->threads};
    CGH_TRY(cgh_ranks_reduce(job, HIFFT_LEAST, least, CGH_COUNT(least)));
    machine->host_budget = least[0];
    machine->scratch_room = least[1];
    machine->threads = (int)least[2];
    machine->scratch_folders = job->scratch.count;
    machine->ranks = job->ranks->count;
    return CGH_OK;
}

/* Unless their number was given, fewer threads may leave memory for a quicker plan. */
static cgh_plan plan_with_threads(const cgh_job *job) {
    cgh_machine machine = job->machine;
    cgh_plan best = cgh_plan_job(&job->problem, &machine);
    while (!job->options.threads && machine.threads > 1 &&
           (!best.fits || best.bands > 1 || best.field_place == HIFFT_IN_FILES)) {
        machine.threads /= 2;
        const cgh_plan fewer = cgh_plan_job(&job->problem, &machine);
        if (best.fits && !(fewer.fits && fewer.seconds < 0.9 * best.seconds))
            break;
        best = fewer;
    }
    return best;
}

static cgh_status choose_plan(cgh_job *job) {
    cgh_machine *machine = &job->machine;
    const cgh_device wanted = job->options.device;
    const bool needs_gpu = wanted == CGH_GPU || wanted == CGH_HYBRID;
    /* An optimiser magnifies rounding, so in a batch it takes the device that it would alone. */
    const double repeats = job->problem.optimizes ? 1 : cgh_workspace_jobs(job->options.workspace);
    machine->device = CGH_CPU;
    if (!needs_gpu)
        job->plan = plan_with_threads(job);
    if (!needs_gpu && (wanted == CGH_CPU || cgh_plan_beats_gpu_start(&job->plan, repeats) ||
                       !cgh_plan_could_start_gpu(machine)))
        return CGH_OK;
    machine->gpu_budget = find_gpu(job) == CGH_OK ? job->gpu.budget : -1;
    CGH_TRY(cgh_ranks_reduce(job, HIFFT_LEAST, &machine->gpu_budget, 1));
    if (machine->gpu_budget < 0) {
        machine->gpu_budget = 0;
        return CGH_OK;
    }
    machine->device = wanted;
    machine->gpu_overhead = job->gpu.overhead;
    const cgh_plan on_gpu = plan_with_threads(job);
    if (needs_gpu || (on_gpu.fits && (!job->plan.fits || on_gpu.seconds < job->plan.seconds)))
        job->plan = on_gpu;
    return CGH_OK;
}

static cgh_error way_out(const cgh_job *job) {
    const cgh_problem *problem = &job->problem;
    cgh_error advice = {""};
    if (problem->earlier)
        cgh_set_message(&advice, "; a resumed run keeps its pieces");
    else if (problem->optimizes)
        cgh_set_message(&advice, "; an optimiser works in memory");
    else if (job->ranks->count > 1)
        cgh_set_message(&advice, ", for each rank");
    else if (job->options.threads > 4)
        cgh_set_message(&advice, "; fewer --threads need less");
    else if (job->plan.field_place != HIFFT_IN_FILES &&
             job->machine.scratch_room * job->scratch.count < cgh_field_bytes(problem))
        cgh_set_message(&advice, "; or give --scratch a folder with room for the field's %s",
                        cgh_bytes_text(cgh_field_bytes(problem)).text);
    return advice;
}

static cgh_status refuse(const cgh_job *job) {
    const cgh_plan *plan = &job->plan;
    const cgh_machine *machine = &job->machine;
    const double gpu_room = machine->gpu_budget + machine->gpu_overhead;
    const bool host = plan->host_bytes > machine->host_budget;
    if (!host && plan->gpu_bytes <= gpu_room)
        return cgh_fail(job->error, CGH_NO_ROOM,
                        "the job does not fit: it needs %s of scratch space, and %s%s has %s; give "
                        "--scratch a larger folder, or allow more memory",
                        cgh_bytes_text(plan->scratch_bytes).text, job->scratch.folders[0],
                        job->scratch.count > 1 ? ", the first of the folders," : "",
                        cgh_bytes_text(machine->scratch_room).text);
    const int64_t limit = host ? job->options.memory : job->options.gpu_memory;
    double room = host ? machine->host_budget : gpu_room;
    const bool limited = limit && (double)limit <= room;
    room = limited ? (double)limit : room;
    return cgh_fail(job->error, CGH_NO_ROOM, "the job does not fit: it needs %s of %s, and %s %s%s",
                    cgh_bytes_text(host ? plan->host_bytes : plan->gpu_bytes).text,
                    host ? "memory" : "GPU memory", limited ? "the limit is" : "the machine has",
                    cgh_bytes_text(room).text, way_out(job).message);
}

static cgh_status try_output(const cgh_job *job, const char *path, const cgh_layout *layout) {
    cgh_staged_file *file;
    os_disk disk;
    CGH_TRY(cgh_staged_open(path, &file, job->error));
    os_disk_of(os_folder_of(path).text, &disk);
    const double bytes = cgh_layout_bytes(layout) - cgh_journal_leftover_bytes(job, disk.device);
    const cgh_status status =
        layout->writer->size_is_known ? cgh_staged_check_room(file, bytes, job->error) : CGH_OK;
    cgh_staged_close(file);
    return status;
}

cgh_status cgh_job_plan(cgh_job *job, const char *output_path, const cgh_layout *layout) {
    for (int axis = 0; axis < 2; axis++)
        job->problem.grid[axis] = job->geometry.grid[axis];
    const bool takes_steps = job->problem.schedule == CGH_STEPWISE && !job->problem.occludes;
    if (job->ranks->count > 1 && (takes_steps || job->problem.optimizes))
        return cgh_fail(job->error, CGH_INVALID, "%s runs in one process; expected no mpirun",
                        takes_steps ? "--schedule stepwise" : "an optimiser");
    CGH_TRY(cgh_job_survey_machine(job, output_path));
    /* What earlier jobs left in the workspace must not cramp this one. */
    do {
        CGH_TRY(survey_room(job, output_path, layout));
        CGH_TRY(choose_plan(job));
    } while (cgh_workspace_shrink(job->options.workspace,
                                  job->machine.host_budget / 2 - job->plan.host_bytes));
    if (!job->plan.fits)
        return refuse(job);
    job->machine.threads = job->options.threads = job->plan.threads;
    /* Some outputs are opened only after the work. */
    if (output_path && job->ranks->rank == 0 && !job->problem.earlier)
        CGH_TRY(try_output(job, output_path, layout));
    CGH_TRY(cgh_try_report(job));
    cgh_announce_plan(job, layout);
    cgh_job_charge(job, CGH_STAGE_START);
    return CGH_OK;
}
