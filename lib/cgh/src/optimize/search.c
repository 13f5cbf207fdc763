#include "search.h"

#include <inttypes.h>
#include <math.h>
#include <omp.h>

/* The deviation has a kink where the foci are equal, at which hardly any one flip gains. The first
 * iterations round it off, by less and less of the mean amplitude. */
enum { MOST_SOFT_ITERATIONS = 24 };
static const double FIRST_SOFTNESS = 0.1, LAST_SOFTNESS = 0.001;
/* Without `iterations`, a restart ends when under this share of its pixels flip. */
static const double SETTLED_SHARE = 1e-4;
enum { USUAL_ITERATIONS = MOST_SOFT_ITERATIONS + 4, MOST_UNASKED_ITERATIONS = 1000 };
/* Pixels times points in one pass of the engine, so that cancelling never waits long. */
enum { WAVES_A_PASS = 1 << 22 };
enum { PAIR_BYTES = 2 * sizeof(double), STANDING_PAIRS = sizeof(cgh_standing) / PAIR_BYTES };
/* The engine's buffers on the GPU, and those that stage or copy a line on the host. */
enum { GPU_LINES = 12, HOST_LINES = 5, GPU_BLOCK_UNIT = 1 << 20 };

static int64_t head_bytes(const cgh_search *search) {
    return (int64_t)sizeof(cgh_standing) +
           search->objects->points.count * (int64_t)sizeof(cgh_focus);
}

static int expected_iterations(const cgh_optimization *optimize) {
    return optimize->iterations ? optimize->iterations : USUAL_ITERATIONS;
}

static void count_needs(const cgh_search *search) {
    const cgh_job *job = search->objects->job;
    const cgh_scene *scene = search->objects->scene;
    cgh_problem *problem = &search->objects->job->problem;
    const double line = (double)search->length * PAIR_BYTES, restarts = scene->optimize.restarts;
    const double points = (double)search->objects->points.count;
    const int threads = cgh_job_most_threads(job);
    problem->own_bytes = restarts * line;
    problem->uploaded_bytes += GPU_LINES * line + points * sizeof(double) + 2 * CGH_GPU_PAGE_BYTES;
    /* Threads work on lines where they lie, and touch one huge page of their own buffers. */
    problem->held_bytes += HOST_LINES * line + threads * fmin(4 * line, 2 << 20) +
                           restarts * sizeof(cgh_standing) + points * sizeof(double) +
                           (double)cgh_max(scene->optimize.iterations, MOST_UNASKED_ITERATIONS) *
                               scene->colours * CGH_REPORTED_NUMBER_BYTES;
    /* A visit costs about a transform's work on one value, and a third more for each point. */
    const int64_t *grid = job->geometry.grid;
    problem->own_transforms = restarts * expected_iterations(&scene->optimize) * (1 + points / 3) *
                              (double)search->pixels / (double)grid[CGH_X] / (double)grid[CGH_Y];
}

cgh_status cgh_search_plan(cgh_search *search, cgh_objects *objects) {
    const cgh_scene *scene = objects->scene;
    *search = (cgh_search){.objects = objects, .pixels = scene->size[CGH_X] * scene->size[CGH_Y]};
    for (int64_t i = 0; i < objects->points.count; i++)
        for (int colour = 0; colour < scene->colours; colour++)
            if (!(objects->points.items[i].amplitude[colour] >= 1e-9))
                return cgh_fail(objects->job->error, CGH_INVALID,
                                "%s: points: point %" PRId64 " has an amplitude of %g; expected "
                                "1e-9 or more, since \"binary-search\" evens out each point's "
                                "field over its amplitude",
                                scene->file, i, objects->points.items[i].amplitude[colour]);
    search->length =
        cgh_divide_up(head_bytes(search) + cgh_divide_up(search->pixels, 8), PAIR_BYTES);
    count_needs(search);
    return CGH_OK;
}

/* An emitter's wave holds its amplitude once. A focus is measured against it as well. */
static cgh_status prepare_weights(cgh_search *search, int colour, double *mean_amplitude) {
    const cgh_points *points = &search->objects->points;
    const cgh_job *job = search->objects->job;
    CGH_TRY(cgh_mirror_allocate(job, &search->weights, points->count * (int64_t)sizeof(double)));
    *mean_amplitude = 0;
    for (int64_t i = 0; i < points->count; i++)
        *mean_amplitude += points->items[i].amplitude[colour] / (double)points->count;
    double *weights = search->weights.on_host;
    for (int64_t i = 0; i < points->count; i++)
        weights[i] = *mean_amplitude / pow(points->items[i].amplitude[colour], 2);
    return cgh_mirror_upload(job, &search->weights);
}

/* Begins a pass with some restarts in the main buffer. They hold doubles in either precision. */
static cgh_status begin_restarts(const cgh_search *search, cgh_span restarts, cgh_pass *pass) {
    cgh_job *job = search->objects->job;
    const int64_t line =
        cgh_divide_up(search->length * PAIR_BYTES, GPU_BLOCK_UNIT) * GPU_BLOCK_UNIT;
    const hifft_pass_options options = {.precision = HIFFT_DOUBLE,
                                        .length = search->length,
                                        .first_line = restarts.first,
                                        .line_count = restarts.count,
                                        .cpu_lines = 1,
                                        .gpu_block_bytes =
                                            cgh_max(job->plan.gpu_block_bytes, line)};
    CGH_TRY(cgh_pass_begin_with(job, options, pass));
    cgh_pass_stage(pass, CGH_STAGE_PROPAGATE);
    hifft_pass_load(pass->steps, HIFFT_MAIN,
                    (hifft_window){.matrix = search->restarts, .count = search->length});
    return CGH_OK;
}

static cgh_status visit_pixels(const cgh_search *search, cgh_search_args step) {
    const cgh_span all = {0, search->objects->scene->optimize.restarts};
    const int64_t visits =
        cgh_divide_up(WAVES_A_PASS / CGH_WORD_BITS, step.points.count) * CGH_WORD_BITS;
    for (step.first_visit = 0; step.first_visit < step.pixels; step.first_visit += visits) {
        step.end_visit = cgh_min(step.first_visit + visits, step.pixels);
        cgh_pass pass;
        CGH_TRY(begin_restarts(search, all, &pass));
        const hifft_op *kind = step.iteration ? &cgh_flip_op : &cgh_threshold_op;
        cgh_pass_apply(&pass, kind, &step);
        hifft_pass_store(pass.steps, HIFFT_SECOND,
                         (hifft_window){.matrix = search->standings, .count = STANDING_PAIRS});
        hifft_pass_store(pass.steps, HIFFT_MAIN,
                         (hifft_window){.matrix = search->restarts, .count = search->length});
        /* Iterations beyond those expected leave the bar where it is. */
        if (step.iteration < (uint32_t)expected_iterations(&search->objects->scene->optimize))
            pass.work = (double)(step.end_visit - step.first_visit);
        CGH_TRY(cgh_pass_run(&pass));
    }
    return CGH_OK;
}

static double objective_of(const cgh_search *search, const cgh_standing *standing) {
    return standing->mean - search->objects->scene->optimize.alpha * standing->deviation;
}

static int best_restart(const cgh_search *search, bool *all_settled) {
    const cgh_standing *standings = hifft_matrix_data(search->standings);
    int best = 0;
    *all_settled = true;
    for (int i = 0; i < search->objects->scene->optimize.restarts; i++) {
        *all_settled &= standings[i].is_settled != 0;
        if (objective_of(search, &standings[i]) > objective_of(search, &standings[best]))
            best = i;
    }
    return best;
}

static cgh_search_args step_for(const cgh_search *search, int colour, int iteration) {
    const cgh_scene *scene = search->objects->scene;
    const int asked = scene->optimize.iterations;
    const int soft =
        asked ? (int)cgh_min(3 * asked / 4, MOST_SOFT_ITERATIONS) : MOST_SOFT_ITERATIONS;
    cgh_search_args step = {.points = search->objects->points_step,
                            .weights_on_host = search->weights.on_host,
                            .weights_on_gpu = search->weights.on_gpu,
                            .carrier = cgh_carrier_of(scene, colour),
                            .seed = (uint64_t)scene->seed,
                            .colour = (uint32_t)colour,
                            .iteration = (uint32_t)iteration,
                            .pixels = search->pixels,
                            .alpha = scene->optimize.alpha};
    while ((search->pixels - 1) >> step.index_bits)
        step.index_bits++;
    if (iteration > soft)
        step.fewest_flips = asked ? 1 : (int64_t)ceil(SETTLED_SHARE * (double)search->pixels);
    else
        step.softness =
            FIRST_SOFTNESS * pow(LAST_SOFTNESS / FIRST_SOFTNESS, (double)iteration / (soft + 1));
    return step;
}

static cgh_status iterate(cgh_search *search, int colour, json_t *history, int *best) {
    cgh_job *job = search->objects->job;
    const int asked = search->objects->scene->optimize.iterations;
    const cgh_standing *standings = hifft_matrix_data(search->standings);
    bool all_settled = false;
    for (int iteration = 0; !all_settled && iteration <= (asked ? asked : MOST_UNASKED_ITERATIONS);
         iteration++) {
        CGH_TRY(visit_pixels(search, step_for(search, colour, iteration)));
        *best = best_restart(search, &all_settled);
        const double objective = objective_of(search, &standings[*best]);
        cgh_job_say(job, CGH_CAPTION, "objective %.4g", objective);
        if (json_array_append_new(history, json_real(objective)))
            return cgh_out_of_memory(job->error);
    }
    return CGH_OK;
}

static cgh_status keep_best(cgh_search *search, int best) {
    const cgh_job *job = search->objects->job;
    const char *line =
        (char *)hifft_matrix_data(search->restarts) + best * search->length * PAIR_BYTES;
    if (job->plan.field_place == HIFFT_ON_GPU) {
        CGH_TRY(
            cgh_ensure_matrix(job, HIFFT_DOUBLE, search->length, 1, HIFFT_ON_HOST, &search->copy));
        cgh_pass pass;
        CGH_TRY(begin_restarts(search, (cgh_span){best, 1}, &pass));
        hifft_pass_store(
            pass.steps, HIFFT_MAIN,
            (hifft_window){.matrix = search->copy, .line_shift = -best, .count = search->length});
        CGH_TRY(cgh_pass_run(&pass));
        line = hifft_matrix_data(search->copy);
    }
    search->best_bits = (const void *)(line + head_bytes(search));
    return CGH_OK;
}

cgh_status cgh_search_run(cgh_search *search, int colour, cgh_optimum *optimum) {
    cgh_job *job = search->objects->job;
    const cgh_scene *scene = search->objects->scene;
    const double started = omp_get_wtime();
    double mean_amplitude;
    CGH_TRY(prepare_weights(search, colour, &mean_amplitude));
    CGH_TRY(cgh_ensure_matrix(job, HIFFT_DOUBLE, search->length, scene->optimize.restarts,
                              job->plan.field_place, &search->restarts));
    CGH_TRY(cgh_ensure_matrix(job, HIFFT_DOUBLE, STANDING_PAIRS, scene->optimize.restarts,
                              HIFFT_ON_HOST, &search->standings));
    const double work = (double)search->pixels * expected_iterations(&scene->optimize);
    job->work_total = work * scene->colours;

    json_t *history = json_array();
    int best = 0;
    const cgh_status status = iterate(search, colour, history, &best);
    if (status != CGH_OK) {
        json_decref(history);
        return status;
    }
    job->work_done = work * (colour + 1);
    const cgh_standing *result = (cgh_standing *)hifft_matrix_data(search->standings) + best;
    optimum->facts = json_pack(
        "{sI sf sf sf sf sf si so}", "iterations", (json_int_t)json_array_size(history) - 1,
        "seconds", omp_get_wtime() - started, "objective", objective_of(search, result), "mean",
        result->mean, "deviation", result->deviation, "clear_share",
        (double)result->clear_pixels / (double)search->pixels, "restart", best, "history", history);
    optimum->power = result->mean > 0 ? pow(mean_amplitude / result->mean, 2) : 0;
    cgh_job_say(job, CGH_NOTE, "optimised to foci of %.4g \u00B1 %.2g times the incident amplitude",
                result->mean, result->deviation);
    return keep_best(search, best);
}

static int unpack_rows(void *context, int64_t first_row, int64_t count, void *rows, int64_t pitch) {
    const cgh_search *search = context;
    const cgh_scene *scene = search->objects->scene;
    int64_t pixel = first_row * scene->size[CGH_X];
    for (int64_t row = 0; row < count; row++)
        for (int64_t x = 0; x < scene->size[CGH_X]; x++, pixel++)
            cgh_set_pair(
                scene->precision, (char *)rows + row * pitch, x,
                search->best_bits[pixel / CGH_WORD_BITS] >> pixel % CGH_WORD_BITS & 1 ? 1 : -1, 0);
    return 0;
}

cgh_status cgh_search_deliver(cgh_search *search, const cgh_sink *sink) {
    cgh_job *job = search->objects->job;
    cgh_pass pass;
    CGH_TRY(cgh_pass_begin(job, sink->rows, sink->coding.width, &pass));
    cgh_pass_stage(&pass, CGH_STAGE_ENCODE);
    hifft_pass_fetch(pass.steps, HIFFT_MAIN, pass.length * cgh_value_bytes(job->problem.precision),
                     unpack_rows, search);
    return cgh_deliver_light(&pass, sink);
}

void cgh_search_free(cgh_search *search) {
    hifft_matrix_destroy(search->restarts);
    hifft_matrix_destroy(search->standings);
    hifft_matrix_destroy(search->copy);
    cgh_mirror_free(search->objects->job, &search->weights);
}
