#include "fit.h"

#include <math.h>
#include <omp.h>

/* More momentum converges no sooner, and throws more light out of the picture. */
static const double MOMENTUM = 0.85;
/* Propagation keeps power, so a step of 1 suits one plane. Planes that see the same light need
 * less, down to 1 over their number, which a rise in the loss reveals. */
static const double STEP_CUT = 0.7, STEP_RECOVERY = 1.03;
/* Over the last iterations more and more pixels lock on levels, and the rest make up for their
 * rounding. Those can take longer steps, being fewer. */
static const double MOST_LOCKING = 0.5, FEWEST_FREE = 0.3;
/* Keeps a perfect fit's PSNR finite. */
static const double LEAST_ERROR = 1e-30;

void cgh_fit_plan(cgh_fit_space *space, cgh_objects *objects) {
    const cgh_scene *scene = objects->scene;
    cgh_problem *problem = &objects->job->problem;
    cgh_fit_space_plan(space, objects);
    const double iterations = scene->optimize.iterations + 1;
    problem->held_bytes += iterations * scene->colours * CGH_REPORTED_NUMBER_BYTES;
    /* Rows of padding are never transformed. */
    problem->own_transforms = iterations * 1.5 * (problem->source_count + 1);
}

typedef struct quality {
    double light; /* the sum of the intensities found */
    double loss;  /* the squared error over the squared amplitudes wanted, at the best scale */
    double scale; /* the amplitude found for each unit wanted */
} quality;

/* At this scale the gradient of the squared misses is that of the loss, so no step gains by merely
 * dimming the picture. */
static quality quality_of(cgh_misses misses, double energy) {
    const double overlap = misses.products + misses.scale * energy;
    const double light = misses.squares + misses.scale * (misses.products + overlap);
    if (!(light > 0 && overlap > 0))
        return (quality){.light = fmax(light, 0), .loss = energy > 0};
    const double unexplained = misses.squares - misses.products * misses.products / energy;
    return (quality){light, fmax(unexplained, 0) / light, light / overlap};
}

/* Locking stalls the fit, so it gets iterations in proportion to what rounding would cost. Half of
 * the rounding's noise is in the amplitude. */
static double iterations_worth_locking(const cgh_fit_space *space, quality present) {
    const double noise = 2 * M_PI * M_PI * space->levels.noise * space->targets.pixels;
    const double error = present.loss * present.light;
    return MOST_LOCKING * space->objects->scene->optimize.iterations *
           (noise < error ? noise / error : 1);
}

/* With `left` iterations to go, this one among them, of which the last `locking` lock. */
static cgh_phase_args step_of(cgh_method method, double length, int left, int locking) {
    const double locked = left < locking ? 1 - (double)left / locking : -1;
    const double locks = locking ? 1 - (double)(left - 1) / locking : -1;
    return (cgh_phase_args){.rule = method == CGH_GRADIENT ? CGH_DESCEND : CGH_PROJECT,
                            .rate = length / sqrt(cgh_clamp(1 - locked, FEWEST_FREE, 1)),
                            .momentum = method == CGH_GRADIENT ? MOMENTUM : 0,
                            .locked_within = locked,
                            .locks_within = left == 1 ? 2 : locks};
}

static cgh_status note_loss(cgh_job *job, json_t *history, double loss) {
    cgh_job_say(job, CGH_CAPTION, "loss %.3g", loss);
    return json_array_append_new(history, json_real(loss)) ? cgh_out_of_memory(job->error) : CGH_OK;
}

/* Each iteration aims at the scale that the last one found, which saves refocusing twice. */
static cgh_status iterate(cgh_fit_space *space, json_t *history, quality *present) {
    const cgh_optimization *optimize = &space->objects->scene->optimize;
    const int iterations = space->targets.energy > 0 ? optimize->iterations : 0;
    double length = 1;
    int locking = 0;
    for (int done = 0;; done++) {
        const double last_loss = present->loss;
        cgh_misses misses;
        CGH_TRY(cgh_fit_measure(space, present->scale, done < iterations, &misses));
        *present = quality_of(misses, space->targets.energy);
        CGH_TRY(note_loss(space->objects->job, history, present->loss));
        if (done == iterations)
            return CGH_OK;
        if (done > 0 && !locking)
            length = cgh_clamp(length * (present->loss > last_loss ? STEP_CUT : STEP_RECOVERY),
                               1.0 / space->targets.count, 1);
        const int left = iterations - done;
        if (!locking && left <= iterations_worth_locking(space, *present))
            locking = left;
        CGH_TRY(cgh_fit_move(space, step_of(optimize->method, length, left, locking)));
    }
}

/* Starting and the two measurements that move nothing are about two iterations' work. */
static cgh_status rehearse(cgh_fit_space *space) {
    cgh_job *job = space->objects->job;
    const cgh_scene *scene = space->objects->scene;
    const int64_t transforms = job->usage.transforms;
    cgh_misses misses;
    job->rehearsing = true;
    cgh_status status = cgh_fit_measure(space, 0, true, &misses);
    if (status == CGH_OK)
        status = cgh_fit_move(space, (cgh_phase_args){0});
    job->rehearsing = false;
    job->work_total *= (scene->optimize.iterations + 2.0) * scene->colours;
    job->usage.transforms = transforms;
    return status;
}

static double psnr_of(const cgh_fit_space *space, double loss) {
    const cgh_scene *scene = space->objects->scene;
    double white = 0;
    for (int i = 0; i < scene->layer_count; i++)
        white = fmax(white, scene->layers[i].gain);
    const double error = loss * space->targets.energy / space->targets.pixels / (white * white);
    return -10 * log10(fmax(error, LEAST_ERROR));
}

cgh_status cgh_fit_run(cgh_fit_space *space, const cgh_modulator *modulator, int colour,
                       cgh_optimum *optimum) {
    cgh_job *job = space->objects->job;
    CGH_TRY(cgh_fit_space_prepare(space, modulator, colour));
    if (colour == 0)
        CGH_TRY(rehearse(space));
    cgh_misses misses;
    CGH_TRY(cgh_fit_start(space));
    CGH_TRY(cgh_fit_measure(space, 0, false, &misses));
    quality present = quality_of(misses, space->targets.energy);
    CGH_TRY(cgh_fit_move(space, (cgh_phase_args){.rule = CGH_KEEP_PHASE}));

    json_t *history = json_array();
    const double started = omp_get_wtime();
    const cgh_status status = iterate(space, history, &present);
    const int64_t *size = job->geometry.size;
    const double share = present.light / (double)size[CGH_X] / (double)size[CGH_Y];
    const bool is_lit = space->targets.energy > 0;
    optimum->facts =
        json_pack("{sI sf sf so? sf so}", "iterations", (json_int_t)json_array_size(history) - 1,
                  "seconds", omp_get_wtime() - started, "loss", present.loss, "psnr",
                  is_lit ? json_real(psnr_of(space, present.loss)) : NULL, "light_share", share,
                  "history", history);
    optimum->power = present.scale > 0 ? 1 / (present.scale * present.scale) : 0;
    if (status == CGH_OK && is_lit)
        cgh_job_say(job, CGH_NOTE,
                    "optimised to %.1f dB, with %.0f%% of the light in the picture%s",
                    psnr_of(space, present.loss), 100 * share,
                    space->objects->scene->layer_count > 1 ? ", summed over its layers" : "");
    return status;
}
