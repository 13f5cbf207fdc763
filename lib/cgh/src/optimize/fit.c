#include "fit.h"

#include <omp.h>

/* Over the last iterations more and more pixels lock on levels, and the rest make up for their
 * rounding. Those can move faster, since they are fewer. */
static const double MOST_LOCKING = 0.5, MOST_BINARY_LOCKING = 0.9, FEWEST_FREE = 0.3;
/* Where iterations differ, the rate falls to this over the second half, so that the last have no
 * more say than the others. */
static const double LAST_RATE = 0.2;
/* A bench's iris is never exactly the scene's. */
static const double PUPIL_ERROR = 0.1;
/* At the full rate, momentum would resonate with the rounds. */
static const double OFF_PUPIL_RATE = 0.3;
/* A new brightness cuts the momentum back to what it was after this many steps. */
enum { STEPS_KEPT = 15 };
enum { SMALL_PUPIL_AT = 1, LARGE_PUPIL_AT = 6 };
/* The guesses' noise, in turns and as a share of a bit's range. */
static const double PHASE_NOISE = 0.1, BIT_NOISE = 1;
/* Bits lock all the way through, and so have to make up for each other quickly. */
static const double BIT_RATE = 1.3, BIT_MOMENTUM = 0.7;

/* It must stay well clear of a binary hologram's zero order, which would swamp the fit. */
double cgh_widest_pupil(const cgh_scene *scene) {
    return cgh_is_real(scene->encoding) &&
                   cgh_least_carrier(scene) < (1 + 2 * PUPIL_ERROR) * scene->iris / 2
               ? 1
               : 1 + PUPIL_ERROR;
}

cgh_iteration cgh_iteration_at(const cgh_fit *fit, int place) {
    const cgh_scene *scene = fit->solver->scene;
    const double pupil = place == SMALL_PUPIL_AT   ? 1 - PUPIL_ERROR
                         : place == LARGE_PUPIL_AT ? cgh_widest_pupil(scene)
                                                   : 1;
    return (cgh_iteration){place % fit->groups, scene->iris > 0 ? pupil : 1};
}

cgh_geometry cgh_fit_geometry(const cgh_fit *fit, int colour, double pupil) {
    const cgh_scene *scene = fit->solver->scene;
    if (scene->far.present)
        return fit->solver->geometries[colour];
    cgh_geometry geometry = cgh_unfiltered(&fit->solver->geometries[colour]);
    if (scene->iris > 0)
        cgh_keep_iris(&geometry, scene->iris * pupil);
    else if (cgh_is_real(scene->encoding))
        cgh_keep_sideband(&geometry, (double[]){cgh_carrier_cycles(scene, colour, CGH_X),
                                                cgh_carrier_cycles(scene, colour, CGH_Y)});
    return geometry;
}

cgh_phase_args cgh_phase_args_of(const cgh_fit *fit, int colour, cgh_phase_rule rule,
                                 bool is_tilted) {
    const cgh_solver *solver = fit->solver;
    cgh_phase_args args = {.carrier = solver->encoder->carriers[colour],
                           .rule = rule,
                           .width = (int32_t)solver->scene->size[CGH_X],
                           .cells = fit->levels.cells,
                           .levels_on_host = fit->levels.table.on_host,
                           .levels_on_gpu = fit->levels.table.on_gpu,
                           .bias = solver->scene->encoding == CGH_BINARY ? 0.5F : 0};
    if (is_tilted)
        args.carrier.tilt.per_column +=
            (double)fit->lowest_bin / (double)solver->geometries->grid[CGH_X];
    return args;
}

/* ---- Starting ---- */

cgh_status cgh_fit_prepare(void *state, int64_t colour, const cgh_runtime *runtime) {
    cgh_fit *fit = state;
    fit->locking = fit->steady_steps = 0;
    if (!(fit->history = json_array()))
        return cgh_out_of_memory(runtime->caller->error);
    return cgh_levels_prepare(&fit->levels, fit->solver->scene,
                              &fit->solver->encoder->modulators[colour], runtime);
}

/* Propagation keeps power, so a rate of 1 cannot overshoot while a group's weights add up to 1. */
static void take_aim(cgh_fit *fit, double scale) {
    const double *weights = fit->balance.weights;
    double heaviest = 0;
    for (int group = 0; group < fit->groups; group++) {
        double total = 0;
        for (int focus = group; focus < fit->aim.focus_count; focus += fit->groups)
            total += weights[focus];
        heaviest = fmax(heaviest, total);
    }
    for (int focus = 0; focus < fit->aim.focus_count; focus++)
        fit->loss_kind->take_aim(fit->loss, focus, scale, weights[focus] / heaviest);
}

static void guess_at(cgh_fit *fit, int colour, double scale, bool has_noise) {
    const cgh_scene *scene = fit->solver->scene;
    const bool is_real = cgh_is_real(scene->encoding);
    for (int subframe = 0; subframe < scene->subframes; subframe++)
        fit->guesses[subframe] = (cgh_guess_args){
            .kind = is_real           ? CGH_GUESS_REAL
                    : scene->iris > 0 ? CGH_GUESS_DOUBLE_PHASE
                                      : CGH_GUESS_PHASE,
            .seed = (uint64_t)scene->seed,
            .width = (int32_t)scene->size[CGH_X],
            .subframe = has_noise ? subframe : 0,
            .colour = colour,
            .gain = scene->far.present ? 1 : (float)(scale / cgh_linear_range(scene->encoding)),
            .turns = (float)subframe / (float)scene->subframes,
            .noise = !has_noise ? 0 : (float)(is_real ? BIT_NOISE : PHASE_NOISE)};
    take_aim(fit, scale);
}

cgh_status cgh_fit_guess_plainly(void *state, int64_t colour, const cgh_runtime *runtime) {
    (void)runtime;
    cgh_fit *fit = state;
    const cgh_scene *scene = fit->solver->scene;
    const cgh_sample real = cgh_real_sample(scene);
    double greatest = 0;
    for (int64_t i = 0; i < scene->size[CGH_X] * scene->size[CGH_Y]; i++) {
        const double re = cgh_sample_at(real, fit->direct_field, 2 * i),
                     im = cgh_sample_at(real, fit->direct_field, 2 * i + 1);
        greatest = re * re + im * im > greatest ? re * re + im * im : greatest;
    }
    fit->balance = cgh_first_balance(scene, &fit->aim, sqrt(greatest));
    guess_at(fit, (int)colour, fit->balance.plain_scale, false);
    return CGH_OK;
}

/* Notes the loss at each focus of the group that was compared last, and returns their sum. */
static cgh_likeness note_group(cgh_fit *fit, int group, const cgh_runtime *runtime) {
    cgh_likeness sum = {0};
    for (int focus = group; focus < fit->aim.focus_count; focus += fit->groups) {
        const cgh_likeness own = fit->loss_kind->likeness(fit->loss, focus, runtime);
        fit->balance.losses[focus] = cgh_loss_of(own);
        cgh_likeness_add(&sum, own);
    }
    return sum;
}

void cgh_fit_note_losses(cgh_fit *fit, const cgh_runtime *runtime) {
    for (int group = 0; group < fit->groups; group++)
        note_group(fit, group, runtime);
}

void cgh_fit_rescale(cgh_fit *fit, int colour, double scale) {
    const cgh_scene *scene = fit->solver->scene;
    guess_at(fit, colour, fit->balance.scale = scale,
             scene->subframes > 1 || cgh_is_real(scene->encoding));
}

cgh_status cgh_fit_guess(void *state, int64_t colour, const cgh_runtime *runtime) {
    cgh_fit *fit = state;
    const cgh_scene *scene = fit->solver->scene;
    cgh_fit_note_losses(fit, runtime);
    cgh_weigh_focuses(&fit->balance);
    cgh_fit_rescale(fit, (int)colour, fit->first_scale = fit->balance.scale);
    fit->blend = (cgh_blend_args){(int32_t)scene->size[CGH_X], 0, cgh_is_real(scene->encoding)};
    fit->started = omp_get_wtime();
    fit->seconds = 0;
    return CGH_OK;
}

/* ---- Iterating ---- */

bool cgh_fit_goes_on(void *state, int64_t rounds) {
    const cgh_fit *fit = state;
    return fit->aim.energy > 0 && rounds < fit->solver->scene->optimize.iterations / CGH_ROUND;
}

/* Locking stalls the fit, so it gets iterations in proportion to what rounding would cost. Half of
 * the noise that passes the iris is in the amplitude. */
static double iterations_worth_locking(const cgh_fit *fit, cgh_likeness likeness) {
    const cgh_scene *scene = fit->solver->scene;
    if (cgh_is_real(scene->encoding))
        return MOST_BINARY_LOCKING * scene->optimize.iterations;
    const double passed = scene->iris > 0 ? M_PI / 4 * scene->iris * scene->iris : 1,
                 noise = 2 * M_PI * M_PI * fit->levels.noise * passed * likeness.count,
                 error = cgh_loss_of(likeness) * likeness.found;
    return MOST_LOCKING * scene->optimize.iterations * (noise < error ? noise / error : 1);
}

static double rate_after(const cgh_fit *fit, int done) {
    const cgh_scene *scene = fit->solver->scene;
    const double late = fmax(2.0 * done / scene->optimize.iterations - 1, 0);
    if (cgh_is_real(scene->encoding))
        return BIT_RATE;
    return fit->groups > 1 || scene->iris > 0 ? 1 - (1 - LAST_RATE) * late : 1;
}

cgh_status cgh_fit_choose_move(void *state, int64_t colour, const cgh_runtime *runtime) {
    cgh_fit *fit = state;
    const cgh_scene *scene = fit->solver->scene;
    const cgh_method_row *method = fit->solver->method;
    const int done = (int)json_array_size(fit->history),
              left = scene->optimize.iterations - done; /* this one among them */
    const cgh_iteration iteration = cgh_iteration_at(fit, cgh_place_in_round(fit, done));
    /* Other pupils are left out of the history and the reviews. */
    if (iteration.pupil == 1 || done == 0) {
        const cgh_likeness likeness = note_group(fit, iteration.group, runtime);
        fit->latest_loss = cgh_loss_of(likeness);
        cgh_say(runtime->caller, CGH_CAPTION, "loss %.3g", fit->latest_loss);
        const double scale = fit->balance.scale;
        if (!fit->locking)
            cgh_review_balance(&fit->balance,
                               likeness.wanted > 0 ? likeness.overlap / likeness.wanted : 0, done);
        fit->steady_steps = scale == fit->balance.scale
                                ? fit->steady_steps
                                : (int)cgh_min(fit->steady_steps, STEPS_KEPT);
        if (!fit->locking && left <= iterations_worth_locking(fit, likeness))
            fit->locking = left;
    }
    if (json_array_append_new(fit->history, json_real(fit->latest_loss)))
        return cgh_out_of_memory(runtime->caller->error);
    take_aim(fit, fit->balance.scale);
    fit->seconds = omp_get_wtime() - fit->started;

    cgh_phase_args *move = &fit->move;
    *move = cgh_phase_args_of(fit, (int)colour, (cgh_phase_rule)method->rule, true);
    move->locked_within = left < fit->locking ? 1 - (double)left / fit->locking : -1;
    move->locks_within = left == 1 ? 2 : fit->locking ? 1 - (double)(left - 1) / fit->locking : -1;
    move->rounds = move->locks_within >= 0 || fit->levels.has_gap;
    move->rate = rate_after(fit, done) * (iteration.pupil == 1 ? 1 : OFF_PUPIL_RATE) /
                 sqrt(cgh_clamp(1 - move->locked_within, FEWEST_FREE, 1));
    /* Nesterov's momentum, which grows as the steps settle. */
    move->momentum = fmin(cgh_is_real(scene->encoding) ? BIT_MOMENTUM : method->momentum,
                          fit->steady_steps / (fit->steady_steps + 3.0));
    fit->steady_steps++;
    return CGH_OK;
}
