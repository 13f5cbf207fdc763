#include "memory.h"

#include <math.h>

#define MIB 0x1p20
/* Resident memory that is not ours to plan: code, stacks, the allocator, CUDA and Open MPI. */
static const double PROCESS_BYTES = 20 * MIB, THREAD_BYTES = 1.5 * MIB, CUDA_BYTES = 320 * MIB,
                    MPI_BYTES = 24 * MIB;
/* A plan in files must need next to nothing. Below its floor only bands fit, at 30 times the time.
 */
static const double SMALLEST_FILE_BUFFER = MIB / 4, LARGEST_FILE_BUFFER = 2048 * MIB,
                    DISK_THREAD_BYTES = 0.625 * MIB;
enum { FEWEST_BUFFERED_LINES = 16, PANEL_UNIT = 16, WIDEST_PANEL = 4096, DISK_THREADS = 4 };

static bool fits_scratch(const cgh_problem *problem, const cgh_machine *machine, cgh_plan *plan) {
    const cgh_choice *choice = &plan->setting.choice;
    const cgh_needs *needs = &problem->needs;
    const bool is_shared = choice->keeps_progress || plan->setting.ranks > 1;
    const double in_first_folder =
        (choice->spills ? needs->spilled_bytes : 0) +
        (is_shared ? needs->shared_result_bytes : choice->spills * needs->assembled_bytes);
    const double striped = plan->scratch_bytes / (double)cgh_max(machine->scratch_folders, 1);
    plan->scratch_bytes += in_first_folder;
    /* An earlier run has claimed its space. */
    return problem->earlier || in_first_folder + striped <= machine->scratch_room;
}

static bool declare_matrices(const cgh_problem *problem, const cgh_machine *machine,
                             cgh_plan *plan) {
    cgh_setting *setting = &plan->setting;
    *setting = (cgh_setting){setting->choice, problem->precision,
                             .ranks = (int)cgh_max(machine->ranks, 1), .is_outline = true};
    if (!problem->declare(problem->context, setting))
        return false;
    double bytes[HIFFT_ON_RANKS + 1] = {0};
    for (int i = 0; i < CGH_MOST_MATRICES; i++)
        bytes[setting->matrices[i].place] += cgh_matrix_bytes(setting->matrices[i]);
    plan->host_bytes = bytes[HIFFT_ON_HOST] + bytes[HIFFT_ON_HOST_UNPINNED];
    plan->gpu_bytes = bytes[HIFFT_ON_GPU];
    plan->scratch_bytes = bytes[HIFFT_IN_FILES];
    plan->fits = fits_scratch(problem, machine, plan);
    return true;
}

bool cgh_count_matrices(const cgh_problem *problem, const cgh_machine *machine, cgh_plan *plan) {
    cgh_choice *choice = &plan->setting.choice;
    choice->keeps_progress = problem->wants_progress && problem->freedom.resumes &&
                             (cgh_plan_has_files(plan) || choice->bands > 1);
    if (!declare_matrices(problem, machine, plan))
        return false;
    if (!plan->fits && choice->keeps_progress) {
        choice->keeps_progress = false;
        declare_matrices(problem, machine, plan);
    }
    plan->fits &=
        plan->host_bytes <= machine->host_budget && plan->gpu_bytes <= machine->gpu_budget;
    return true;
}

/* The engine keeps its buffers from pass to pass, so the larger of the two axes' needs counts. */
static void add_engine_memory(const cgh_problem *problem, const cgh_tally *tally, cgh_plan *plan) {
    int64_t most_host = 0, gpu = 0;
    for (int axis = HIFFT_ROWS; axis <= HIFFT_COLUMNS; axis++) {
        /* An outline's planes are average ones, and a real one may fill the hologram. */
        const int64_t lines = cgh_max(tally->most_lines[axis], problem->size[!axis]);
        const hifft_pass_options options = {.struct_size = sizeof options,
                                            .precision = problem->precision,
                                            .length = cgh_max(tally->longest[axis], 1),
                                            .line_count = cgh_min(lines, problem->grid[!axis]),
                                            .cpu_lines = plan->cpu_lines,
                                            .gpu_block_bytes = plan->gpu_block_bytes};
        int64_t host;
        hifft_pass_memory(&options, cgh_plan_has_cpu_workers(plan) ? plan->threads : 0, &host,
                          &gpu);
        most_host = cgh_max(most_host, host);
    }
    plan->host_bytes += (double)most_host;
    plan->gpu_bytes += (double)gpu;
}

/* The buffer for files takes what `room` there is. Half of it holds a round of lines, and a round
 * of columns has one panel on every disk. */
static void add_far_buffers(const cgh_problem *problem, const cgh_machine *machine,
                            const cgh_tally *tally, double room, cgh_plan *plan) {
    const double column = tally->far_line_bytes[HIFFT_COLUMNS],
                 line = fmax(column, tally->far_line_bytes[HIFFT_ROWS]);
    if (plan->setting.ranks > 1)
        plan->host_bytes +=
            (double)hifft_spread_memory(plan->setting.ranks, plan->threads, (int64_t)line);
    if (!cgh_plan_has_files(plan))
        return;
    const int disks = (int)cgh_max(machine->scratch_folders, 1);
    plan->host_bytes += DISK_THREAD_BYTES * disks *
                        (double)cgh_divide_up(cgh_min(plan->threads, DISK_THREADS), disks);
    const double useful = fmin(problem->field_bytes / 4, LARGEST_FILE_BUFFER);
    const double bytes = floor(fmax(fmin(room - plan->host_bytes, useful),
                                    fmax(SMALLEST_FILE_BUFFER, FEWEST_BUFFERED_LINES * line)));
    const int64_t columns = (int64_t)cgh_clamp(0.49 * bytes / column / disks, 1, WIDEST_PANEL);
    plan->host_bytes += bytes;
    plan->file_buffer_bytes = (int64_t)bytes;
    plan->panel_columns = problem->earlier       ? problem->earlier->panel_columns
                          : columns > PANEL_UNIT ? columns - columns % PANEL_UNIT
                                                 : columns;
}

void cgh_count_memory(const cgh_problem *problem, const cgh_machine *machine,
                      const cgh_tally *tally, cgh_plan *plan) {
    const bool uses_gpu = plan->device != CGH_CPU;
    const cgh_needs *needs = &problem->needs;
    const cgh_bulk bulk = needs->bulk[plan->setting.choice.spills];
    plan->threads = machine->threads;
    plan->process_bytes =
        PROCESS_BYTES + (uses_gpu ? CUDA_BYTES : 0) + (plan->setting.ranks > 1 ? MPI_BYTES : 0);
    const double steady = ceil(plan->process_bytes + needs->held_bytes + tally->program_bytes +
                               bulk.held + plan->threads * (THREAD_BYTES + bulk.per_thread));
    plan->gpu_bytes += uses_gpu ? needs->uploaded_bytes : 0;
    add_engine_memory(problem, tally, plan);
    add_far_buffers(problem, machine, tally, machine->host_budget - steady, plan);

    /* Inputs are read before the matrices exist, so as many as fit in their room load at once. */
    const double most_loaders = (double)cgh_min(plan->threads, needs->input_files);
    const double room = fmin(machine->host_budget - steady, fmax(plan->host_bytes, 256 * MIB));
    plan->loaders = (int)fmax(1, fmin(most_loaders, room / fmax(bulk.loading, 1)));
    plan->host_bytes = steady + fmax(plan->host_bytes, plan->loaders * bulk.loading);

    plan->fits &= plan->host_bytes <= machine->host_budget &&
                  (!uses_gpu || plan->gpu_bytes <= machine->gpu_budget);
    plan->gpu_bytes += uses_gpu ? machine->gpu_overhead : 0;
    plan->maps_output = plan->fits && needs->mappable_bytes > 0 &&
                        plan->host_bytes + needs->mappable_bytes <= machine->resident_limit;
    plan->host_bytes += plan->maps_output ? needs->mappable_bytes : 0;
}

bool cgh_could_start_gpu(const cgh_machine *machine) {
    return machine->host_budget > PROCESS_BYTES + CUDA_BYTES;
}
