#include "planner.h"

#include <math.h>

#include "memory.h"
#include "ops/ops.h"

/* Each part makes the planes again, and each band computes the spectrum again. More than these save
 * little memory for much time, and are tried only beyond memory. */
enum { MOST_CPU_PARTS = 16, MOST_GPU_PARTS = 128, MOST_GPU_BANDS = 4 };
enum { MOST_PARTS = 256, MOST_BANDS = 64 };
/* Sixteen columns are two cache lines of each row. Fewer are slower, and save memory. */
enum { MOST_CPU_LINES = 2 * CGH_DRAW_ROWS, FEWEST_GPU_LINES = 16 };

#define MIB 0x1p20
/* Matrices beside the field are held to half a field, unless they are smaller than this. */
static const double SMALL_MATRICES = 64 * MIB;
/* A job that lies wholly on the GPU may take more, if that saves it this much. */
static const double BULK_FACTOR = 1.05, BULK_SECONDS = 0.05;
static const double LARGEST_GPU_BLOCK = 256 * MIB, GPU_BLOCKS_IN_BUDGET = 48;
static const double SMALLEST_FUSED_GRID = 640 * 480;
/* A pass over a larger grid keeps the whole GPU busy by itself. */
static const double LARGEST_GRID_ABREAST = 0x1p23;
/* Seconds, below which a better plan would not repay the search for it. */
static const double QUICK_ENOUGH = 1e-3;
/* A refusal does not name the memory of a plan that recomputes for this many times as long. */
static const double SLOWEST_NAMED = 16;

/* Plans rank by tier first. Within one, those that fit rank by time, and the others by how much
 * they lack. */
typedef enum tier { LEAN, BULKY, TOO_LARGE, TOO_LARGE_AND_SLOW, NO_PLAN } tier;

typedef struct search {
    const cgh_problem *problem;
    const cgh_machine *machine;
    cgh_program outline;
    bool has_failed;
    bool is_beyond_memory;
    bool explains_refusal; /* so it also weighs plans whose matrices alone do not fit */
    double least_seconds;  /* of all that it has weighed */
    cgh_plan best;
    tier best_tier;
    double best_measure;
} search;

/* ---- Weighing one choice ---- */

static cgh_tally tally_outline(search *state, const cgh_plan *plan) {
    cgh_program_reset(&state->outline, &plan->setting);
    state->problem->write(state->problem->context, &state->outline);
    state->has_failed |= state->outline.has_failed;
    return state->has_failed ? (cgh_tally){0} : cgh_tally_of(&state->outline, plan);
}

static void complete(const search *state, const cgh_tally *tally, cgh_plan *plan) {
    cgh_count_memory(state->problem, state->machine, tally, plan);
    plan->seconds = cgh_plan_seconds(tally, plan, state->machine);
    plan->overlaps = tally->overlaps;
}

static bool is_bulky(const search *state, const cgh_setting *setting) {
    const double beside = cgh_matrix_bytes(setting->matrices[CGH_SLABS]) +
                          cgh_matrix_bytes(setting->matrices[CGH_SPECTRUM]);
    return !state->is_beyond_memory && state->problem->freedom.is_lean &&
           beside > fmax(0.51 * state->problem->field_bytes, SMALL_MATRICES) / setting->ranks;
}

static tier tier_of(const search *state, const cgh_plan *plan) {
    const cgh_setting *setting = &plan->setting;
    if (!plan->fits)
        return state->is_beyond_memory && setting->choice.slab_place != HIFFT_IN_FILES &&
                       plan->seconds > SLOWEST_NAMED * state->least_seconds
                   ? TOO_LARGE_AND_SLOW
                   : TOO_LARGE;
    return is_bulky(state, setting) && setting->choice.field_place != HIFFT_ON_GPU ? BULKY : LEAN;
}

static double bytes_lacking(const cgh_machine *machine, const cgh_plan *plan) {
    return fmax(plan->host_bytes - machine->host_budget, 0) +
           fmax(plan->gpu_bytes - machine->gpu_budget - machine->gpu_overhead, 0) +
           fmax(plan->scratch_bytes - machine->scratch_room * machine->scratch_folders, 0);
}

static void keep_if_best(search *state, const cgh_plan *plan) {
    state->least_seconds = fmin(state->least_seconds, plan->seconds);
    const tier own = tier_of(state, plan);
    const double measure = !plan->fits ? bytes_lacking(state->machine, plan)
                           : is_bulky(state, &plan->setting)
                               ? BULK_FACTOR * plan->seconds + BULK_SECONDS
                               : plan->seconds;
    if (own < state->best_tier || (own == state->best_tier && measure < state->best_measure)) {
        state->best = *plan;
        state->best_tier = own;
        state->best_measure = measure;
    }
}

static void consider(search *state, cgh_plan *plan) {
    if (!cgh_count_matrices(state->problem, state->machine, plan) ||
        (!state->explains_refusal && (!plan->fits || tier_of(state, plan) > state->best_tier)))
        return;
    const cgh_tally tally = tally_outline(state, plan);
    for (int64_t lines = MOST_CPU_LINES; lines > 0; lines /= state->is_beyond_memory ? 4 : 2) {
        cgh_plan sized = *plan;
        sized.cpu_lines = lines;
        complete(state, &tally, &sized);
        keep_if_best(state, &sized);
        /* Smaller blocks are slower, unless they leave a larger buffer for files. */
        if (sized.fits && !cgh_plan_has_files(plan))
            break;
    }
}

/* ---- The choices ---- */

/* Nothing with these parts and bands beats one group of all the planes and free memory. */
static bool is_hopeless(search *state, cgh_plan *plan) {
    plan->setting.choice.group = state->problem->freedom.largest_group;
    if (state->best_tier == LEAN && state->best_measure < QUICK_ENOUGH)
        return true;
    if (state->best_tier != LEAN || !cgh_count_matrices(state->problem, state->machine, plan))
        return false;
    const cgh_tally tally = tally_outline(state, plan);
    return cgh_working_seconds(&tally, plan, state->machine) >= state->best_measure;
}

/* These return false if all that they tried were hopeless, and more of the same would be too. */
static bool consider_groups(search *state, cgh_plan *plan) {
    cgh_choice *choice = &plan->setting.choice;
    const cgh_freedom *freedom = &state->problem->freedom;
    if (is_hopeless(state, plan))
        return false;
    /* A sum in files would be added to where it lies, which cannot be done twice after a kill. */
    const bool needs_one_group =
        choice->slab_place == HIFFT_IN_FILES && state->problem->plane_count > 1;
    for (choice->group = 1; choice->group < freedom->largest_group && !needs_one_group;
         choice->group += state->is_beyond_memory ? choice->group : 1 + choice->group / 8)
        consider(state, plan);
    choice->group = freedom->largest_group;
    consider(state, plan);
    return true;
}

static bool consider_splits(search *state, cgh_plan *plan, int fewest, int most) {
    cgh_choice *choice = &plan->setting.choice;
    for (choice->splits = fewest; choice->splits <= most; choice->splits *= 2)
        if (!consider_groups(state, plan) && state->machine->ranks <= 1)
            break;
    return choice->splits > fewest;
}

static bool consider_parts(search *state, cgh_plan *plan) {
    const cgh_problem *problem = state->problem;
    cgh_choice *choice = &plan->setting.choice;
    const int ranks = (int)cgh_max(state->machine->ranks, 1);
    const int most = ranks * (state->is_beyond_memory              ? MOST_PARTS
                              : choice->slab_place == HIFFT_ON_GPU ? MOST_GPU_PARTS
                                                                   : MOST_CPU_PARTS);
    bool has_hope = false;
    for (int fold = 1; fold <= (problem->freedom.folds ? most : 1); fold++) {
        if (problem->grid[CGH_X] % fold != 0)
            continue;
        choice->fold = fold;
        has_hope |= consider_splits(state, plan, 1, most / fold);
        /* So that every rank has a part, whatever divides the grid. */
        if (ranks > 1)
            consider_splits(state, plan, (int)cgh_divide_up(ranks, fold), most / fold);
    }
    return has_hope;
}

static int64_t most_bands(const search *state, const cgh_choice *choice) {
    const int most = choice->field_place == HIFFT_IN_FILES ? 1
                     : state->is_beyond_memory             ? MOST_BANDS
                     : choice->field_place == HIFFT_ON_GPU ? MOST_GPU_BANDS
                                                           : 1;
    return cgh_min(most, state->problem->output_rows);
}

/* A resumed run divides its work as the first did, and has the same matrices in files. */
static void consider_earlier(search *state, cgh_plan *plan) {
    const cgh_choice own = plan->setting.choice, earlier = state->problem->earlier->choice;
    plan->setting.choice =
        (cgh_choice){earlier.fold,    earlier.splits, earlier.group,       earlier.bands,
                     own.field_place, own.slab_place, .spills = own.spills};
    if ((own.field_place == HIFFT_IN_FILES) == (earlier.field_place == HIFFT_IN_FILES) &&
        (own.slab_place == HIFFT_IN_FILES) == (earlier.slab_place == HIFFT_IN_FILES))
        consider(state, plan);
}

static bool could_go_abreast(const cgh_problem *problem, const cgh_plan *plan) {
    return problem->freedom.goes_abreast && plan->fuses &&
           plan->setting.choice.field_place == HIFFT_ON_GPU &&
           (double)problem->grid[CGH_X] * (double)problem->grid[CGH_Y] <= LARGEST_GRID_ABREAST;
}

static void consider_divisions(search *state, cgh_plan *plan) {
    cgh_choice *choice = &plan->setting.choice;
    choice->fold = choice->splits = choice->group = choice->bands = 1;
    if (state->problem->earlier) {
        consider_earlier(state, plan);
    } else if (state->problem->freedom.divides) {
        while (choice->bands <= most_bands(state, choice) && consider_parts(state, plan))
            choice->bands += 1 + choice->bands / 16;
    } else if (choice->slab_place == choice->field_place) {
        consider(state, plan);
        choice->is_abreast = could_go_abreast(state->problem, plan);
        if (choice->is_abreast)
            consider(state, plan);
        choice->is_abreast = false;
    }
}

static bool can_place(const search *state, hifft_place place) {
    if (place == HIFFT_IN_FILES)
        return state->is_beyond_memory && state->machine->ranks <= 1;
    return place == HIFFT_ON_HOST || state->machine->device != CGH_CPU;
}

static void consider_places(search *state, cgh_plan *plan) {
    static const hifft_place places[][2] = {
        {HIFFT_ON_GPU, HIFFT_ON_GPU},    {HIFFT_ON_HOST, HIFFT_ON_GPU},
        {HIFFT_ON_HOST, HIFFT_ON_HOST},  {HIFFT_IN_FILES, HIFFT_ON_GPU},
        {HIFFT_IN_FILES, HIFFT_ON_HOST}, {HIFFT_IN_FILES, HIFFT_IN_FILES}};
    /* Neither CPU workers nor other ranks can reach a field that lies on the GPU. */
    const bool is_shared = plan->device == CGH_HYBRID || state->machine->ranks > 1;
    for (int i = 0; i < CGH_COUNT(places); i++) {
        plan->setting.choice.field_place = places[i][0];
        plan->setting.choice.slab_place = places[i][1];
        if (can_place(state, places[i][0]) && can_place(state, places[i][1]) &&
            !(is_shared && places[i][0] == HIFFT_ON_GPU))
            consider_divisions(state, plan);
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

/* Kernels take a second to compile, which tiny grids would never repay. */
static bool is_worth_fusing(const cgh_problem *problem, const cgh_machine *machine) {
    return machine->gpu_speed.can_fuse && problem->precision == HIFFT_SINGLE &&
           (double)problem->grid[CGH_X] * (double)problem->grid[CGH_Y] >= SMALLEST_FUSED_GRID;
}

static void consider_all(search *state) {
    const bool leaves_memory = state->problem->freedom.leaves_memory;
    cgh_plan plan = {.device = state->machine->device, .cpu_lines = MOST_CPU_LINES};
    plan.fuses = plan.device != CGH_CPU && is_worth_fusing(state->problem, state->machine);
    if (plan.device != CGH_CPU)
        plan.gpu_block_bytes = gpu_block_bytes(state->problem, state->machine);
    for (int beyond = 0; beyond <= leaves_memory && !state->best.fits; beyond++) {
        state->is_beyond_memory = beyond;
        plan.setting.choice.spills = false;
        consider_places(state, &plan);
        plan.setting.choice.spills = true;
        if (leaves_memory &&
            (beyond || !state->best.fits || state->best.cpu_lines < MOST_CPU_LINES))
            consider_places(state, &plan);
    }
}

cgh_status cgh_choose_plan(const cgh_problem *problem, const cgh_machine *machine, cgh_plan *plan,
                           cgh_error *error) {
    search state = {problem, machine, .least_seconds = HUGE_VAL, .best = {.host_bytes = 0x1p62},
                    .best_tier = NO_PLAN};
    consider_all(&state);
    if (!state.best.fits) {
        state.explains_refusal = true;
        state.best_tier = NO_PLAN;
        consider_all(&state);
    }
    cgh_program_free(&state.outline);
    *plan = state.best;
    return state.has_failed ? cgh_out_of_memory(error) : CGH_OK;
}

bool cgh_complete_plan(const cgh_problem *problem, const cgh_machine *machine, cgh_plan *plan) {
    search state = {.problem = problem, .machine = machine};
    if (!cgh_count_matrices(problem, machine, plan))
        return false;
    const cgh_tally tally = tally_outline(&state, plan);
    complete(&state, &tally, plan);
    cgh_program_free(&state.outline);
    return !state.has_failed;
}

bool cgh_plan_beats_gpu_start(const cgh_plan *plan, double repeats) {
    return plan->fits && plan->seconds * repeats < CGH_GPU_START_SECONDS;
}
