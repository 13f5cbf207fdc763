/* The search among plans. */
#include "planner.h"

#include <math.h>

#include "cost.h"
#include "ops/ops.h"

/* Each part makes the sources again, and each band computes the spectrum again. More than these
 * save little memory for much time, and are tried only beyond memory. */
enum { MOST_CPU_PARTS = 16, MOST_GPU_PARTS = 128, MOST_GPU_BANDS = 4 };
enum { MOST_PARTS = 256, MOST_BANDS = 64 };
enum { FEWEST_GPU_LINES = 16 };

#define MIB 0x1p20
/* Work space beside the field is held to half a field, unless it is smaller than this. */
static const double SMALL_WORK_SPACE = 64 * MIB;
static const double LARGEST_GPU_BLOCK = 256 * MIB, GPU_BLOCKS_IN_BUDGET = 48;
/* A refusal does not name the memory of a plan that recomputes for this many times as long. */
static const double SLOWEST_NAMED = 16;

/* Lower is better. Any plan that fits ranks before one that holds more than half a field beside
 * the field, and that before any that does not fit. */
typedef struct merit {
    int tier;
    double measure;
} merit;

typedef struct search {
    const cgh_problem *problem;
    const cgh_machine *machine;
    bool is_beyond_memory;
    double least_seconds; /* whether it fits or not */
    cgh_plan best;
    merit best_merit;
} search;

static merit merit_of(const search *state, const cgh_plan *plan) {
    const cgh_problem *problem = state->problem;
    const cgh_machine *machine = state->machine;
    if (!plan->fits) {
        const bool is_slow = state->is_beyond_memory && plan->slab_place != HIFFT_IN_FILES &&
                             plan->seconds > SLOWEST_NAMED * state->least_seconds;
        return (merit){
            2 + is_slow,
            fmax(plan->host_bytes - machine->host_budget, 0) +
                fmax(plan->gpu_bytes - machine->gpu_budget - machine->gpu_overhead, 0) +
                fmax(plan->scratch_bytes - machine->scratch_room * machine->scratch_folders, 0)};
    }
    const double beside = cgh_plan_matrix_bytes(problem, plan, CGH_SLABS) +
                          cgh_plan_matrix_bytes(problem, plan, CGH_SUM);
    /* Points cost too much to sum again for each part, where memory allows otherwise. */
    const bool lean =
        state->is_beyond_memory || cgh_needs_whole_grid(problem) || problem->point_pixels > 0 ||
        beside <= fmax(0.51 * cgh_field_bytes(problem), SMALL_WORK_SPACE) / plan->ranks;
    return (merit){!lean, plan->seconds};
}

static void consider(search *state, cgh_plan plan) {
    if (!cgh_plan_complete(state->problem, state->machine, &plan))
        return;
    state->least_seconds = fmin(state->least_seconds, plan.seconds);
    const merit own = merit_of(state, &plan), best = state->best_merit;
    if (own.tier < best.tier || (own.tier == best.tier && own.measure < best.measure)) {
        state->best = plan;
        state->best_merit = own;
    }
}

static void consider_groups(search *state, cgh_plan plan) {
    const int sources = state->problem->source_count;
    /* A sum in files would be added to where it lies, which cannot be done twice after a kill. */
    for (plan.group = 1; plan.group < sources && plan.slab_place != HIFFT_IN_FILES;
         plan.group += state->is_beyond_memory ? plan.group : 1 + plan.group / 8)
        consider(state, plan);
    plan.group = sources;
    consider(state, plan);
}

static void consider_foldings(search *state, cgh_plan plan) {
    const cgh_problem *problem = state->problem;
    plan.fold = plan.splits = plan.group = 1;
    if (cgh_needs_whole_grid(problem)) {
        if (plan.bands == 1 && plan.slab_place == plan.field_place)
            consider(state, plan);
        return;
    }
    const int ranks = (int)cgh_max(state->machine->ranks, 1);
    const int most_parts = ranks * (state->is_beyond_memory           ? MOST_PARTS
                                    : plan.slab_place == HIFFT_ON_GPU ? MOST_GPU_PARTS
                                                                      : MOST_CPU_PARTS);
    for (plan.fold = 1; plan.fold <= (problem->can_fold ? most_parts : 1); plan.fold++) {
        if (problem->grid[CGH_X] % plan.fold != 0)
            continue;
        for (plan.splits = 1; plan.splits <= most_parts / plan.fold; plan.splits *= 2)
            consider_groups(state, plan);
        /* So that every rank has a part, whatever divides the grid. */
        for (plan.splits = (int)cgh_divide_up(ranks, plan.fold);
             ranks > 1 && plan.splits <= most_parts / plan.fold; plan.splits *= 2)
            consider_groups(state, plan);
    }
}

static int64_t gpu_block_bytes(const cgh_problem *problem, const cgh_machine *machine) {
    const double value = (double)cgh_value_bytes(problem->precision);
    const double grid = (double)problem->grid[CGH_X] * (double)problem->grid[CGH_Y] * value;
    const double wanted =
        fmin(fmin(LARGEST_GPU_BLOCK, grid / 4), machine->gpu_budget / GPU_BLOCKS_IN_BUDGET);
    const double least =
        FEWEST_GPU_LINES * (double)cgh_max(problem->grid[CGH_X], problem->grid[CGH_Y]) * value;
    return (int64_t)(ceil(fmax(wanted, least) / MIB) * MIB);
}

static void consider_bands(search *state, cgh_plan plan) {
    const cgh_plan *earlier = state->problem->earlier;
    if (earlier) {
        plan.fold = earlier->fold;
        plan.splits = earlier->splits;
        plan.group = earlier->group;
        plan.bands = earlier->bands;
        if ((plan.field_place == HIFFT_IN_FILES) == (earlier->field_place == HIFFT_IN_FILES) &&
            (plan.slab_place == HIFFT_IN_FILES) == (earlier->slab_place == HIFFT_IN_FILES))
            consider(state, plan);
        return;
    }
    const int most = plan.field_place == HIFFT_IN_FILES ? 1
                     : state->is_beyond_memory          ? MOST_BANDS
                     : plan.field_place == HIFFT_ON_GPU ? MOST_GPU_BANDS
                                                        : 1;
    for (plan.bands = 1; plan.bands <= cgh_min(most, state->problem->output_rows);
         plan.bands += 1 + plan.bands / 16)
        consider_foldings(state, plan);
}

static bool can_place(const search *state, const cgh_plan *plan, hifft_place place) {
    if (place == HIFFT_IN_FILES)
        return state->is_beyond_memory && state->machine->ranks <= 1;
    return place == HIFFT_ON_HOST || plan->device != CGH_CPU;
}

static void consider_storage(search *state, cgh_plan plan) {
    static const hifft_place places[][2] = {
        {HIFFT_ON_HOST, HIFFT_ON_HOST}, {HIFFT_ON_HOST, HIFFT_ON_GPU},
        {HIFFT_ON_GPU, HIFFT_ON_GPU},   {HIFFT_IN_FILES, HIFFT_ON_HOST},
        {HIFFT_IN_FILES, HIFFT_ON_GPU}, {HIFFT_IN_FILES, HIFFT_IN_FILES}};
    /* Neither CPU workers nor other ranks can reach a field that lies on the GPU. */
    const bool is_shared = plan.device == CGH_HYBRID || state->machine->ranks > 1;
    for (int i = 0; i < CGH_COUNT(places); i++) {
        plan.field_place = places[i][0];
        plan.slab_place = places[i][1];
        if (can_place(state, &plan, plan.field_place) && can_place(state, &plan, plan.slab_place) &&
            !(is_shared && plan.field_place == HIFFT_ON_GPU))
            consider_bands(state, plan);
    }
}

cgh_plan cgh_plan_job(const cgh_problem *problem, const cgh_machine *machine) {
    search state = {.problem = problem,
                    .machine = machine,
                    .least_seconds = HUGE_VAL,
                    .best = {.host_bytes = 0x1p62},
                    .best_merit = {.tier = 4}};
    cgh_plan plan = {.device = machine->device};
    if (plan.device != CGH_CPU)
        plan.gpu_block_bytes = gpu_block_bytes(problem, machine);
    /* An optimiser returns to its images and matrices in every iteration. */
    const bool can_leave_memory = !problem->optimizes;
    for (int beyond = 0; beyond <= can_leave_memory && !state.best.fits; beyond++) {
        state.is_beyond_memory = beyond;
        /* Sixteen columns are two cache lines of each row. Fewer are slower, and save memory. */
        for (plan.cpu_lines = 2 * (int64_t)CGH_DRAW_ROWS; plan.cpu_lines > 0;
             plan.cpu_lines /= beyond ? 4 : 2) {
            for (int spills = 0; spills <= can_leave_memory && (beyond || !state.best.fits);
                 spills++) {
                plan.spills = spills;
                consider_storage(&state, plan);
            }
        }
    }
    return state.best;
}

bool cgh_plan_beats_gpu_start(const cgh_plan *plan, double repeats) {
    return plan->fits && plan->seconds * repeats < CGH_GPU_START_SECONDS;
}
