/* The matrices, memory and scratch space that follow from a plan's choices. */
#include <math.h>

#include "cost.h"

#define MIB 0x1p20
/* Resident memory that is not ours to plan: code, stacks, the allocator, CUDA and Open MPI. */
static const double PROCESS_BYTES = 20 * MIB, THREAD_BYTES = 1.5 * MIB, CUDA_BYTES = 320 * MIB,
                    MPI_BYTES = 24 * MIB;
/* The GPU hands out memory in pages of this size. */
static const double GPU_PAGE = 2 * MIB;
static const double SMALLEST_FILE_BUFFER = 4 * MIB, LARGEST_FILE_BUFFER = 2048 * MIB,
                    DISK_THREAD_BYTES = 3 * MIB;
enum { FEWEST_BUFFERED_LINES = 16, PANEL_UNIT = 16, WIDEST_PANEL = 4096 };

static int64_t slab_rows(const cgh_problem *problem, const cgh_plan *plan) {
    if (!cgh_needs_whole_grid(problem))
        return (plan->group - plan->slab_shares_field) * problem->tallest_source;
    /* A pass that works in place cannot be done twice, so a kill would lose the field. */
    return !problem->occludes || plan->keeps_progress ? problem->grid[CGH_Y] : 0;
}

void cgh_plan_matrix(const cgh_problem *problem, const cgh_plan *plan, int matrix,
                     int64_t size[2]) {
    const bool whole = cgh_needs_whole_grid(problem);
    size[CGH_X] = plan->part_columns;
    if (problem->optimizes) {
        size[CGH_Y] = 0;
    } else if (matrix == CGH_FIELD) {
        size[CGH_Y] = whole ? cgh_divide_up(plan->field_rows, plan->ranks)
                            : plan->field_rows * plan->own_parts;
    } else if (matrix == CGH_SLABS) {
        size[CGH_Y] = slab_rows(problem, plan);
    } else {
        /* Only passes over columns use it, so it lies transposed. */
        size[CGH_X] = problem->grid[CGH_Y];
        size[CGH_Y] = !whole && plan->group < problem->source_count ? plan->part_columns : 0;
    }
}

double cgh_plan_matrix_bytes(const cgh_problem *problem, const cgh_plan *plan, int matrix) {
    int64_t size[2];
    cgh_plan_matrix(problem, plan, matrix, size);
    return (double)size[CGH_X] * (double)size[CGH_Y] * (double)cgh_value_bytes(problem->precision);
}

/* The engine keeps its buffers from pass to pass, so the larger of the two axes' needs counts. */
static void add_engine_memory(const cgh_problem *problem, const cgh_machine *machine,
                              cgh_plan *plan) {
    const bool cpu_works = cgh_plan_has_cpu_workers(plan);
    int64_t most_host = 0, gpu = 0;
    for (int axis = 0; axis < 2; axis++) {
        const hifft_pass_options options = {.struct_size = sizeof options,
                                            .precision = problem->precision,
                                            .length = problem->grid[axis],
                                            .line_count = problem->grid[!axis],
                                            .cpu_lines = plan->cpu_lines,
                                            .gpu_block_bytes = plan->gpu_block_bytes};
        int64_t host;
        hifft_pass_memory(&options, cpu_works ? machine->threads : 0, &host, &gpu);
        most_host = cgh_max(most_host, host);
    }
    plan->host_bytes += (double)most_host;
    plan->gpu_bytes += (double)gpu;
}

/* What a pass moves to and from files or ranks for each of its lines, at most. */
static double far_line_bytes(const cgh_problem *problem, const cgh_plan *plan, hifft_axis axis) {
    const double slabs = plan->slab_place == HIFFT_IN_FILES ? problem->source_rows : 0;
    const double values = cgh_needs_whole_grid(problem)
                              ? 2 * (double)problem->grid[axis == HIFFT_ROWS ? CGH_X : CGH_Y]
                          : axis == HIFFT_ROWS ? (double)plan->run_columns * plan->fold
                                               : (double)plan->field_rows + slabs;
    return values * (double)cgh_value_bytes(problem->precision);
}

/* The buffer takes what `room` there is. Half of it holds a round, with a panel on every disk. */
static void add_far_buffers(const cgh_problem *problem, const cgh_machine *machine, double room,
                            cgh_plan *plan) {
    const double column = far_line_bytes(problem, plan, HIFFT_COLUMNS),
                 line = fmax(column, far_line_bytes(problem, plan, HIFFT_ROWS));
    if (plan->ranks > 1)
        plan->host_bytes +=
            (double)hifft_spread_memory(plan->ranks, machine->threads, (int64_t)line);
    if (plan->field_place != HIFFT_IN_FILES)
        return;
    const int disks = (int)cgh_max(machine->scratch_folders, 1);
    plan->host_bytes += DISK_THREAD_BYTES * (double)cgh_divide_up(disks, 2);
    const double useful = fmin(cgh_field_bytes(problem) / 4, LARGEST_FILE_BUFFER);
    const double bytes = floor(fmax(fmin(room - plan->host_bytes, useful),
                                    fmax(SMALLEST_FILE_BUFFER, FEWEST_BUFFERED_LINES * line)));
    const int64_t columns = (int64_t)cgh_clamp(0.49 * bytes / column / disks, 1, WIDEST_PANEL);
    plan->host_bytes += bytes;
    plan->file_buffer_bytes = (int64_t)bytes;
    plan->panel_columns = problem->earlier       ? problem->earlier->panel_columns
                          : columns > PANEL_UNIT ? columns - columns % PANEL_UNIT
                                                 : columns;
}

static void count_matrices(const cgh_problem *problem, cgh_plan *plan) {
    double bytes[HIFFT_IN_FILES + 1] = {0};
    for (int matrix = 0; matrix < CGH_MATRIX_COUNT; matrix++)
        bytes[cgh_plan_place(plan, matrix)] += cgh_plan_matrix_bytes(problem, plan, matrix);
    bytes[plan->field_place] += problem->own_bytes;
    plan->host_bytes = bytes[HIFFT_ON_HOST];
    plan->gpu_bytes = bytes[HIFFT_ON_GPU];
    plan->scratch_bytes = bytes[HIFFT_IN_FILES];
}

static bool fits_scratch(const cgh_problem *problem, const cgh_machine *machine, cgh_plan *plan) {
    const bool has_pieces = plan->keeps_progress || plan->ranks > 1;
    const double in_first_folder =
        (plan->spills ? problem->spilled_bytes : 0) +
        (has_pieces ? problem->pieces_bytes : plan->spills * problem->assembled_bytes);
    const double striped = plan->scratch_bytes / (double)cgh_max(machine->scratch_folders, 1);
    plan->scratch_bytes += in_first_folder;
    /* An earlier run has claimed its space. */
    return problem->earlier || in_first_folder + striped <= machine->scratch_room;
}

static void count_memory(const cgh_problem *problem, const cgh_machine *machine, cgh_plan *plan) {
    const bool uses_gpu = plan->device != CGH_CPU;
    const cgh_bulk bulk = problem->bulk[plan->spills];
    plan->process_bytes =
        PROCESS_BYTES + (uses_gpu ? CUDA_BYTES : 0) + (plan->ranks > 1 ? MPI_BYTES : 0);
    const double steady = ceil(plan->process_bytes + problem->held_bytes + bulk.held +
                               machine->threads * (THREAD_BYTES + bulk.per_thread));
    plan->gpu_bytes += uses_gpu ? problem->uploaded_bytes + problem->source_count * GPU_PAGE : 0;
    add_engine_memory(problem, machine, plan);
    add_far_buffers(problem, machine, machine->host_budget - steady, plan);

    /* Inputs are read before the matrices exist, so as many as fit in their room load at once. */
    const double most_loaders = (double)cgh_min(machine->threads, problem->input_files);
    const double room = fmin(machine->host_budget - steady, fmax(plan->host_bytes, 256 * MIB));
    plan->loaders = (int)fmax(1, fmin(most_loaders, room / fmax(bulk.loading, 1)));
    plan->host_bytes = steady + fmax(plan->host_bytes, plan->loaders * bulk.loading);

    plan->fits &= plan->host_bytes <= machine->host_budget &&
                  (!uses_gpu || plan->gpu_bytes <= machine->gpu_budget);
    plan->gpu_bytes += uses_gpu ? machine->gpu_overhead : 0;
    plan->maps_output = plan->fits && problem->mappable_bytes > 0 &&
                        plan->host_bytes + problem->mappable_bytes <= machine->resident_limit;
    plan->host_bytes += plan->maps_output ? problem->mappable_bytes : 0;
}

bool cgh_plan_complete(const cgh_problem *problem, const cgh_machine *machine, cgh_plan *plan) {
    const bool whole = cgh_needs_whole_grid(problem),
               in_files = plan->field_place == HIFFT_IN_FILES;
    plan->run_columns =
        whole ? problem->grid[CGH_X] : cgh_divide_up(problem->lit_columns, plan->fold);
    plan->part_columns = cgh_divide_up(plan->run_columns, plan->splits);
    if (problem->grid[CGH_X] % plan->fold != 0 ||
        (plan->splits - 1) * plan->part_columns >= plan->run_columns)
        return false;
    plan->threads = machine->threads;
    plan->ranks = (int)cgh_max(machine->ranks, 1);
    plan->own_parts = (int)cgh_divide_up((int64_t)plan->fold * plan->splits, plan->ranks);
    plan->band_rows = cgh_divide_up(problem->output_rows, plan->bands);
    plan->field_rows = whole ? problem->grid[CGH_Y] : plan->band_rows;
    plan->slab_shares_field = !whole && !in_files && plan->slab_place == plan->field_place &&
                              (plan->own_parts == 1 || problem->tallest_source <= plan->field_rows);
    if (plan->slab_shares_field)
        plan->field_rows = cgh_max(plan->field_rows, problem->tallest_source);

    const bool has_pieces = (in_files || plan->bands > 1) && (!whole || problem->occludes);
    plan->fits = false;
    for (int keeps = problem->keeps_progress && has_pieces; keeps >= 0 && !plan->fits; keeps--) {
        plan->keeps_progress = keeps;
        count_matrices(problem, plan);
        plan->fits = fits_scratch(problem, machine, plan);
    }
    count_memory(problem, machine, plan);
    plan->seconds = cgh_plan_seconds(problem, plan, machine);
    return true;
}

bool cgh_plan_could_start_gpu(const cgh_machine *machine) {
    return machine->host_budget > PROCESS_BYTES + CUDA_BYTES;
}
