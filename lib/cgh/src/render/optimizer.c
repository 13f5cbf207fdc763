/* An optimiser that lives between calls. Each run is a rendering that starts from the last one's
 * solution, and whose intensities have the gains that measurements have called for. */
#include <stdlib.h>
#include <string.h>

#include "optimize/feedback.h"
#include "render.h"

struct cgh_optimizer {
    const cgh_scene *scene;
    const cgh_scene *solved; /* by the last run. It may be gone, and is only compared */
    cgh_solution solution;
    cgh_gains used;         /* by the last run; they have no values before any measurement */
    cgh_gains pending;      /* from a measurement since, if they have values */
    int runs, measurements; /* that the solution and those gains have come from */
};

static cgh_status check_scene(const cgh_scene *scene, cgh_error *error) {
    if (!scene)
        return cgh_refuse_null(error, "`scene`");
    if (scene->optimize.method == CGH_DIRECT || scene->optimize.method == CGH_BINARY_SEARCH)
        return cgh_fail(error, CGH_INVALID,
                        "%s: optimize: expected the method \"gradient\", \"gerchberg-saxton\" or "
                        "\"weighted-gs\", which can go on from where they were",
                        scene->file);
    return CGH_OK;
}

cgh_status cgh_optimizer_create(const cgh_scene *scene, cgh_optimizer **optimizer,
                                cgh_error *error) {
    if (!optimizer)
        return cgh_refuse_null(error, "`optimizer`");
    *optimizer = NULL;
    CGH_TRY(check_scene(scene, error));
    if (!(*optimizer = calloc(1, sizeof **optimizer)))
        return cgh_out_of_memory(error);
    (*optimizer)->scene = scene;
    return CGH_OK;
}

cgh_status cgh_optimizer_update(cgh_optimizer *optimizer, const cgh_scene *scene,
                                cgh_error *error) {
    if (!optimizer)
        return cgh_refuse_null(error, "`optimizer`");
    CGH_TRY(check_scene(scene, error));
    if (scene == optimizer->scene) /* its arrays may have changed */
        optimizer->solved = NULL;
    optimizer->scene = scene;
    return CGH_OK;
}

void cgh_optimizer_destroy(cgh_optimizer *optimizer) {
    if (!optimizer)
        return;
    free(optimizer->solution.values);
    free(optimizer->used.lasting);
    free(optimizer->pending.lasting);
    free(optimizer);
}

/* ---- Running ---- */

/* What a run will leave in the optimiser if it succeeds. */
typedef struct attempt {
    cgh_solution solution;
    cgh_gains gains; /* whose block is the optimiser's */
    int runs, measurements;
} attempt;

/* The scene's gains are the attempt's, and nothing has read their values yet. */
static void carry_gains(attempt *next, cgh_rendering *rendering) {
    const cgh_solver *solver = &rendering->solver;
    const cgh_gains earlier = next->gains;
    next->gains = cgh_gains_for(&rendering->sources);
    if (solver->earlier && memcmp(earlier.size, next->gains.size, sizeof earlier.size) == 0) {
        next->gains.values = solver->sequel == CGH_UPDATED ? earlier.lasting : earlier.values;
        next->gains.lasting = earlier.lasting;
        return;
    }
    if (earlier.values)
        cgh_say(solver->caller, CGH_WARNING,
                "%s: the measurements were of other optics, other spots or another size of image, "
                "and no longer count",
                rendering->scene.file);
    next->measurements = 0;
}

static cgh_status go_on(const cgh_optimizer *optimizer, attempt *next, cgh_rendering *rendering) {
    cgh_solver *solver = &rendering->solver;
    cgh_caller *caller = solver->caller;
    next->solution.form = cgh_form_of(solver->scene, solver->solution_bytes);
    if (cgh_solution_suits(&optimizer->solution, &next->solution.form))
        solver->earlier = optimizer->solution.values;
    else if (optimizer->solution.values)
        cgh_say(caller, CGH_NOTE,
                "starting afresh, since the optics or the number of spots differ");
    solver->sequel = optimizer->solved != optimizer->scene ? CGH_UPDATED
                     : optimizer->pending.values           ? CGH_MEASURED
                                                           : CGH_SAME_AGAIN;
    carry_gains(next, rendering);
    if (optimizer->pending.values && next->gains.values)
        cgh_advise_on_gains(&optimizer->used, &optimizer->pending, solver->scene, caller);
    next->runs = solver->earlier ? optimizer->runs + 1 : 1;
    if (!(solver->found = next->solution.values = calloc(1, (size_t)solver->solution_bytes)))
        return cgh_out_of_memory(caller->error);
    /* The scene alone would not give these levels again. */
    if (solver->earlier && !(rendering->history = json_pack("{si si}", "runs", next->runs,
                                                            "measurements", next->measurements)))
        return cgh_out_of_memory(caller->error);
    return cgh_rendering_run(rendering);
}

static void keep(cgh_optimizer *optimizer, const attempt *next) {
    free(optimizer->solution.values);
    if (optimizer->used.lasting != next->gains.lasting)
        free(optimizer->used.lasting);
    if (optimizer->pending.lasting != next->gains.lasting)
        free(optimizer->pending.lasting);
    *optimizer =
        (cgh_optimizer){optimizer->scene, optimizer->scene,   next->solution,
                        next->gains,      .runs = next->runs, .measurements = next->measurements};
}

cgh_status cgh_optimizer_run(cgh_optimizer *optimizer, int iterations, cgh_array *levels,
                             const cgh_options *options, cgh_error *error) {
    if (!optimizer)
        return cgh_refuse_null(error, "`optimizer`");
    if (iterations < 0 || iterations > CGH_MOST_ITERATIONS)
        return cgh_fail(error, CGH_INVALID, "`iterations`: found %d; expected 1 to %d", iterations,
                        CGH_MOST_ITERATIONS);
    const bool is_measured = optimizer->pending.values;
    attempt next = {.gains = is_measured ? optimizer->pending : optimizer->used,
                    .measurements = optimizer->measurements + is_measured};
    cgh_scene scene = *optimizer->scene;
    scene.optimize.iterations = iterations ? iterations : scene.optimize.iterations;
    scene.gains = &next.gains;

    cgh_result result = {.array = levels};
    cgh_rendering rendering;
    cgh_status status =
        cgh_rendering_begin(&rendering, &scene, (cgh_target){.levels = &result}, options, error);
    if (status == CGH_OK)
        status = go_on(optimizer, &next, &rendering);
    status = cgh_result_end(&result, status, error);
    if (status == CGH_OK && !rendering.job.caller.options.dry_run)
        keep(optimizer, &next);
    else
        free(next.solution.values);
    cgh_rendering_end(&rendering);
    return status;
}

cgh_status cgh_optimizer_feed_back(cgh_optimizer *optimizer, const cgh_array *measured,
                                   double strength, cgh_error *error) {
    if (!optimizer)
        return cgh_refuse_null(error, "`optimizer`");
    if (!measured) {
        free(optimizer->pending.lasting);
        optimizer->pending = (cgh_gains){0};
        return CGH_OK;
    }
    if (optimizer->solved != optimizer->scene ||
        optimizer->used.colours != optimizer->scene->colours)
        return cgh_fail(error, CGH_INVALID, "there is no hologram of this scene to measure yet");
    if (!(strength > 0 && strength <= 1))
        return cgh_fail(error, CGH_INVALID, "`strength`: found %g; expected above 0, and up to 1",
                        strength);
    cgh_array own;
    CGH_TRY(cgh_take_array(measured, "the measurement", &own, error));
    cgh_gains next = {0};
    void *copy;
    cgh_status status = cgh_bring_to_host(&own, &copy, error);
    if (status == CGH_OK)
        status = cgh_next_gains(optimizer->scene, &optimizer->used, &own, strength, &next, error);
    free(copy);
    free(status == CGH_OK ? optimizer->pending.lasting : next.lasting);
    if (status == CGH_OK)
        optimizer->pending = next;
    return status;
}
