#include "planner.h"

#include <math.h>

#include "cost.h"
#include "optics/steps.h"

/* Each part makes the sources again. More parts than these save little memory for much time. */
enum { MOST_CPU_PARTS = 16, MOST_GPU_PARTS = 128 };
enum { MOST_BANDS = 4, FEWEST_GPU_LINES = 16 };

#define MIB 0x1p20
/* Resident memory that is not ours to plan: code, stacks and the allocator; CUDA and cuFFT. */
static const double PROCESS_BYTES = 20 * MIB, THREAD_BYTES = 1.5 * MIB, CUDA_BYTES = 320 * MIB;
/* Work space beside the field is held to half a field, unless it is smaller than this. */
static const double SMALL_WORK_SPACE = 64 * MIB;
static const double LARGEST_GPU_BLOCK = 256 * MIB, GPU_BLOCKS_IN_BUDGET = 48;
/* The GPU hands out memory in pages of this size. */
static const double GPU_PAGE = 2 * MIB;

void cgh_plan_matrix(const cgh_problem *problem, const cgh_plan *plan, int matrix,
                     int64_t size[2]) {
    const bool whole = cgh_needs_whole_grid(problem);
    size[CGH_X] = plan->part_columns;
    if (problem->own_bytes > 0) {
        size[CGH_Y] = 0;
    } else if (matrix == CGH_FIELD) {
        size[CGH_Y] = plan->field_rows * plan->fold * plan->splits;
    } else if (matrix == CGH_SLABS) {
        size[CGH_Y] = whole ? problem->grid[CGH_Y] * !problem->occludes
                            : (plan->group - plan->slab_shares_field) * problem->tallest_source;
    } else {
        /* Only passes over columns use it, so it lies transposed. */
        size[CGH_X] = problem->grid[CGH_Y];
        size[CGH_Y] = !whole && plan->group < problem->source_count ? plan->part_columns : 0;
    }
}

static double matrix_bytes(const cgh_problem *problem, const cgh_plan *plan, int matrix) {
    int64_t size[2];
    cgh_plan_matrix(problem, plan, matrix, size);
    return (double)size[CGH_X] * (double)size[CGH_Y] * (double)cgh_value_bytes(problem->precision);
}

static int64_t longest_line(const cgh_problem *problem) {
    return cgh_max(problem->grid[CGH_X], problem->grid[CGH_Y]);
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

static void count_memory(const cgh_problem *problem, const cgh_machine *machine, cgh_plan *plan) {
    const bool uses_gpu = plan->device != CGH_CPU;
    plan->host_bytes = 0;
    plan->gpu_bytes = uses_gpu ? problem->uploaded_bytes + problem->source_count * GPU_PAGE : 0;
    for (int matrix = 0; matrix < CGH_MATRIX_COUNT; matrix++)
        *(cgh_plan_place(plan, matrix) == HIFFT_ON_GPU ? &plan->gpu_bytes : &plan->host_bytes) +=
            matrix_bytes(problem, plan, matrix);
    *(plan->field_place == HIFFT_ON_GPU ? &plan->gpu_bytes : &plan->host_bytes) +=
        problem->own_bytes;
    add_engine_memory(problem, machine, plan);

    /* Inputs are read before the matrices exist, so as many as fit in their room load at once. */
    const double most_loaders = (double)cgh_min(machine->threads, problem->input_files);
    const cgh_bulk bulk = problem->bulk[plan->spills];
    plan->process_bytes = PROCESS_BYTES + (uses_gpu ? CUDA_BYTES : 0);
    const double steady = plan->process_bytes + problem->held_bytes + bulk.held +
                          machine->threads * (THREAD_BYTES + bulk.per_thread);
    const double room = fmin(machine->host_budget - steady, fmax(plan->host_bytes, 256 * MIB));
    plan->loaders = (int)fmax(1, fmin(most_loaders, room / fmax(bulk.loading, 1)));
    plan->host_bytes = steady + fmax(plan->host_bytes, plan->loaders * bulk.loading);
    plan->scratch_bytes = plan->spills ? problem->spilled_bytes : 0;

    plan->fits = plan->host_bytes <= machine->host_budget &&
                 (!uses_gpu || plan->gpu_bytes <= machine->gpu_budget) &&
                 plan->scratch_bytes <= machine->scratch_room;
    plan->gpu_bytes += uses_gpu ? machine->gpu_overhead : 0;
    plan->maps_output = plan->fits && problem->mappable_bytes > 0 &&
                        plan->host_bytes + problem->mappable_bytes <= machine->resident_limit;
    plan->host_bytes += plan->maps_output ? problem->mappable_bytes : 0;
}

bool cgh_plan_complete(const cgh_problem *problem, const cgh_machine *machine, cgh_plan *plan) {
    const bool whole = cgh_needs_whole_grid(problem);
    plan->run_columns =
        whole ? problem->grid[CGH_X] : cgh_divide_up(problem->lit_columns, plan->fold);
    plan->part_columns = cgh_divide_up(plan->run_columns, plan->splits);
    if (problem->grid[CGH_X] % plan->fold != 0 ||
        (plan->splits - 1) * plan->part_columns >= plan->run_columns)
        return false;
    plan->band_rows = cgh_divide_up(problem->output_rows, plan->bands);
    plan->field_rows = whole ? problem->grid[CGH_Y] : plan->band_rows;
    const bool one_part = plan->fold * plan->splits == 1;
    plan->slab_shares_field = !whole && plan->slab_place == plan->field_place &&
                              (one_part || problem->tallest_source <= plan->field_rows);
    if (plan->slab_shares_field)
        plan->field_rows = cgh_max(plan->field_rows, problem->tallest_source);
    count_memory(problem, machine, plan);
    plan->seconds = cgh_plan_seconds(problem, plan, machine->threads);
    return true;
}

/* Lower is better. Any plan that fits ranks before one that holds more than half a field beside
 * the field, and that before any that does not fit. */
typedef struct rank {
    int tier;
    double measure;
} rank;

static rank rank_of(const cgh_problem *problem, const cgh_machine *machine, const cgh_plan *plan) {
    if (!plan->fits) {
        const double gpu_room = machine->gpu_budget + machine->gpu_overhead;
        return (rank){2, fmax(plan->host_bytes - machine->host_budget, 0) +
                             fmax(plan->gpu_bytes - gpu_room, 0)};
    }
    const double field = (double)problem->lit_columns * (double)problem->output_rows *
                         (double)cgh_value_bytes(problem->precision);
    const double beside =
        matrix_bytes(problem, plan, CGH_SLABS) + matrix_bytes(problem, plan, CGH_SUM);
    /* Points cost too much to sum again for each part, where memory allows otherwise. */
    const bool lean = cgh_needs_whole_grid(problem) || problem->point_pixels > 0 ||
                      beside <= fmax(0.51 * field, SMALL_WORK_SPACE);
    return (rank){!lean, plan->seconds};
}

typedef struct search {
    const cgh_problem *problem;
    const cgh_machine *machine;
    cgh_plan best;
    rank best_rank;
} search;

static void consider(search *state, cgh_plan plan) {
    if (!cgh_plan_complete(state->problem, state->machine, &plan))
        return;
    const rank own = rank_of(state->problem, state->machine, &plan);
    if (own.tier < state->best_rank.tier ||
        (own.tier == state->best_rank.tier && own.measure < state->best_rank.measure)) {
        state->best = plan;
        state->best_rank = own;
    }
}

static void consider_foldings(search *state, cgh_plan plan) {
    const cgh_problem *problem = state->problem;
    plan.fold = plan.splits = plan.group = 1;
    if (cgh_needs_whole_grid(problem)) {
        if (plan.bands == 1 && plan.slab_place == plan.field_place)
            consider(state, plan);
        return;
    }
    const int sources = problem->source_count;
    const int most_parts = plan.slab_place == HIFFT_ON_GPU ? MOST_GPU_PARTS : MOST_CPU_PARTS;
    for (plan.fold = 1; plan.fold <= (problem->can_fold ? most_parts : 1); plan.fold++) {
        for (plan.splits = 1; plan.fold * plan.splits <= most_parts; plan.splits *= 2) {
            for (plan.group = 1; plan.group < sources; plan.group += 1 + plan.group / 8)
                consider(state, plan);
            plan.group = sources;
            consider(state, plan);
        }
    }
}

static int64_t gpu_block_bytes(const cgh_problem *problem, const cgh_machine *machine) {
    const double value = (double)cgh_value_bytes(problem->precision);
    const double grid = (double)problem->grid[CGH_X] * (double)problem->grid[CGH_Y] * value;
    const double wanted =
        fmin(fmin(LARGEST_GPU_BLOCK, grid / 4), machine->gpu_budget / GPU_BLOCKS_IN_BUDGET);
    const double least = FEWEST_GPU_LINES * (double)longest_line(problem) * value;
    return (int64_t)(ceil(fmax(wanted, least) / MIB) * MIB);
}

static void consider_storage(search *state, cgh_plan plan) {
    plan.bands = 1;
    consider_foldings(state, plan);
    if (plan.device == CGH_CPU)
        return;
    plan.slab_place = HIFFT_ON_GPU;
    consider_foldings(state, plan);
    /* CPU workers can take no lines of a field that lies on the GPU. */
    if (plan.device == CGH_HYBRID)
        return;
    plan.field_place = HIFFT_ON_GPU;
    for (; plan.bands <= cgh_min(MOST_BANDS, state->problem->output_rows); plan.bands++)
        consider_foldings(state, plan);
}

cgh_plan cgh_plan_job(const cgh_problem *problem, const cgh_machine *machine) {
    search state = {.problem = problem, .machine = machine, .best_rank = {.tier = 3}};
    cgh_plan plan = {.device = machine->device};
    if (plan.device != CGH_CPU)
        plan.gpu_block_bytes = gpu_block_bytes(problem, machine);
    /* Sixteen columns are two cache lines of each row. Fewer are slower, and only save memory. */
    for (plan.cpu_lines = 2 * (int64_t)CGH_DRAW_ROWS; plan.cpu_lines > 0 && !state.best.fits;
         plan.cpu_lines /= 2)
        for (int spills = 0; spills <= CGH_SPILLED && !state.best.fits; spills++) {
            plan.spills = spills;
            consider_storage(&state, plan);
        }
    return state.best;
}

bool cgh_plan_beats_gpu_start(const cgh_plan *plan, double repeats) {
    return plan->fits && plan->seconds * repeats < CGH_GPU_START_SECONDS;
}

bool cgh_plan_could_start_gpu(const cgh_machine *machine) {
    return machine->host_budget > PROCESS_BYTES + CUDA_BYTES;
}
