/* Weighted Gerchberg-Saxton's program. Each iteration sums the spots' waves, rounds the sum to the
 * levels that would be saved, and finds the light that those send to each spot. */
#include <omp.h>

#include "levels.h"
#include "scene/recipe.h"
#include "sources/spot_source.h"
#include "spot_solution.h"

/* Each row's share of each group, and then each group's fields, on the host. */
enum { SHARES = CGH_LEVELS_MATRIX + 1, FIELDS };
enum { USUAL_ITERATIONS = 35, FEWEST_FREE_ITERATIONS = 6 };
/* The noise before rounding spans a step between levels. But it scatters light, so it spans no more
 * than this, in turns. */
static const double MOST_NOISE = 1.0 / 32;
/* A spread this many times the tolerance is worth a warning, unless it is too small to measure. */
static const double FAR_OFF = 5, HARDLY_SEEN = 0.02;

typedef struct spot_fit {
    cgh_solver *solver;
    cgh_spot_waves *waves;
    cgh_levels levels;
    cgh_spot_weights weights;

    /* Of the wavelength that is being fitted. */
    cgh_snap_args snap;
    bool goes_on;
    double started;
    json_t *history;
} spot_fit;

static cgh_status describe(cgh_solver *solver, cgh_problem *problem) {
    const cgh_scene *scene = solver->scene;
    spot_fit *fit = solver->state;
    cgh_spot_set *set = solver->sources->states[CGH_SPOT_SOURCE];
    *fit = (spot_fit){solver, .waves = &set->waves};
    problem->needs.held_bytes += cgh_spot_weights_bytes(set->spots.count) +
                                 ((double)set->spots.count + scene->optimize.iterations) *
                                     scene->colours * CGH_REPORTED_NUMBER_BYTES;
    solver->solution_bytes = set->spots.count * scene->colours * (int64_t)sizeof(cgh_solved_spot);
    cgh_levels_count(scene, &problem->needs);
    return CGH_OK;
}

static bool declare(const cgh_solver *solver, cgh_setting *setting) {
    const cgh_spot_waves *waves = ((const spot_fit *)solver->state)->waves;
    const hifft_place place = setting->choice.field_place;
    setting->matrices[SHARES] = (cgh_matrix){cgh_slab_width(waves->groups, place),
                                             solver->scene->size[CGH_Y], place, setting->precision};
    setting->matrices[FIELDS] =
        (cgh_matrix){waves->largest_group, waves->groups, HIFFT_ON_HOST, setting->precision};
    cgh_levels_declare(solver->scene, setting);
    return true;
}

static cgh_status start(cgh_solver *solver, const cgh_runtime *runtime) {
    spot_fit *fit = solver->state;
    return cgh_spot_weights_allocate(&fit->weights, fit->waves->spots->count)
               ? CGH_OK
               : cgh_out_of_memory(runtime->caller->error);
}

/* ---- Between the passes ---- */

static double fill_factor(const spot_fit *fit, int colour, int64_t spot) {
    const cgh_scene *scene = fit->solver->scene;
    const double *place = fit->waves->spots->items[fit->waves->order[spot]].position;
    return cgh_fill_factor(&fit->solver->geometries[colour].optics,
                           cgh_sine_to(scene, place, CGH_X), cgh_sine_to(scene, place, CGH_Y));
}

/* Only the sizes' ratios matter, so the greatest is 1. */
static cgh_status use_weights(spot_fit *fit, int colour, const cgh_spot_state *state,
                              const cgh_runtime *runtime) {
    const cgh_spot_weights *weights = &fit->weights;
    double greatest = -HUGE_VAL;
    for (int64_t i = 0; i < weights->count; i++)
        greatest = weights->wanted[i] > 0 ? fmax(greatest, state->log_sizes[i]) : greatest;
    for (int64_t i = 0; i < weights->count; i++)
        cgh_set_weight(fit->waves, colour, i,
                       isfinite(greatest) ? exp(state->log_sizes[i] - greatest) : 0,
                       state->turns[i]);
    return cgh_mirror_upload(&fit->waves->weights, runtime);
}

/* An iteration's cost grows with the groups, and many scattered spots gain least from moving their
 * phases. So they get a smaller share of the iterations for that. */
static int free_iterations(const spot_fit *fit) {
    const int most = fit->solver->scene->optimize.iterations;
    const double share = cgh_clamp(4.0 / fit->waves->groups, 0.03, 0.4);
    return (int)fmax(share * most, fmin(FEWEST_FREE_ITERATIONS, most / 2.0));
}

static void start_plainly(spot_fit *fit, int colour) {
    const cgh_scene *scene = fit->solver->scene;
    const float *gains = cgh_gain_values(scene);
    cgh_spot_weights *weights = &fit->weights;
    double squares = 0;
    for (int64_t i = 0; i < weights->count; i++) {
        const int32_t own = fit->waves->order[i];
        weights->wanted[i] = pow(fit->waves->spots->items[own].amplitude[colour], 2) *
                             (gains ? (double)gains[colour * weights->count + own] : 1);
        weights->fill_factors[i] = fill_factor(fit, colour, i);
        weights->plain_sizes[i] =
            weights->wanted[i] > 0 ? sqrt(weights->wanted[i] / weights->fill_factors[i]) : 0;
        weights->now.turns[i] = cgh_random_spot_phase(scene, own, colour);
        squares += pow(weights->plain_sizes[i], 2);
    }
    for (int64_t i = 0; i < weights->count; i++) {
        weights->plain_sizes[i] /= squares > 0 ? sqrt(squares / (double)weights->count) : 1;
        weights->now.log_sizes[i] = log(weights->plain_sizes[i]);
    }
}

/* A spot whose phase changed would flicker while the modulator goes from one hologram to the next.
 */
static bool keeps_phases(spot_fit *fit, int colour) {
    const cgh_solver *solver = fit->solver;
    if (!solver->earlier)
        return false;
    const cgh_spot_change change =
        cgh_go_on_from(solver->earlier, fit->waves, colour, &fit->weights);
    return change == CGH_SOME_STAY || (change == CGH_UNCHANGED && solver->sequel != CGH_SAME_AGAIN);
}

static cgh_status prepare(void *context, int64_t index, const cgh_runtime *runtime) {
    spot_fit *fit = context;
    const cgh_scene *scene = fit->solver->scene;
    const int colour = (int)index;
    cgh_spot_weights *weights = &fit->weights;
    fit->started = omp_get_wtime();
    CGH_TRY(cgh_levels_prepare(&fit->levels, scene, &fit->solver->encoder->modulators[colour],
                               runtime));
    fit->snap = (cgh_snap_args){fit->levels.table.on_host,
                                fit->levels.table.on_gpu,
                                (int32_t)scene->size[CGH_X],
                                fit->levels.cells,
                                (float)fmin(sqrt(12 * fit->levels.noise), MOST_NOISE),
                                scene->encoding == CGH_BINARY};
    start_plainly(fit, colour);
    cgh_spot_weights_begin(weights, keeps_phases(fit, colour) ? 0 : free_iterations(fit),
                           scene->optimize.tolerance);
    fit->goes_on = true;
    fit->history = json_array();
    return fit->history ? use_weights(fit, colour, &weights->now, runtime)
                        : cgh_out_of_memory(runtime->caller->error);
}

static void read_fields(spot_fit *fit, const void *fields) {
    const cgh_spot_waves *waves = fit->waves;
    const cgh_sample real = cgh_real_sample(fit->solver->scene);
    const int32_t *starts = waves->index.on_host;
    const double total = fit->solver->encoder->beam.total;
    for (int64_t group = 0; group < waves->groups; group++)
        for (int64_t spot = starts[group]; spot < starts[group + 1]; spot++) {
            const int64_t at = 2 * (group * waves->largest_group + spot - starts[group]);
            const double re = cgh_sample_at(real, fields, at) / total,
                         im = cgh_sample_at(real, fields, at + 1) / total;
            fit->weights.now.intensities[spot] =
                (re * re + im * im) * fit->weights.fill_factors[spot];
            fit->weights.now.found_turns[spot] = atan2(im, re) / (2 * M_PI);
        }
}

static cgh_status choose_weights(void *context, int64_t colour, const cgh_runtime *runtime) {
    spot_fit *fit = context;
    const cgh_spot_state *now = &fit->weights.now;
    read_fields(fit, hifft_matrix_data(runtime->matrices[FIELDS]));
    fit->goes_on = cgh_spot_weights_step(&fit->weights);
    cgh_say(runtime->caller, CGH_CAPTION, "spread %.2f%%", 100 * now->spread);
    if (json_array_append_new(fit->history, json_real(now->spread)))
        return cgh_out_of_memory(runtime->caller->error);
    return use_weights(fit, (int)colour, now, runtime);
}

/* The first lap judges the start, and is no iteration. */
static bool goes_on(void *context, int64_t laps) {
    const spot_fit *fit = context;
    return fit->goes_on && laps <= fit->solver->scene->optimize.iterations;
}

/* In the scene's order. NULL without memory. */
static json_t *intensities_json(spot_fit *fit) {
    const cgh_spot_weights *weights = &fit->weights;
    double *ordered = weights->now.intensities;
    for (int64_t i = 0; i < weights->count; i++)
        ordered[fit->waves->order[i]] = weights->best.intensities[i];
    return cgh_numbers_json(ordered, weights->count);
}

static cgh_status finish(void *context, int64_t colour, const cgh_runtime *runtime) {
    spot_fit *fit = context;
    const cgh_scene *scene = fit->solver->scene;
    const cgh_spot_state *best = &fit->weights.best;
    const int iterations = fit->weights.iterations - 1;
    CGH_TRY(use_weights(fit, (int)colour, best, runtime));
    if (fit->solver->found)
        cgh_leave_spots(&fit->weights, fit->waves, (int)colour, fit->solver->found);
    cgh_say(runtime->caller, CGH_NOTE,
            "optimised to a spread of %.2f%%, with %.1f%% of the light in the spots",
            100 * best->spread, 100 * best->efficiency);
    if (best->spread > fmax(FAR_OFF * scene->optimize.tolerance, HARDLY_SEEN))
        cgh_say(runtime->caller, CGH_WARNING,
                "%s: optimize: after %d iterations the spots are still %.1f%% uneven. More "
                "iterations, more levels or a wider spacing may help",
                scene->file, iterations, 100 * best->spread);
    /* Advice on the scene knows the spots' width only for a Gaussian or a flat beam. */
    if (scene->beam.image.name && best->efficiency > 1.01)
        cgh_say(runtime->caller, CGH_WARNING,
                "%s: far_field.spots: with this beam they are too close to resolve, and count the "
                "same light twice",
                scene->file);
    double wanted = 0;
    for (int64_t i = 0; i < fit->weights.count; i++)
        wanted += fit->weights.wanted[i];
    json_t *facts =
        json_pack("{si sf sf sf so so}", "iterations", iterations, "seconds",
                  omp_get_wtime() - fit->started, "efficiency", best->efficiency, "spread",
                  best->spread, "intensities", intensities_json(fit), "history", fit->history);
    fit->history = NULL;
    return cgh_record_optimum(fit->solver, (int)colour, facts,
                              best->efficiency > 0 ? wanted / best->efficiency : 0);
}

/* ---- The program ---- */

/* Begins a pass whose main buffer holds the light of the levels. */
static void begin_levels(cgh_program *program, const spot_fit *fit, int colour) {
    const int64_t *size = fit->solver->scene->size;
    cgh_begin_rows(program, (cgh_span){0, size[CGH_Y]}, cgh_waves_line_length(fit->waves));
    cgh_charge_to(program, CGH_STEP_ACCUMULATE);
    cgh_add_spot_sum(program, fit->waves, colour);
    cgh_charge_to(program, CGH_STEP_ENCODE);
    cgh_add_offsets(program, -1);
    cgh_add_shared_apply(program, &cgh_snap_op, (double)size[CGH_X], &fit->snap);
    cgh_add_offsets(program, 1);
}

static void write_iteration(cgh_program *program, const void *context, int64_t colour) {
    const spot_fit *fit = context;
    const cgh_spot_waves *waves = fit->waves;
    const int64_t height = fit->solver->scene->size[CGH_Y];
    begin_levels(program, fit, (int)colour);
    cgh_charge_to(program, CGH_STEP_PROPAGATE);
    cgh_add_lighting(program, &fit->solver->encoder->beam, (cgh_beam_args){.copies = true});
    cgh_add_spot_gathering(program, waves, (int)colour);
    cgh_add_store(program, HIFFT_MAIN, (cgh_window){SHARES, HIFFT_ROWS, .count = waves->groups});

    cgh_begin_columns(program, (cgh_span){0, waves->groups}, height);
    cgh_add_load(program, HIFFT_SECOND, (cgh_window){SHARES, HIFFT_COLUMNS, .count = height});
    cgh_add_spot_collection(program, waves, (int)colour);
    cgh_add_store(program, HIFFT_MAIN,
                  (cgh_window){FIELDS, HIFFT_ROWS, .count = waves->largest_group});
    cgh_add_call(program, CGH_STEP_PROPAGATE, choose_weights, (void *)fit, colour);
}

static void add_computation(cgh_program *program, cgh_solver *solver, int colour) {
    spot_fit *fit = solver->state;
    cgh_add_wave_tables(program, fit->waves, colour);
    cgh_add_call(program, CGH_STEP_START, prepare, fit, colour);
    cgh_add_offset_table(program, &solver->encoder->modulators[colour]);
    cgh_add_loop(program, cgh_min(solver->scene->optimize.iterations + 1, USUAL_ITERATIONS),
                 write_iteration, goes_on, fit, colour);
    cgh_add_call(program, CGH_STEP_PROPAGATE, finish, fit, colour);
}

static void add_delivery(cgh_program *program, cgh_solver *solver, int colour) {
    begin_levels(program, solver->state, colour);
    cgh_deliver_light(program, solver, colour);
}

static void stop(cgh_solver *solver, const cgh_runtime *runtime) {
    cgh_mirror_release(&((spot_fit *)solver->state)->levels.table, runtime);
}

static void free_fit(cgh_solver *solver) {
    spot_fit *fit = solver->state;
    cgh_spot_weights_free(&fit->weights);
    cgh_mirror_free(&fit->levels.table);
    json_decref(fit->history);
}

const cgh_method_kind cgh_spot_method = {.size = sizeof(spot_fit),
                                         .describe = describe,
                                         .declare = declare,
                                         .start = start,
                                         .add_computation = add_computation,
                                         .add_delivery = add_delivery,
                                         .stop = stop,
                                         .free = free_fit};
