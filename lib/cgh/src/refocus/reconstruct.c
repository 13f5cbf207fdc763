#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compare.h"
#include "decoding.h"
#include "os/text.h"
#include "scene/recipe.h"

enum { DEFAULT_MAX_SIZE = 2048, MOST_DISTANCES = 9999, OPEN_FILE_BYTES = 16 << 10 };

static const double VIEWPOINT_APERTURE = 0.25;

typedef struct refocusing {
    cgh_job job;
    cgh_view view;
    cgh_hologram hologram;
    cgh_decoding decoding;
    double longest_path;
    int64_t picture_size[2];
    const char *path;
    double *distances;
    size_t count;
    cgh_layout layout;
    cgh_pictures *pictures; /* for a PNG or BMP, and to compare */
    cgh_output **outputs;   /* a PNG for each distance, or one file of pages */
    int64_t page;
} refocusing;

static cgh_status choose_distances(refocusing *state) {
    const json_t *recorded = json_object_get(state->hologram.recipe, "distances");
    const cgh_view *view = &state->view;
    const size_t most = view->distance_count ? view->distance_count : json_array_size(recorded);
    if (most < 1 || most > MOST_DISTANCES)
        return cgh_fail(state->job.error, CGH_INVALID, "found %zu distances; expected 1 to %d",
                        most, MOST_DISTANCES);
    state->distances = calloc(most, sizeof *state->distances);
    state->outputs = calloc(most, sizeof(cgh_output *));
    if (!state->distances || !state->outputs)
        return cgh_out_of_memory(state->job.error);
    for (size_t i = 0; i < most; i++) {
        const double distance = view->distance_count
                                    ? view->distances[i]
                                    : json_number_value(json_array_get(recorded, i));
        bool repeated = false; /* layers may share a plane */
        for (size_t j = 0; j < state->count && !view->distance_count; j++)
            repeated |= state->distances[j] == distance;
        if (!repeated)
            state->distances[state->count++] = distance;
    }
    return CGH_OK;
}

static cgh_status choose_region(refocusing *state) {
    int64_t *region = state->view.region;
    const int64_t *size = state->hologram.scene->size;
    if (!region[0] && !region[1] && !region[2] && !region[3])
        memcpy(region + 2, size, 2 * sizeof *size);
    for (int axis = 0; axis < 2; axis++)
        if (region[axis] < 0 || region[2 + axis] < 1 ||
            region[2 + axis] > size[axis] - region[axis])
            return cgh_fail(state->job.error, CGH_INVALID,
                            "region: found %" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64
                            "; expected X,Y,W,H within the hologram's %" PRId64 " x %" PRId64,
                            region[0], region[1], region[2], region[3], size[CGH_X], size[CGH_Y]);
    return CGH_OK;
}

static cgh_sample computed_sample(const refocusing *state) {
    return (state->view.field ? cgh_complex_sample : cgh_real_sample)(state->hologram.scene);
}

static cgh_status check_view(refocusing *state, bool takes_pictures) {
    cgh_view *view = &state->view;
    cgh_error *error = state->job.error;
    if (!state->path && !view->compare && !state->job.options.dry_run)
        return cgh_fail(error, CGH_INVALID, "expected the name of an output file");
    if (view->field && takes_pictures)
        return cgh_fail(
            error, CGH_INVALID,
            "--field is neither a picture nor compared; expected only .npy or .tif with it");
    if (view->max_size && !takes_pictures)
        return cgh_fail(error, CGH_INVALID,
                        "--max-size is for .png pictures; .npy and .tif keep the full resolution");
    if (view->max_size < 0 || !(view->aperture >= 0 && view->aperture <= 1) ||
        state->job.options.tile)
        return cgh_fail(error, CGH_INVALID,
                        "expected a positive --max-size, an --aperture of at most 1 and no tiles");
    view->max_size = view->max_size ? view->max_size : DEFAULT_MAX_SIZE;
    view->aperture = view->viewpoint && view->aperture == 0 ? VIEWPOINT_APERTURE : view->aperture;
    cgh_raster header = {0};
    const cgh_status status =
        view->compare
            ? cgh_raster_survey(&(cgh_file){.path = (char *)view->compare}, &header, error)
            : CGH_OK;
    /* Its samples, and its amplitudes in double, at no more than the hologram's resolution. */
    const cgh_scene *scene = state->hologram.scene;
    const double kept = (double)cgh_min(header.width, scene->size[CGH_X] + 2) *
                        (double)(cgh_min(header.height, scene->size[CGH_Y] + 2) + 2);
    state->job.problem.held_bytes += cgh_raster_memory(&header, false) +
                                     cgh_store_memory(kept * (scene->colours + 1) * sizeof(double));
    cgh_raster_free(&header);
    return status;
}

static cgh_status choose_layout(refocusing *state) {
    const int64_t *region = state->view.region;
    const cgh_scene *scene = state->hologram.scene;
    cgh_layout *layout = &state->layout;
    *layout = (cgh_layout){.width = region[2],
                           .height = region[3],
                           .pages = (int64_t)state->count,
                           .colours = scene->colours,
                           .sample = computed_sample(state)};
    CGH_TRY(cgh_writer_of(state->path, &layout->writer, state->job.error));
    layout->is_picture = layout->writer->interleaves;
    CGH_TRY(check_view(state, layout->is_picture || state->view.compare));
    cgh_picture_size(region + 2, state->view.max_size, state->picture_size);
    if (layout->is_picture) {
        layout->width = state->picture_size[CGH_X];
        layout->height = state->picture_size[CGH_Y];
        layout->pages = 1;
        layout->sample = CGH_UINT8;
    }
    layout->pitch[CGH_X] = scene->pitch[CGH_X] * (double)region[2] / (double)layout->width;
    layout->pitch[CGH_Y] = scene->pitch[CGH_Y] * (double)region[3] / (double)layout->height;
    return CGH_OK;
}

static cgh_status plan(refocusing *state) {
    const cgh_scene *scene = state->hologram.scene;
    const cgh_raster *raster = &state->hologram.raster;
    cgh_job *job = &state->job;
    double nearest = HUGE_VAL, path = cgh_longest_path(scene);
    for (size_t i = 0; i < state->count; i++) {
        nearest = fmin(nearest, fabs(state->distances[i]));
        path = fmax(path, fabs(state->distances[i]));
    }
    state->longest_path = path;
    cgh_problem *problem = &job->problem;
    for (int colour = 0; colour < scene->colours; colour++) {
        job->geometry = cgh_decoding_geometry(&state->hologram, &state->view, colour, path);
        const cgh_bins *band = job->geometry.band;
        if (band[CGH_X].low > band[CGH_X].high || band[CGH_Y].low > band[CGH_Y].high)
            return cgh_fail(job->error, CGH_INVALID,
                            "%s: none of its band lies within that --view and --aperture",
                            state->hologram.path);
        problem->lit_columns =
            cgh_max(problem->lit_columns, cgh_lit_columns(&job->geometry, nearest));
    }
    problem->colours = scene->colours * (int)state->count; /* each is a run of its own */
    problem->precision = scene->precision;
    problem->output_rows = state->view.region[3];
    problem->source_count = 1;
    problem->tallest_source = raster->height;
    problem->source_rows = (double)raster->height;
    problem->source_pixels = (double)raster->width * (double)raster->height;
    for (int spills = CGH_IN_MEMORY; spills <= CGH_SPILLED; spills++)
        problem->bulk[spills] = (cgh_bulk){.held = cgh_raster_memory(raster, spills),
                                           .per_thread = (double)cgh_raster_row_bytes(raster)};
    problem->spilled_bytes = cgh_raster_scratch(raster);
    problem->held_bytes += (double)raster->height * sizeof(double) +
                           (scene->slm.present ? cgh_modulator_bytes(scene) : 0);
    if (state->layout.is_picture || state->view.compare)
        problem->held_bytes += (double)state->count * OPEN_FILE_BYTES +
                               cgh_pictures_bytes(state->view.region + 2, state->picture_size,
                                                  (state->count + (state->view.compare ? 3 : 0)) *
                                                      (size_t)scene->colours,
                                                  cgh_job_most_threads(job));
    return cgh_job_plan(job, state->path, &state->layout);
}

/* "view.png" is numbered as "view-0001.png". The caller frees the name. */
static char *picture_path(const refocusing *state, size_t index) {
    if (state->count == 1)
        return os_strdup(state->path);
    const char *extension = strrchr(state->path, '.');
    return os_asprintf("%.*s-%04zu%s", (int)(extension - state->path), state->path, index + 1,
                       extension);
}

static cgh_status open_picture(refocusing *state, size_t index) {
    char *path = picture_path(state, index);
    if (!path)
        return cgh_out_of_memory(state->job.error);
    cgh_status status = cgh_job_protect(&state->job, path);
    if (status == CGH_OK)
        status =
            cgh_job_open_output(&state->job, path, NULL, &state->layout, &state->outputs[index]);
    free(path);
    return status;
}

static int take_rows(void *context, int64_t first_row, int64_t count, void *rows, int64_t pitch) {
    refocusing *state = context;
    const cgh_span span = {first_row - state->view.region[1], count};
    if (state->pictures && !cgh_pictures_add(state->pictures, span, rows, pitch))
        return 1;
    return state->path && !state->layout.is_picture &&
           !cgh_output_write(state->outputs[0], state->page, span, rows, pitch);
}

static cgh_status refocus_colour(refocusing *state, int colour) {
    const size_t colours = (size_t)state->hologram.scene->colours;
    cgh_job *job = &state->job;
    const int64_t *region = state->view.region;
    const cgh_sink sink = {
        .rows = {region[1], region[3]},
        .coding = {.quantity = state->view.field ? CGH_AS_FIELD : CGH_AS_INTENSITY,
                   .sample = computed_sample(state),
                   .first_column = (int32_t)region[0],
                   .width = (int32_t)region[2]},
        .write = take_rows,
        .context = state};
    for (size_t i = 0; i < state->count; i++) {
        const cgh_source source = cgh_decoded_source(&state->decoding, state->distances[i]);
        if (i == 0 && colour == 0)
            CGH_TRY(cgh_rehearse(job, &source, &sink, false, state->count * colours));
        state->page = (int64_t)(i * colours) + colour;
        const cgh_status status = cgh_propagate(job, &source, &sink);
        if (state->outputs[0])
            CGH_TRY(cgh_output_check(state->outputs[0], job->error));
        CGH_TRY(cgh_store_check(&state->hologram.raster.pixels, job->error));
        CGH_TRY(status);
        if (state->pictures)
            cgh_pictures_keep(state->pictures, (size_t)state->page);
        cgh_job_charge(job, CGH_STAGE_SAVE);
    }
    return CGH_OK;
}

static cgh_status compare(refocusing *state) {
    const cgh_scene *scene = state->hologram.scene;
    for (size_t i = 0; i < state->count; i++) {
        cgh_likeness likeness;
        CGH_TRY(cgh_compare(scene, &state->view, state->distances[i], state->pictures,
                            i * (size_t)scene->colours, &likeness, state->job.error));
        cgh_job_say(&state->job, CGH_ANSWER, "%g mm: PSNR %.2f dB, SSIM %.4f",
                    state->distances[i] * 1e3, likeness.psnr, likeness.ssim);
    }
    return CGH_OK;
}

static cgh_status refocus(refocusing *state) {
    cgh_job *job = &state->job;
    const int colours = state->hologram.scene->colours;
    if (state->layout.is_picture || state->view.compare) {
        state->pictures =
            cgh_pictures_create(state->view.region + 2, state->picture_size,
                                state->count * (size_t)colours, job->problem.precision);
        if (!state->pictures)
            return cgh_out_of_memory(job->error);
    }
    CGH_TRY(cgh_job_start(job));
    for (int colour = 0; colour < colours; colour++) {
        cgh_decoding_free(&state->decoding);
        CGH_TRY(
            cgh_decoding_load(&state->decoding, &state->hologram, colour, state->view.as_lit, job));
        cgh_job_charge(job, CGH_STAGE_READ);
        job->geometry =
            cgh_decoding_geometry(&state->hologram, &state->view, colour, state->longest_path);
        CGH_TRY(refocus_colour(state, colour));
    }
    cgh_job_stop(job, CGH_OK);
    return state->view.compare ? compare(state) : CGH_OK;
}

/* Says which page is which. It also replaces any recipe left beside an earlier file of that name.
 */
static cgh_status open_pages(refocusing *state) {
    const int64_t *region = state->view.region;
    const cgh_scene *scene = state->hologram.scene;
    json_t *distances = json_array();
    int failures = 0;
    for (size_t i = 0; i < state->count; i++)
        failures |= json_array_append_new(distances, json_real(state->distances[i]));
    json_t *facts = json_pack(
        "{ss si ss so s[IIII] s[ff] so}", "format", "cgh-view", "version", CGH_FORMAT_VERSION,
        "quantity", state->view.field ? "field" : "intensity", "distances", distances, "region",
        (json_int_t)region[0], (json_int_t)region[1], (json_int_t)region[2], (json_int_t)region[3],
        "pitch", scene->pitch[CGH_X], scene->pitch[CGH_Y], "wavelength",
        cgh_by_colour_json(scene->wavelength, scene->colours));
    char *text = failures ? NULL : cgh_json_dump(facts, 0);
    json_decref(facts);
    cgh_layout layout = state->layout;
    layout.text = text;
    const cgh_status status =
        text ? cgh_job_open_output(&state->job, state->path, NULL, &layout, &state->outputs[0])
             : cgh_out_of_memory(state->job.error);
    free(text);
    return status;
}

static cgh_status make_pages(refocusing *state) {
    cgh_job *job = &state->job;
    CGH_TRY(open_pages(state));
    CGH_TRY(refocus(state));
    CGH_TRY(cgh_output_finish(state->outputs[0], job->error));
    CGH_TRY(cgh_job_publish(job, state->outputs, 1));
    cgh_job_say(job, CGH_NOTE, "wrote %s, %zu distance%s", state->path, state->count,
                state->count == 1 ? "" : "s");
    return CGH_OK;
}

static cgh_status make_pictures(refocusing *state) {
    cgh_job *job = &state->job;
    const int colours = state->layout.colours;
    CGH_TRY(refocus(state));
    for (size_t i = 0; i < state->count; i++) {
        CGH_TRY(open_picture(state, i));
        CGH_TRY(cgh_pictures_write(state->pictures, i * (size_t)colours, colours, state->outputs[i],
                                   job->error));
    }
    CGH_TRY(cgh_job_publish(job, state->outputs, state->count));
    for (size_t i = 0; i < state->count; i++) {
        char *path = picture_path(state, i);
        cgh_job_say(job, CGH_NOTE, "wrote %s, in focus at %g mm", path ? path : state->path,
                    state->distances[i] * 1e3);
        free(path);
    }
    return CGH_OK;
}

static cgh_status protect_inputs(refocusing *state) {
    cgh_job *job = &state->job;
    char *recipe = cgh_sidecar_path(state->hologram.path);
    const cgh_status status =
        recipe ? cgh_job_add_input(job, recipe) : cgh_out_of_memory(job->error);
    free(recipe);
    CGH_TRY(status);
    CGH_TRY(cgh_job_add_input(job, state->hologram.path));
    if (state->view.compare)
        CGH_TRY(cgh_job_add_input(job, state->view.compare));
    return cgh_job_protect(job, state->path);
}

static cgh_status run(refocusing *state, const char *hologram_path, const cgh_view *view) {
    cgh_job *job = &state->job;
    CGH_TRY(cgh_job_run_alone(job, false));
    CGH_TRY(cgh_read_sized(&state->view, sizeof state->view, view, job->error));
    CGH_TRY(cgh_hologram_open(hologram_path, &state->view, &state->hologram, job->error));
    CGH_TRY(protect_inputs(state));
    CGH_TRY(choose_distances(state));
    CGH_TRY(choose_region(state));
    CGH_TRY(choose_layout(state));
    CGH_TRY(plan(state));
    if (job->options.dry_run)
        return cgh_job_publish(job, NULL, 0);
    if (state->path)
        return state->layout.is_picture ? make_pictures(state) : make_pages(state);
    CGH_TRY(refocus(state));
    return cgh_job_publish(job, NULL, 0);
}

cgh_status cgh_reconstruct(const char *hologram_path, const cgh_view *view, const char *output_path,
                           const cgh_options *options, cgh_error *error) {
    refocusing state = {.path = output_path};
    cgh_status status = cgh_job_begin(&state.job, options, error);
    if (status == CGH_OK)
        status = run(&state, hologram_path, view);
    for (size_t i = 0; i < state.count; i++)
        cgh_output_close(state.outputs[i]);
    free(state.outputs);
    free(state.distances);
    cgh_pictures_destroy(state.pictures);
    cgh_decoding_free(&state.decoding);
    cgh_hologram_free(&state.hologram);
    cgh_job_end(&state.job);
    return status;
}
