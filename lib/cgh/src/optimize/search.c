/* Direct binary search: a binary amplitude hologram that focuses evenly on the points. */
#include <inttypes.h>
#include <math.h>
#include <omp.h>

#include "method.h"
#include "ops/search_ops.h"
#include "sources/point_source.h"

/* A line for each restart; their standings, on the host; and the best one's line, on the host. */
enum { RESTARTS = CGH_FIELD, STANDINGS = CGH_FIRST_OWN_MATRIX, BEST };

/* The deviation has a kink where the foci are equal, and there hardly any one flip gains. So the
 * first iterations round the kink off, by a share of the mean amplitude that shrinks each time. */
enum { MOST_SOFT_ITERATIONS = 24 };
static const double FIRST_SOFTNESS = 0.1, LAST_SOFTNESS = 0.001;
/* Without `iterations`, a restart ends when under this share of its pixels flip. */
static const double SETTLED_SHARE = 1e-4;
enum { USUAL_ITERATIONS = MOST_SOFT_ITERATIONS + 4, MOST_UNASKED_ITERATIONS = 1000 };
/* Pixels times points in one pass, so that cancelling never waits long. */
enum { WAVES_A_PASS = 1 << 22 };
/* Finding and lighting a pixel costs as much as this many points' waves. */
enum { WAVES_A_VISIT = 3 };
enum { PAIR_BYTES = 2 * sizeof(double), STANDING_PAIRS = sizeof(cgh_standing) / PAIR_BYTES };
/* The engine's buffers, in lines: on the GPU, and on the host for copies from it. */
enum { GPU_LINES = 12, HOST_LINES = 4 };

typedef struct search {
    cgh_solver *solver;
    const cgh_optimization *settings;
    const cgh_point_cloud *cloud;
    int64_t pixels, visits_a_pass;
    int64_t length; /* of a restart's line, in pairs of doubles */
    cgh_mirror weights;

    /* Of the wavelength that is being searched. */
    cgh_search_args args;
    double mean_amplitude, started;
    json_t *history;
    int best;
    bool has_settled;
    const uint32_t *best_bits;
} search;

static int64_t head_bytes(const search *own) {
    return (int64_t)sizeof(cgh_standing) + own->cloud->points.count * (int64_t)sizeof(cgh_focus);
}

static void count_needs(const search *own, cgh_needs *needs) {
    const double line = (double)own->length * PAIR_BYTES,
                 weights = (double)own->cloud->points.count * sizeof(double);
    needs->uploaded_bytes += GPU_LINES * line + weights + 2 * CGH_GPU_PAGE_BYTES;
    needs->held_bytes += HOST_LINES * line + weights +
                         (double)cgh_max(own->settings->iterations, MOST_UNASKED_ITERATIONS) *
                             own->solver->scene->colours * CGH_REPORTED_NUMBER_BYTES;
    /* Threads work on lines where they lie, and touch one huge page of their own buffers. */
    needs->bulk[CGH_IN_MEMORY].per_thread += fmin(4 * line, 2 << 20);
}

static cgh_status describe(cgh_solver *solver, cgh_problem *problem) {
    const cgh_scene *scene = solver->scene;
    search *own = solver->state;
    *own = (search){solver, &scene->optimize, solver->sources->states[CGH_POINT_SOURCE],
                    .pixels = scene->size[CGH_X] * scene->size[CGH_Y]};
    const cgh_points *points = &own->cloud->points;
    for (int64_t i = 0; i < points->count; i++)
        for (int colour = 0; colour < scene->colours; colour++)
            if (!(points->items[i].amplitude[colour] >= 1e-9))
                return cgh_fail(solver->caller->error, CGH_INVALID,
                                "%s: points: point %" PRId64 " has an amplitude of %g; expected "
                                "1e-9 or more, since \"binary-search\" evens out each point's "
                                "field over its amplitude",
                                scene->file, i, points->items[i].amplitude[colour]);
    own->length = cgh_divide_up(head_bytes(own) + cgh_divide_up(own->pixels, 8), PAIR_BYTES);
    own->visits_a_pass = cgh_divide_up(WAVES_A_PASS / CGH_WORD_BITS, points->count) * CGH_WORD_BITS;
    count_needs(own, &problem->needs);
    return CGH_OK;
}

static bool declare(const cgh_solver *solver, cgh_setting *setting) {
    const search *own = solver->state;
    const int restarts = own->settings->restarts;
    setting->matrices[RESTARTS] =
        (cgh_matrix){own->length, restarts, setting->choice.field_place, HIFFT_DOUBLE};
    setting->matrices[STANDINGS] =
        (cgh_matrix){STANDING_PAIRS, restarts, HIFFT_ON_HOST, HIFFT_DOUBLE};
    setting->matrices[BEST] = (cgh_matrix){own->length, 1, HIFFT_ON_HOST, HIFFT_DOUBLE};
    return true;
}

static cgh_status start(cgh_solver *solver, const cgh_runtime *runtime) {
    cgh_error *error = runtime->caller->error;
    search *own = solver->state;
    return cgh_mirror_allocate(&own->weights, own->cloud->points.count * (int64_t)sizeof(double),
                               error);
}

/* ---- Between the passes ---- */

static void set_iteration(search *own, int iteration) {
    const int asked = own->settings->iterations;
    const int soft =
        asked ? (int)cgh_min(3 * asked / 4, MOST_SOFT_ITERATIONS) : MOST_SOFT_ITERATIONS;
    const int64_t fewest_flips = asked ? 1 : (int64_t)ceil(SETTLED_SHARE * (double)own->pixels);
    const double softness =
        FIRST_SOFTNESS * pow(LAST_SOFTNESS / FIRST_SOFTNESS, (double)iteration / (soft + 1));
    own->args.iteration = (uint32_t)iteration;
    own->args.fewest_flips = iteration > soft ? fewest_flips : 0;
    own->args.softness = iteration > soft ? 0 : softness;
}

static cgh_status prepare(void *context, int64_t colour, const cgh_runtime *runtime) {
    search *own = context;
    const cgh_points *points = &own->cloud->points;
    own->started = omp_get_wtime();
    own->mean_amplitude = 0;
    for (int64_t i = 0; i < points->count; i++)
        own->mean_amplitude += points->items[i].amplitude[colour] / (double)points->count;
    /* A point's wave holds its amplitude, and its focus is measured against that too. So the weight
     * divides by it twice. */
    double *weights = own->weights.on_host;
    for (int64_t i = 0; i < points->count; i++)
        weights[i] = own->mean_amplitude / pow(points->items[i].amplitude[colour], 2);
    CGH_TRY(cgh_mirror_upload(&own->weights, runtime));
    own->args = (cgh_search_args){.points = cgh_points_args_of(own->cloud, (int)colour),
                                  .weights_on_host = weights,
                                  .weights_on_gpu = own->weights.on_gpu,
                                  .carrier = own->solver->encoder->carriers[colour],
                                  .beam = own->solver->scene->beam.present
                                              ? cgh_beam_args_of(&own->solver->encoder->beam)
                                              : (cgh_beam_args){0},
                                  .seed = (uint64_t)own->solver->scene->seed,
                                  .colour = (uint32_t)colour,
                                  .pixels = own->pixels,
                                  .alpha = own->settings->alpha};
    while ((own->pixels - 1) >> own->args.index_bits)
        own->args.index_bits++;
    set_iteration(own, 0);
    own->history = json_array();
    return own->history ? CGH_OK : cgh_out_of_memory(runtime->caller->error);
}

static bool has_more_visits(void *context, int64_t lap) {
    search *own = context;
    own->args.first_visit = lap * own->visits_a_pass;
    own->args.end_visit = cgh_min(own->args.first_visit + own->visits_a_pass, own->pixels);
    return own->args.first_visit < own->pixels;
}

static bool has_more_iterations(void *context, int64_t done) {
    search *own = context;
    const int asked = own->settings->iterations;
    set_iteration(own, (int)done + 1);
    return !own->has_settled && done < (asked ? asked : MOST_UNASKED_ITERATIONS);
}

static double objective_of(const search *own, const cgh_standing *standing) {
    return standing->mean - own->settings->alpha * standing->deviation;
}

static cgh_status find_best(void *context, int64_t unused, const cgh_runtime *runtime) {
    (void)unused;
    search *own = context;
    const cgh_standing *standings = hifft_matrix_data(runtime->matrices[STANDINGS]);
    own->best = 0;
    own->has_settled = true;
    for (int i = 0; i < own->settings->restarts; i++) {
        own->has_settled &= standings[i].is_settled != 0;
        if (objective_of(own, &standings[i]) > objective_of(own, &standings[own->best]))
            own->best = i;
    }
    const double objective = objective_of(own, &standings[own->best]);
    cgh_say(runtime->caller, CGH_CAPTION, "objective %.4g", objective);
    return json_array_append_new(own->history, json_real(objective))
               ? cgh_out_of_memory(runtime->caller->error)
               : CGH_OK;
}

static cgh_status finish(void *context, int64_t colour, const cgh_runtime *runtime) {
    search *own = context;
    const cgh_standing *result = hifft_matrix_data(runtime->matrices[BEST]);
    own->best_bits = (const void *)((const char *)result + head_bytes(own));
    json_t *facts = json_pack(
        "{sI sf sf sf sf sf si so}", "iterations", (json_int_t)json_array_size(own->history) - 1,
        "seconds", omp_get_wtime() - own->started, "objective", objective_of(own, result), "mean",
        result->mean, "deviation", result->deviation, "clear_share",
        (double)result->clear_pixels / (double)own->pixels, "restart", own->best, "history",
        own->history);
    own->history = NULL;
    cgh_say(runtime->caller, CGH_NOTE,
            "optimised to foci of %.4g \u00B1 %.2g times the incident amplitude", result->mean,
            result->deviation);
    return cgh_record_optimum(own->solver, (int)colour, facts,
                              result->mean > 0 ? pow(own->mean_amplitude / result->mean, 2) : 0);
}

/* ---- The program ---- */

static void begin_restarts(cgh_program *program, const search *own, cgh_span restarts) {
    cgh_begin_rows(program, restarts, own->length);
    cgh_open_pass(program)->has_lone_lines = true;
    cgh_charge_to(program, CGH_STEP_PROPAGATE);
    cgh_add_load(program, HIFFT_MAIN, (cgh_window){RESTARTS, .count = own->length});
}

static void write_visits(cgh_program *program, const void *context, int64_t flips) {
    const search *own = context;
    const double waves = (double)cgh_min(own->visits_a_pass, own->pixels) *
                         (double)(own->cloud->points.count + WAVES_A_VISIT);
    begin_restarts(program, own, (cgh_span){0, own->settings->restarts});
    cgh_add_shared_apply(program, flips ? &cgh_flip_op : &cgh_threshold_op, waves, &own->args);
    cgh_add_store(program, HIFFT_SECOND, (cgh_window){STANDINGS, .count = STANDING_PAIRS});
    cgh_add_store(program, HIFFT_MAIN, (cgh_window){RESTARTS, .count = own->length});
}

/* The first iteration thresholds the pixels, and the later ones flip them. */
static void write_iteration(cgh_program *program, const void *context, int64_t flips) {
    search *own = (search *)context;
    cgh_add_loop(program, cgh_divide_up(own->pixels, own->visits_a_pass), write_visits,
                 has_more_visits, own, flips);
    cgh_add_call(program, CGH_STEP_PROPAGATE, find_best, own, 0);
}

static void write_copy_of_best(cgh_program *program, const void *context, int64_t lap) {
    (void)lap;
    const search *own = *(search *const *)context;
    begin_restarts(program, own, (cgh_span){own->best, 1});
    cgh_add_store(program, HIFFT_MAIN,
                  (cgh_window){BEST, .line_shift = -own->best, .count = own->length});
}

static void add_computation(cgh_program *program, cgh_solver *solver, int colour) {
    search *own = solver->state;
    const int asked = own->settings->iterations;
    cgh_add_call(program, CGH_STEP_START, prepare, own, colour);
    write_iteration(program, own, false);
    cgh_add_loop(program, asked ? asked : USUAL_ITERATIONS, write_iteration, has_more_iterations,
                 own, true);
    cgh_add_later(program, write_copy_of_best, &own, sizeof(search *));
    cgh_add_call(program, CGH_STEP_PROPAGATE, finish, own, colour);
}

static int unpack_rows(void *context, int64_t first_row, int64_t count, void *rows,
                       int64_t stride) {
    const search *own = context;
    const cgh_scene *scene = own->solver->scene;
    int64_t pixel = first_row * scene->size[CGH_X];
    for (int64_t row = 0; row < count; row++)
        for (int64_t x = 0; x < scene->size[CGH_X]; x++, pixel++)
            cgh_set_pair(
                scene->precision, (char *)rows + row * stride, x,
                own->best_bits[pixel / CGH_WORD_BITS] >> pixel % CGH_WORD_BITS & 1 ? 1 : -1, 0);
    return 0;
}

static void add_delivery(cgh_program *program, cgh_solver *solver, int colour) {
    const int64_t *size = solver->scene->size;
    cgh_begin_rows(program, (cgh_span){0, size[CGH_Y]}, size[CGH_X]);
    cgh_charge_to(program, CGH_STEP_ENCODE);
    cgh_add_io(program, CGH_FETCH, HIFFT_MAIN,
               size[CGH_X] * cgh_value_bytes(solver->scene->precision), unpack_rows, solver->state);
    cgh_deliver_light(program, solver, colour);
}

static void stop(cgh_solver *solver, const cgh_runtime *runtime) {
    cgh_mirror_release(&((search *)solver->state)->weights, runtime);
}

static void free_search(cgh_solver *solver) {
    search *own = solver->state;
    cgh_mirror_free(&own->weights);
    json_decref(own->history);
}

const cgh_method_kind cgh_search_method = {.size = sizeof(search),
                                           .describe = describe,
                                           .declare = declare,
                                           .start = start,
                                           .add_computation = add_computation,
                                           .add_delivery = add_delivery,
                                           .stop = stop,
                                           .free = free_search};
