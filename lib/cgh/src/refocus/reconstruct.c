/* Refocusing: the hologram is a plane of light, which the adjoint carries to each distance. */
#include <math.h>
#include <stdlib.h>

#include "refocusing.h"
#include "scene/recipe.h"

enum { OPEN_FILE_BYTES = 16 << 10 };

/* ---- The program ---- */

/* Laps go through the subframes of each colour in turn. */
static cgh_status begin_page(void *context, int64_t lap, const cgh_runtime *runtime) {
    cgh_refocusing *state = context;
    cgh_decoding_free(&state->decodings[state->colour]);
    state->colour = (int)lap / state->hologram.scene->subframes;
    state->subframe = (int)lap % state->hologram.scene->subframes;
    CGH_TRY(cgh_decoding_load(&state->decodings[state->colour], state->subframe,
                              cgh_job_spill_folder(&state->job), state->job.plan.threads,
                              runtime->caller));
    return cgh_views_begin(state, 0);
}

static cgh_sink sink_of(cgh_refocusing *state) {
    const int64_t *region = state->region, width = cgh_computed_width(state);
    const cgh_sample sample = cgh_computed_sample(state);
    return (cgh_sink){.rows = {region[1], region[3]},
                      .op = &cgh_encode_op,
                      .coding = {.quantity = state->view.field ? CGH_AS_FIELD : CGH_AS_INTENSITY,
                                 .sample = sample,
                                 .first_column = (int32_t)region[0],
                                 .width = (int32_t)region[2]},
                      .shrunk_width = width < region[2] ? width : 0,
                      .row_bytes = cgh_computed_row_bytes(state),
                      .write = cgh_views_take_rows,
                      .context = state,
                      .gpu_rows = cgh_gpu_writes(&state->result) ? &state->gpu_rows : NULL};
}

typedef struct far_page {
    cgh_refocusing *state;
    int colour;
} far_page;

/* Each distance has a phase of its own, and so a spectrum of its own. */
static void write_far_view(cgh_program *program, const void *context, int64_t view) {
    const far_page *page = context;
    cgh_refocusing *state = page->state;
    const double *dz = &state->distances[view];
    cgh_add_propagation(program, &(cgh_propagation){&state->extent,
                                                    cgh_far_view_geometry(state, page->colour, *dz),
                                                    &state->far_planes[*dz != 0], 1, 0,
                                                    sink_of(state), dz, cgh_views_end});
}

static void write_page(cgh_program *program, const void *context, int64_t lap) {
    cgh_refocusing *state = *(cgh_refocusing *const *)context;
    const int colour = (int)lap / state->hologram.scene->subframes;
    cgh_add_call(program, CGH_STEP_READ, begin_page, state, lap);
    if (state->eyes.count) {
        cgh_sight sight = cgh_sight_of(state, colour);
        sight.sink = sink_of(state);
        cgh_add_sight(program, &sight);
    } else if (state->hologram.scene->far.present)
        cgh_add_laps(program, (int64_t)state->count, write_far_view, &(far_page){state, colour},
                     sizeof(far_page));
    else
        cgh_add_propagation(program,
                            &(cgh_propagation){&state->extent, state->geometries[colour],
                                               &state->planes[colour], 1, state->nearest,
                                               sink_of(state), state->distances, cgh_views_end});
}

static void write_program(const void *context, cgh_program *program) {
    const cgh_refocusing *state = context;
    cgh_add_laps(program, cgh_page_count(state->hologram.scene), write_page, &context,
                 sizeof context);
}

static bool declare(const void *context, cgh_setting *setting) {
    const cgh_refocusing *state = context;
    if (!state->eyes.count)
        return cgh_declare_schedule(&state->extent, setting);
    const cgh_sight sight = cgh_sight_of(state, 0);
    return cgh_declare_sight(&sight, setting);
}

/* ---- Planning ---- */

static void set_decoding(cgh_refocusing *state, int colour, cgh_decoding decoding) {
    decoding.beam = state->hologram.scene->beam.present ? &state->beam : NULL;
    state->decodings[colour] = decoding;
    state->planes[colour] = cgh_decoded_plane(&state->decodings[colour]);
}

static void describe_eyes(cgh_refocusing *state) {
    for (int colour = 0; colour < state->hologram.scene->colours; colour++)
        set_decoding(state, colour, cgh_eye_decoding(state, colour));
    const cgh_sight sight = cgh_sight_of(state, 0);
    cgh_describe_sight(&sight, &state->job.problem);
}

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
    const bool is_far = scene->far.present;
    state->nearest = is_far ? 0 : state->nearest;
    for (int i = 0; i < CGH_COUNT(state->far_planes); i++)
        state->far_planes[i] = cgh_far_view_plane(state, i);
    *extent = (cgh_extent){.propagator = is_far ? &cgh_far_view : &cgh_angular_spectrum,
                           .tallest_plane = scene->size[CGH_Y] << state->is_fine,
                           .output_rows = state->region[3],
                           .plane_count = 1,
                           .is_stepwise = caller->options.schedule == CGH_STEPWISE,
                           .view_count = is_far ? 1 : (int)state->count};
    for (int colour = 0; colour < scene->colours; colour++) {
        const cgh_geometry coarse = is_far ? cgh_far_view_geometry(state, colour, 0)
                                           : cgh_decoding_geometry(&state->hologram, &state->view,
                                                                   colour, path),
                           geometry = state->geometries[colour] =
                               state->is_fine ? cgh_refined(&coarse) : coarse;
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
        set_decoding(state, colour,
                     cgh_decoding_of(&state->hologram, colour, state->view.as_lit || is_far,
                                     state->is_fine));
    }
    cgh_describe_schedule(extent, &state->job.problem);
    return CGH_OK;
}

static void count_needs(const cgh_refocusing *state, cgh_needs *needs) {
    const cgh_scene *scene = state->hologram.scene;
    const cgh_raster *raster = &state->hologram.raster;
    const int threads = state->job.caller.options.threads;
    for (int spills = CGH_IN_MEMORY; spills <= CGH_SPILLED; spills++)
        needs->bulk[spills] = (cgh_bulk){.held = cgh_raster_memory(raster, spills),
                                         .per_thread = (double)cgh_raster_row_bytes(raster)};
    needs->spilled_bytes = cgh_raster_scratch(raster) + cgh_sums_bytes(state);
    if (cgh_has_sums(state)) {
        needs->bulk[CGH_IN_MEMORY].held += cgh_store_memory(cgh_sums_bytes(state));
        needs->bulk[CGH_SPILLED].per_thread += (double)cgh_computed_row_bytes(state);
    }
    needs->uploaded_bytes = CGH_GPU_PAGE_BYTES;
    needs->held_bytes += (double)raster->height * sizeof(double) +
                         (scene->slm.present ? cgh_modulator_bytes(scene) : 0);
    if (scene->beam.present)
        cgh_beam_count(scene, needs);
    if (cgh_takes_pictures(state))
        needs->held_bytes +=
            (double)state->count * OPEN_FILE_BYTES +
            cgh_pictures_bytes(state->picture_size,
                               (state->view.compare ? 2 * state->count + 3 : state->count) *
                                   (size_t)scene->colours,
                               threads ? threads : omp_get_max_threads());
}

static cgh_status plan(cgh_refocusing *state) {
    const cgh_scene *scene = state->hologram.scene;
    cgh_problem *problem = &state->job.problem;
    problem->precision = scene->precision;
    if (state->eyes.count)
        describe_eyes(state);
    else
        CGH_TRY(describe_light(state));
    problem->size[CGH_X] = scene->size[CGH_X];
    problem->size[CGH_Y] = scene->size[CGH_Y];
    problem->declare = declare;
    problem->write = write_program;
    problem->context = state;
    count_needs(state, &problem->needs);
    return cgh_job_plan(&state->job, state->path, &state->layout);
}

/* ---- Running ---- */

static cgh_status refocus(cgh_refocusing *state) {
    cgh_job *job = &state->job;
    const cgh_scene *scene = state->hologram.scene;
    if (scene->beam.present)
        CGH_TRY(cgh_beam_from_json(&state->beam, scene,
                                   json_object_get(state->hologram.recipe, "beam_table"),
                                   job->caller.error));
    CGH_TRY(cgh_job_start(job));
    cgh_status status =
        scene->beam.present ? cgh_mirror_upload(&state->beam.table, &job->loan.runtime) : CGH_OK;
    if (status == CGH_OK)
        status = cgh_job_execute(job);
    cgh_mirror_release(&state->beam.table, &job->loan.runtime);
    cgh_job_stop(job, status);
    /* A pass that a file stopped does not know why. */
    if (state->outputs[0])
        CGH_TRY(cgh_output_check(state->outputs[0], job->caller.error));
    CGH_TRY(cgh_store_check(&state->hologram.raster.pixels, job->caller.error));
    CGH_TRY(cgh_store_check(&state->sums, job->caller.error));
    CGH_TRY(status);
    for (size_t i = 0; state->comparison && i < state->count; i++)
        cgh_say(&job->caller, CGH_ANSWER, "%g mm: %s, SSIM %.4f", state->distances[i] * 1e3,
                cgh_comparison_text(state->comparison, i).text,
                cgh_comparison_ssim(state->comparison, state->pictures, i));
    return CGH_OK;
}

static cgh_status add_hologram_files(cgh_refocusing *state) {
    cgh_job *job = &state->job;
    char *recipe = cgh_sidecar_path(state->hologram.path);
    const cgh_status status =
        recipe ? cgh_job_add_input(job, recipe) : cgh_out_of_memory(job->caller.error);
    free(recipe);
    CGH_TRY(status);
    for (int subframe = 0; subframe < state->hologram.scene->subframes; subframe++)
        CGH_TRY(cgh_job_add_input(job, cgh_subframe_path(&state->hologram, subframe).text));
    return CGH_OK;
}

static cgh_status protect_inputs(cgh_refocusing *state) {
    cgh_job *job = &state->job;
    if (!state->hologram.levels.data)
        CGH_TRY(add_hologram_files(state));
    if (state->view.compare)
        CGH_TRY(cgh_job_add_input(job, state->view.compare));
    return cgh_job_protect(job, state->path);
}

static cgh_status open_light(cgh_refocusing *state, const cgh_refocus_request *request) {
    if (!request->field)
        return cgh_open_hologram(request->hologram, &state->job.caller, &state->hologram);
    CGH_TRY(cgh_open_field(request->field, &state->job.caller, &state->hologram));
    state->hologram.scene->padding = request->rule.padding;
    state->hologram.scene->band_limit = request->rule.band_limit;
    return CGH_OK;
}

static cgh_status run(cgh_refocusing *state, const cgh_refocus_request *request) {
    cgh_job *job = &state->job;
    CGH_TRY(cgh_check_alone(&job->caller, false));
    CGH_TRY(cgh_read_sized(&state->view, sizeof state->view, request->view, job->caller.error));
    if (state->view.distance_count && !state->view.distances)
        return cgh_refuse_null(job->caller.error, "`distances`");
    CGH_TRY(open_light(state, request));
    CGH_TRY(cgh_check_eye_options(state));
    CGH_TRY(cgh_apply_view(&state->hologram, &state->view, &job->caller));
    CGH_TRY(protect_inputs(state));
    CGH_TRY(cgh_settle_request(state));
    CGH_TRY(cgh_views_provide(state));
    CGH_TRY(plan(state));
    if (job->caller.options.dry_run)
        return cgh_job_publish(job, NULL, 0, NULL);
    CGH_TRY(cgh_job_claim(job, state->path, &state->layout));
    CGH_TRY(cgh_views_open(state));
    CGH_TRY(refocus(state));
    return cgh_views_publish(state);
}

cgh_status cgh_refocus(const cgh_refocus_request *request, const cgh_options *options,
                       cgh_error *error) {
    cgh_refocusing state = {
        .path = request->path, .result.array = request->views, .is_bare_field = request->field};
    cgh_status status = cgh_job_begin(&state.job, options, error);
    if (status == CGH_OK)
        status = run(&state, request);
    for (size_t i = 0; i < state.count; i++)
        cgh_output_close(state.outputs[i]);
    free(state.outputs);
    free(state.distances);
    cgh_pictures_destroy(state.pictures);
    cgh_comparison_destroy(state.comparison);
    cgh_store_free(&state.sums);
    for (int colour = 0; colour < CGH_RGB; colour++)
        cgh_decoding_free(&state.decodings[colour]);
    cgh_beam_free(&state.beam);
    cgh_opened_free(&state.hologram);
    cgh_job_end(&state.job);
    return cgh_result_end(&state.result, status, error);
}

cgh_status cgh_hologram_refocus(const cgh_hologram *hologram, const cgh_view *view,
                                const char *output_path, cgh_array *views,
                                const cgh_options *options, cgh_error *error) {
    if (output_path && views)
        return cgh_fail(error, CGH_INVALID, "expected an output file or `views`, and not both");
    return cgh_refocus(
        &(cgh_refocus_request){hologram, .view = view, .path = output_path, .views = views},
        options, error);
}

cgh_status cgh_reconstruct(const char *hologram_path, const cgh_view *view, const char *output_path,
                           const cgh_options *options, cgh_error *error) {
    if (!hologram_path)
        return cgh_refuse_null(error, "`hologram_path`");
    return cgh_hologram_refocus(&(cgh_hologram){sizeof(cgh_hologram), .path = hologram_path}, view,
                                output_path, NULL, options, error);
}
