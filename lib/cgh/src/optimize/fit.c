#include "fit.h"

#include <math.h>
#include <omp.h>

/* Propagation keeps power, so a rate of 1 suits one plane. Planes that see the same light need
 * less, down to 1 over their number. A rise in the loss shows that the rate is too high. */
static const double RATE_CUT = 0.7, RATE_RECOVERY = 1.03;
/* Over the last iterations more and more pixels lock on levels, and the rest make up for their
 * rounding. Those can move faster, since they are fewer. */
static const double MOST_LOCKING = 0.5, FEWEST_FREE = 0.3;
/* Keeps a perfect fit's PSNR finite. */
static const double LEAST_ERROR = 1e-30;

cgh_phase_args cgh_phase_args_of(const cgh_fit *fit, int colour, cgh_phase_rule rule) {
    const cgh_solver *solver = fit->solver;
    cgh_phase_args args = {.carrier = solver->encoder->carriers[colour],
                           .rule = rule,
                           .width = (int32_t)solver->scene->size[CGH_X],
                           .cells = fit->levels.cells,
                           .levels_on_host = fit->levels.table.on_host,
                           .levels_on_gpu = fit->levels.table.on_gpu};
    args.carrier.tilt.per_column +=
        (double)fit->lowest_bin / (double)solver->geometries->grid[CGH_X];
    return args;
}

cgh_status cgh_fit_prepare(void *state, int64_t colour, const cgh_runtime *runtime) {
    cgh_fit *fit = state;
    fit->rate = 1;
    fit->locking = 0;
    if (!(fit->history = json_array()))
        return cgh_out_of_memory(runtime->caller->error);
    return cgh_levels_prepare(&fit->levels, fit->solver->scene,
                              &fit->solver->encoder->modulators[colour], runtime);
}

cgh_status cgh_fit_find_scale(void *state, int64_t colour, const cgh_runtime *runtime) {
    (void)colour, (void)runtime;
    cgh_fit *fit = state;
    fit->quality = fit->solver->method->loss->conclude(fit->loss);
    fit->started = omp_get_wtime();
    return CGH_OK;
}

bool cgh_fit_goes_on(void *state, int64_t done) {
    const cgh_fit *fit = state;
    return fit->quality.energy > 0 && done < fit->solver->scene->optimize.iterations;
}

static cgh_status note_quality(cgh_fit *fit) {
    cgh_caller *caller = fit->solver->caller;
    fit->quality = fit->solver->method->loss->conclude(fit->loss);
    cgh_say(caller, CGH_CAPTION, "loss %.3g", fit->quality.loss);
    return json_array_append_new(fit->history, json_real(fit->quality.loss))
               ? cgh_out_of_memory(caller->error)
               : CGH_OK;
}

/* Locking stalls the fit, so it gets iterations in proportion to what rounding would cost. Half of
 * the rounding's noise is in the amplitude. */
static double iterations_worth_locking(const cgh_fit *fit) {
    const double noise = 2 * M_PI * M_PI * fit->levels.noise * fit->quality.pixels;
    const double error = fit->quality.loss * fit->quality.light;
    return MOST_LOCKING * fit->solver->scene->optimize.iterations *
           (noise < error ? noise / error : 1);
}

cgh_status cgh_fit_choose_move(void *state, int64_t colour, const cgh_runtime *runtime) {
    (void)runtime;
    cgh_fit *fit = state;
    const cgh_method_row *method = fit->solver->method;
    const int done = (int)json_array_size(fit->history),
              left = fit->solver->scene->optimize.iterations - done; /* this one among them */
    const double last_loss = fit->quality.loss;
    CGH_TRY(note_quality(fit));
    if (done > 0 && !fit->locking)
        fit->rate =
            cgh_clamp(fit->rate * (fit->quality.loss > last_loss ? RATE_CUT : RATE_RECOVERY),
                      1.0 / fit->quality.planes, 1);
    if (!fit->locking && left <= iterations_worth_locking(fit))
        fit->locking = left;

    cgh_phase_args *move = &fit->move;
    *move = cgh_phase_args_of(fit, (int)colour, (cgh_phase_rule)method->rule);
    move->locked_within = left < fit->locking ? 1 - (double)left / fit->locking : -1;
    move->locks_within = left == 1 ? 2 : fit->locking ? 1 - (double)(left - 1) / fit->locking : -1;
    move->rounds = move->locks_within >= 0 || fit->levels.has_gap;
    move->rate = fit->rate / sqrt(cgh_clamp(1 - move->locked_within, FEWEST_FREE, 1));
    move->momentum = method->momentum;
    return CGH_OK;
}

static double psnr_of(const cgh_scene *scene, cgh_quality quality) {
    double white = 0;
    for (int i = 0; i < scene->layer_count; i++)
        white = fmax(white, scene->layers[i].gain);
    const double error = quality.loss * quality.energy / quality.pixels / (white * white);
    return -10 * log10(fmax(error, LEAST_ERROR));
}

cgh_status cgh_fit_finish(void *state, int64_t colour, const cgh_runtime *runtime) {
    cgh_fit *fit = state;
    const cgh_scene *scene = fit->solver->scene;
    CGH_TRY(note_quality(fit));
    const cgh_quality quality = fit->quality;
    const double share = quality.light / (double)scene->size[CGH_X] / (double)scene->size[CGH_Y];
    const bool is_lit = quality.energy > 0;
    json_t *facts = json_pack("{sI sf sf so? sf so}", "iterations",
                              (json_int_t)json_array_size(fit->history) - 1, "seconds",
                              omp_get_wtime() - fit->started, "loss", quality.loss, "psnr",
                              is_lit ? json_real(psnr_of(scene, quality)) : NULL, "light_share",
                              share, "history", fit->history);
    fit->history = NULL;
    if (is_lit)
        cgh_say(runtime->caller, CGH_NOTE,
                "optimised to %.1f dB, with %.0f%% of the light in the picture%s",
                psnr_of(scene, quality), 100 * share,
                scene->layer_count > 1 ? ", summed over its layers" : "");
    return cgh_record_optimum(fit->solver, (int)colour, facts,
                              quality.scale > 0 ? 1 / (quality.scale * quality.scale) : 0);
}
