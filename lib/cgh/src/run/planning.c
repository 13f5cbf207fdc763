/* Measures the room that a job has, and gets it a plan or says why there is none. */
#include <math.h>
#include <string.h>

#include "announce.h"
#include "os/memory.h"
#include "plan/memory.h"
#include "plan/planner.h"
#include "report.h"

/* Plans beyond memory fill their budget, and the system needs some room to work in. */
static const double USABLE_MEMORY = 0.95;
/* Linux starts writing files out once they fill this share of the spare memory. */
static const double CACHED_SHARE = 0.1;

/* Ranks must arrive at one plan, so each plans for the least that any of them has. */
static cgh_status survey_room(cgh_job *job, const char *output_path, const cgh_layout *layout) {
    cgh_host host;
    CGH_TRY(cgh_survey_host(&job->resources, &job->caller, &host));
    const int folders = job->resources.scratch.count;
    os_disk disks[CGH_MOST_SCRATCH_FOLDERS + 1] = {0};
    for (int i = 0; i < folders + (output_path != NULL); i++) {
        os_disk_of(i < folders ? job->resources.scratch.folders[i] : os_folder_of(output_path).text,
                   &disks[i]);
        disks[i].free_bytes += cgh_journal_leftover_bytes(&job->journal, disks[i].device);
    }
    /* A file on tmpfs takes the machine's memory whether or not we map it. */
    const double file_bytes = disks[folders].is_in_memory ? cgh_layout_bytes(layout) : 0;
    const double available = floor(USABLE_MEMORY * fmax(host.available_memory - file_bytes, 0) /
                                   job->caller.ranks->local_count);
    job->problem.needs.mappable_bytes =
        !layout->writer->size_is_known || job->caller.ranks->count > 1 ? 0 : file_bytes;
    cgh_machine *machine = &job->resources.machine;
    machine->resident_limit =
        fmin(job->caller.options.memory ? (double)job->caller.options.memory : HUGE_VAL,
             floor(USABLE_MEMORY * os_address_room(machine->threads)));
    const double budget = fmin(machine->resident_limit, available);
    double least[] = {
        budget, cgh_scratch_room(disks, folders, cgh_layout_bytes(layout), available - budget),
        machine->threads, CACHED_SHARE * (available - budget)};
    CGH_TRY(cgh_ranks_reduce(&job->caller, HIFFT_LEAST, least, CGH_COUNT(least)));
    machine->host_budget = least[0];
    machine->scratch_room = least[1];
    machine->threads = (int)least[2];
    machine->cache_room = least[3];
    machine->scratch_folders = job->resources.scratch.count;
    machine->ranks = job->caller.ranks->count;
    return CGH_OK;
}

/* Unless their number was given, fewer threads may leave memory for a quicker plan. */
static cgh_status plan_for(const cgh_job *job, cgh_device device, cgh_plan *best) {
    cgh_machine machine = job->resources.machine;
    machine.device = device;
    CGH_TRY(cgh_choose_plan(&job->problem, &machine, best, job->caller.error));
    while (!job->caller.options.threads && machine.threads > 1 &&
           (!best->fits || best->setting.choice.bands > 1 || cgh_plan_has_files(best))) {
        machine.threads /= 2;
        cgh_plan fewer;
        CGH_TRY(cgh_choose_plan(&job->problem, &machine, &fewer, job->caller.error));
        if (best->fits && !(fewer.fits && fewer.seconds < 0.9 * best->seconds))
            break;
        *best = fewer;
    }
    return CGH_OK;
}

static bool is_gpu_worth_starting(const cgh_job *job) {
    /* An optimiser magnifies rounding, so in a batch it takes the device that it would alone. */
    const double repeats =
        job->problem.is_optimized ? 1 : cgh_workspace_jobs(job->resources.workspace);
    return cgh_could_start_gpu(&job->resources.machine) &&
           (job->problem.freedom.wants_hybrid || !cgh_plan_beats_gpu_start(&job->plan, repeats));
}

/* A machine with no driver has no GPU to miss. On any other, the user will want to know why. */
static bool has_gpu(cgh_job *job) {
    cgh_error cause;
    if (cgh_find_gpu(&job->resources,
                     &(cgh_caller){.options = job->caller.options, .error = &cause}) == CGH_OK)
        return true;
    if (!job->has_missed_gpu && strcmp(cause.message, HIFFT_NO_DRIVER) != 0 &&
        strcmp(cause.message, HIFFT_NO_CUDA) != 0)
        cgh_say(&job->caller, CGH_WARNING, "using the CPU, since the GPU is not usable: %s",
                cause.message);
    job->has_missed_gpu = true;
    return false;
}

static cgh_status choose_plan(cgh_job *job) {
    cgh_machine *machine = &job->resources.machine;
    const cgh_device wanted = job->caller.options.device;
    const bool needs_gpu = wanted == CGH_GPU || wanted == CGH_HYBRID;
    if (!needs_gpu)
        CGH_TRY(plan_for(job, CGH_CPU, &job->plan));
    if (wanted == CGH_CPU || (!needs_gpu && !is_gpu_worth_starting(job)))
        return CGH_OK;
    double budget = has_gpu(job) ? job->resources.gpu.budget : -1;
    CGH_TRY(cgh_ranks_reduce(&job->caller, HIFFT_LEAST, &budget, 1));
    if (budget < 0)
        return CGH_OK;
    machine->gpu_budget = budget;
    machine->gpu_overhead = job->resources.gpu.overhead;
    machine->gpu_speed = job->resources.gpu.speed;
    cgh_plan on_gpu = {0};
    if (!needs_gpu && job->problem.freedom.wants_hybrid)
        CGH_TRY(plan_for(job, CGH_HYBRID, &on_gpu));
    const bool is_hybrid = on_gpu.fits && on_gpu.overlaps;
    if (!is_hybrid)
        CGH_TRY(plan_for(job, wanted, &on_gpu));
    if (needs_gpu || is_hybrid ||
        (on_gpu.fits && (!job->plan.fits || on_gpu.seconds < job->plan.seconds)))
        job->plan = on_gpu;
    return CGH_OK;
}

static cgh_error way_out(const cgh_job *job) {
    const cgh_problem *problem = &job->problem;
    cgh_error advice = {""};
    if (problem->earlier)
        cgh_set_message(&advice, "; a resumed run keeps its parts and bands");
    else if (problem->is_optimized)
        cgh_set_message(&advice, "; an optimiser works in memory");
    else if (job->caller.ranks->count > 1)
        cgh_set_message(&advice, ", for each rank");
    else if (job->caller.options.threads > 4)
        cgh_set_message(&advice, "; fewer %s need less", CGH_NAME(&job->caller, "threads"));
    else if (!cgh_plan_has_files(&job->plan) &&
             job->resources.machine.scratch_room * job->resources.scratch.count <
                 problem->field_bytes)
        cgh_set_message(&advice, "; or give %s a folder with room for the field's %s",
                        CGH_NAME(&job->caller, "scratch"),
                        cgh_bytes_text(problem->field_bytes).text);
    return advice;
}

static cgh_status refuse(const cgh_job *job) {
    const cgh_plan *plan = &job->plan;
    const cgh_machine *machine = &job->resources.machine;
    const double gpu_room = machine->gpu_budget + machine->gpu_overhead;
    const bool host = plan->host_bytes > machine->host_budget;
    if (!host && plan->gpu_bytes <= gpu_room)
        return cgh_fail(job->caller.error, CGH_NO_ROOM,
                        "the job does not fit: it needs %s of scratch space, and %s%s has %s; give "
                        "%s a larger folder, or allow more memory",
                        cgh_bytes_text(plan->scratch_bytes).text, job->resources.scratch.folders[0],
                        job->resources.scratch.count > 1 ? ", the first of the folders," : "",
                        cgh_bytes_text(machine->scratch_room).text,
                        CGH_NAME(&job->caller, "scratch"));
    const int64_t limit = host ? job->caller.options.memory : job->caller.options.gpu_memory;
    double room = host ? machine->host_budget : gpu_room;
    const bool limited = limit && (double)limit <= room;
    room = limited ? (double)limit : room;
    return cgh_fail(job->caller.error, CGH_NO_ROOM,
                    "the job does not fit: it needs %s of %s, and %s %s%s",
                    cgh_bytes_text(host ? plan->host_bytes : plan->gpu_bytes).text,
                    host ? "memory" : "GPU memory", limited ? "the limit is" : "the machine has",
                    cgh_bytes_text(room).text, way_out(job).message);
}

static cgh_status try_output(const cgh_job *job, const char *path, const cgh_layout *layout) {
    cgh_staged_file *file;
    os_disk disk;
    CGH_TRY(cgh_staged_open(path, &file, job->caller.error));
    os_disk_of(os_folder_of(path).text, &disk);
    const double bytes =
        cgh_layout_bytes(layout) - cgh_journal_leftover_bytes(&job->journal, disk.device);
    const cgh_status status = layout->writer->size_is_known
                                  ? cgh_staged_check_room(file, bytes, job->caller.error)
                                  : CGH_OK;
    cgh_staged_close(file);
    return status;
}

cgh_status cgh_job_plan(cgh_job *job, const char *output_path, const cgh_layout *layout) {
    job->problem.earlier = job->journal.goes_on ? &job->journal.earlier : NULL;
    CGH_TRY(cgh_survey_machine(&job->resources, &job->caller, output_path));
    /* What earlier jobs left in the workspace must not cramp this one. */
    do {
        CGH_TRY(survey_room(job, output_path, layout));
        CGH_TRY(choose_plan(job));
    } while (cgh_workspace_shrink(job->resources.workspace,
                                  job->resources.machine.host_budget / 2 - job->plan.host_bytes));
    if (!job->plan.fits)
        return refuse(job);
    /* Some outputs are opened only after the work. */
    if (output_path && job->caller.ranks->rank == 0 && !job->problem.earlier)
        CGH_TRY(try_output(job, output_path, layout));
    CGH_TRY(cgh_try_report(job));
    cgh_announce_plan(job, layout);
    cgh_charge(&job->meter, CGH_STEP_START);
    return CGH_OK;
}
