/* Refocusing: the hologram is a plane of light, which the adjoint carries to each distance. */
#include <math.h>
#include <stdlib.h>

#include "compare.h"
#include "refocusing.h"
#include "scene/recipe.h"

enum { OPEN_FILE_BYTES = 16 << 10 };

/* ---- The program ---- */

static cgh_status begin_colour(void *context, int64_t colour, const cgh_runtime *runtime) {
    cgh_refocusing *state = context;
    state->page = colour;
    if (colour > 0)
        cgh_decoding_free(&state->decodings[colour - 1]);
    return cgh_decoding_load(&state->decodings[colour], cgh_job_spill_folder(&state->job),
                             state->job.plan.threads, runtime->caller);
}

static cgh_status end_view(void *context, int64_t view, const cgh_runtime *runtime) {
    (void)view, (void)runtime;
    cgh_refocusing *state = context;
    if (state->pictures)
        cgh_pictures_keep(state->pictures, (size_t)state->page);
    state->page += state->hologram.scene->colours;
    return CGH_OK;
}

static void write_colour(cgh_program *program, const void *context, int64_t colour) {
    cgh_refocusing *state = *(cgh_refocusing *const *)context;
    const int64_t *region = state->view.region;
    const cgh_sample sample = cgh_computed_sample(state);
    const cgh_sink sink = {
        .rows = {region[1], region[3]},
        .op = &cgh_encode_op,
        .coding = {.quantity = state->view.field ? CGH_AS_FIELD : CGH_AS_INTENSITY,
                   .sample = sample,
                   .first_column = (int32_t)region[0],
                   .width = (int32_t)region[2]},
        .row_bytes = region[2] * cgh_sample_bytes(sample),
        .write = cgh_views_take_rows,
        .context = state};
    cgh_add_call(program, CGH_STEP_READ, begin_colour, state, colour);
    cgh_add_propagation(program, &(cgh_propagation){&state->extent, state->geometries[colour],
                                                    &state->planes[colour], 1, state->nearest, sink,
                                                    state->distances, end_view});
}

static void write_program(const void *context, cgh_program *program) {
    const cgh_refocusing *state = context;
    cgh_add_laps(program, state->hologram.scene->colours, write_colour, &context, sizeof context);
}

static bool declare(const void *context, cgh_setting *setting) {
    return cgh_declare_schedule(&((const cgh_refocusing *)context)->extent, setting);
}

/* ---- Planning ---- */

static cgh_status describe_light(cgh_refocusing *state) {
    const cgh_scene *scene = state->hologram.scene;
    const cgh_caller *caller = &state->job.caller;
    double path = cgh_longest_path(scene);
    state->nearest = HUGE_VAL;
    for (size_t i = 0; i < state->count; i++) {
        state->nearest = fmin(state->nearest, fabs(state->distances[i]));
        path = fmax(path, fabs(state->distances[i]));
    }
    cgh_extent *extent = &state->extent;
    *extent = (cgh_extent){.tallest_plane = scene->size[CGH_Y],
                           .output_rows = state->view.region[3],
                           .plane_count = 1,
                           .is_stepwise = caller->options.schedule == CGH_STEPWISE,
                           .view_count = (int)state->count};
    for (int colour = 0; colour < scene->colours; colour++) {
        const cgh_geometry geometry = state->geometries[colour] =
            cgh_decoding_geometry(&state->hologram, &state->view, colour, path);
        for (int axis = 0; axis < 2; axis++) {
            extent->grid[axis] = geometry.grid[axis];
            if (geometry.passband[axis].low > geometry.passband[axis].high)
                return cgh_fail(caller->error, CGH_INVALID,
                                "%s: none of its band lies within that %s and %s",
                                state->hologram.path, CGH_NAME(caller, "viewpoint"),
                                CGH_NAME(caller, "aperture"));
        }
        extent->lit_columns =
            cgh_max(extent->lit_columns, cgh_lit_columns(&geometry, state->nearest));
        state->decodings[colour] = cgh_decoding_of(&state->hologram, colour, state->view.as_lit);
        state->planes[colour] = cgh_decoded_plane(&state->decodings[colour]);
    }
    return CGH_OK;
}

static void count_needs(const cgh_refocusing *state, cgh_needs *needs) {
    const cgh_scene *scene = state->hologram.scene;
    const cgh_raster *raster = &state->hologram.raster;
    const int threads = state->job.caller.options.threads;
    for (int spills = CGH_IN_MEMORY; spills <= CGH_SPILLED; spills++)
        needs->bulk[spills] = (cgh_bulk){.held = cgh_raster_memory(raster, spills),
                                         .per_thread = (double)cgh_raster_row_bytes(raster)};
    needs->spilled_bytes = cgh_raster_scratch(raster);
    needs->uploaded_bytes = CGH_GPU_PAGE_BYTES;
    needs->held_bytes += (double)raster->height * sizeof(double) +
                         (scene->slm.present ? cgh_modulator_bytes(scene) : 0);
    if (cgh_takes_pictures(state))
        needs->held_bytes += (double)state->count * OPEN_FILE_BYTES +
                             cgh_pictures_bytes(state->view.region + 2, state->picture_size,
                                                (state->count + (state->view.compare ? 3 : 0)) *
                                                    (size_t)scene->colours,
                                                threads ? threads : omp_get_max_threads());
}

static cgh_status plan(cgh_refocusing *state) {
    const cgh_scene *scene = state->hologram.scene;
    cgh_problem *problem = &state->job.problem;
    CGH_TRY(describe_light(state));
    problem->precision = scene->precision;
    problem->size[CGH_X] = scene->size[CGH_X];
    problem->size[CGH_Y] = scene->size[CGH_Y];
    problem->declare = declare;
    problem->write = write_program;
    problem->context = state;
    cgh_describe_schedule(&state->extent, problem);
    count_needs(state, &problem->needs);
    return cgh_job_plan(&state->job, state->path, &state->layout);
}

/* ---- Running ---- */

static cgh_status compare(cgh_refocusing *state) {
    const cgh_scene *scene = state->hologram.scene;
    for (size_t i = 0; i < state->count; i++) {
        cgh_likeness likeness;
        CGH_TRY(cgh_compare(scene, &state->view, state->distances[i], state->pictures,
                            i * (size_t)scene->colours, &likeness, state->job.caller.error));
        cgh_say(&state->job.caller, CGH_ANSWER, "%g mm: PSNR %.2f dB, SSIM %.4f",
                state->distances[i] * 1e3, likeness.psnr, likeness.ssim);
    }
    return CGH_OK;
}

static cgh_status refocus(cgh_refocusing *state) {
    cgh_job *job = &state->job;
    CGH_TRY(cgh_job_start(job));
    const cgh_status status = cgh_job_execute(job);
    cgh_job_stop(job, status);
    /* A pass that a file stopped does not know why. */
    if (state->outputs[0])
        CGH_TRY(cgh_output_check(state->outputs[0], job->caller.error));
    CGH_TRY(cgh_store_check(&state->hologram.raster.pixels, job->caller.error));
    CGH_TRY(status);
    return state->view.compare ? compare(state) : CGH_OK;
}

static cgh_status protect_inputs(cgh_refocusing *state) {
    cgh_job *job = &state->job;
    char *recipe = cgh_sidecar_path(state->hologram.path);
    const cgh_status status =
        recipe ? cgh_job_add_input(job, recipe) : cgh_out_of_memory(job->caller.error);
    free(recipe);
    CGH_TRY(status);
    CGH_TRY(cgh_job_add_input(job, state->hologram.path));
    if (state->view.compare)
        CGH_TRY(cgh_job_add_input(job, state->view.compare));
    return cgh_job_protect(job, state->path);
}

static cgh_status run(cgh_refocusing *state, const char *hologram_path, const cgh_view *view) {
    cgh_job *job = &state->job;
    CGH_TRY(cgh_check_alone(&job->caller, false));
    CGH_TRY(cgh_read_sized(&state->view, sizeof state->view, view, job->caller.error));
    if (state->view.distance_count && !state->view.distances)
        return cgh_refuse_null(job->caller.error, "`distances`");
    CGH_TRY(cgh_hologram_open(hologram_path, &state->view, &job->caller, &state->hologram));
    CGH_TRY(protect_inputs(state));
    CGH_TRY(cgh_settle_request(state));
    CGH_TRY(plan(state));
    if (job->caller.options.dry_run)
        return cgh_job_publish(job, NULL, 0, NULL);
    CGH_TRY(cgh_job_claim(job, state->path, &state->layout));
    CGH_TRY(cgh_views_open(state));
    CGH_TRY(refocus(state));
    return cgh_views_publish(state);
}

cgh_status cgh_reconstruct(const char *hologram_path, const cgh_view *view, const char *output_path,
                           const cgh_options *options, cgh_error *error) {
    cgh_refocusing state = {.path = output_path};
    cgh_status status = cgh_job_begin(&state.job, options, error);
    if (status == CGH_OK)
        status = run(&state, hologram_path, view);
    for (size_t i = 0; i < state.count; i++)
        cgh_output_close(state.outputs[i]);
    free(state.outputs);
    free(state.distances);
    cgh_pictures_destroy(state.pictures);
    for (int colour = 0; colour < CGH_RGB; colour++)
        cgh_decoding_free(&state.decodings[colour]);
    cgh_hologram_free(&state.hologram);
    cgh_job_end(&state.job);
    return status;
}
