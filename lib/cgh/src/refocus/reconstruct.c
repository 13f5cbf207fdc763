#include <inttypes.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "hologram.h"
#include "picture.h"

enum { DEFAULT_MAX_SIZE = 2048, MOST_DISTANCES = 9999, OPEN_FILE_BYTES = 16 << 10 };

typedef struct refocusing {
    cgh_job job;
    cgh_view view;
    cgh_hologram hologram;
    const char *path;
    double *distances;
    size_t count;
    cgh_layout layout;
    cgh_pictures *pictures; /* for a PNG */
    cgh_output **outputs;   /* a PNG for each distance, or one file of pages */
    int64_t page;
} refocusing;

static cgh_status choose_distances(refocusing *state) {
    const cgh_scene *scene = state->hologram.scene;
    const cgh_view *view = &state->view;
    const size_t most = view->distance_count ? view->distance_count : (size_t)scene->layer_count;
    if (most > MOST_DISTANCES)
        return cgh_fail(state->job.error, CGH_INVALID, "found %zu distances; expected at most %d",
                        most, MOST_DISTANCES);
    state->distances = calloc(most, sizeof *state->distances);
    state->outputs = calloc(most, sizeof(cgh_output *));
    if (!state->distances || !state->outputs)
        return cgh_out_of_memory(state->job.error);
    for (size_t i = 0; i < most; i++) {
        const double distance =
            view->distance_count ? view->distances[i] : scene->layers[i].distance;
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
    const bool doubles = state->hologram.scene->precision == HIFFT_DOUBLE;
    if (state->view.field)
        return doubles ? CGH_COMPLEX128 : CGH_COMPLEX64;
    return doubles ? CGH_FLOAT64 : CGH_FLOAT32;
}

static cgh_status choose_layout(refocusing *state) {
    const cgh_view *view = &state->view;
    const double *pitch = state->hologram.scene->pitch;
    cgh_layout *layout = &state->layout;
    cgh_error *error = state->job.error;
    *layout = (cgh_layout){.width = view->region[2],
                           .height = view->region[3],
                           .pages = (int64_t)state->count,
                           .sample = computed_sample(state),
                           .pitch = {pitch[CGH_X], pitch[CGH_Y]}};
    if (!state->path)
        return state->job.options.dry_run
                   ? CGH_OK
                   : cgh_fail(error, CGH_INVALID, "expected the name of an output file");
    CGH_TRY(cgh_format_of(state->path, &layout->format, error));
    if (layout->format != CGH_PNG)
        return view->max_size ? cgh_fail(error, CGH_INVALID,
                                         "%s: --max-size is for .png pictures; .npy and .tif keep "
                                         "the full resolution",
                                         state->path)
                              : CGH_OK;
    if (view->field || view->max_size < 0)
        return cgh_fail(error, CGH_INVALID, "%s: %s", state->path,
                        view->field ? "a PNG cannot hold --field; expected .npy or .tif"
                                    : "expected a positive --max-size");
    int64_t size[2];
    cgh_picture_size(view->region + 2, view->max_size ? view->max_size : DEFAULT_MAX_SIZE, size);
    *layout = (cgh_layout){.format = CGH_PNG,
                           .width = size[CGH_X],
                           .height = size[CGH_Y],
                           .pages = 1,
                           .sample = CGH_UINT8,
                           .is_picture = true};
    for (int axis = 0; axis < 2; axis++)
        layout->pitch[axis] = pitch[axis] * (double)view->region[2 + axis] / (double)size[axis];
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
    job->geometry = cgh_geometry_of(scene, path, false);
    cgh_problem *problem = &job->problem;
    problem->precision = scene->precision;
    problem->lit_columns = cgh_lit_columns(&job->geometry, nearest);
    problem->output_rows = state->view.region[3];
    problem->source_count = 1;
    problem->tallest_source = raster->height;
    problem->source_rows = (double)raster->height;
    problem->source_pixels = (double)raster->width * (double)raster->height;
    problem->held_bytes = cgh_raster_bytes(raster);
    problem->loading_bytes = raster->scratch_bytes;
    if (state->layout.is_picture)
        problem->held_bytes +=
            (double)state->count * OPEN_FILE_BYTES +
            cgh_pictures_bytes(state->view.region + 2,
                               (int64_t[]){state->layout.width, state->layout.height}, state->count,
                               job->options.threads ? job->options.threads : omp_get_max_threads());
    return cgh_job_plan(job, state->path, &state->layout);
}

/* "view.png" is numbered as "view-0001.png". The caller frees the name. */
static char *picture_path(const refocusing *state, size_t index) {
    if (state->count == 1)
        return strdup(state->path);
    const char *extension = strrchr(state->path, '.');
    char *path;
    const int length = asprintf(&path, "%.*s-%04zu%s", (int)(extension - state->path), state->path,
                                index + 1, extension);
    return length < 0 ? NULL : path;
}

static cgh_status open_picture(refocusing *state, size_t index) {
    char *path = picture_path(state, index);
    if (!path)
        return cgh_out_of_memory(state->job.error);
    cgh_status status = cgh_job_protect(&state->job, path, state->hologram.path);
    if (status == CGH_OK)
        status = cgh_job_open_output(&state->job, path, &state->layout, &state->outputs[index]);
    free(path);
    return status;
}

static int take_rows(void *context, int64_t first_row, int64_t count, void *rows, int64_t pitch) {
    refocusing *state = context;
    const cgh_span span = {first_row - state->view.region[1], count};
    return state->pictures ? !cgh_pictures_add(state->pictures, span, rows, pitch)
                           : !cgh_output_write(state->outputs[0], state->page, span, rows, pitch);
}

static cgh_status refocus(refocusing *state) {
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
        const cgh_source source = cgh_hologram_source(&state->hologram, state->distances[i]);
        if (i == 0)
            CGH_TRY(cgh_rehearse(job, &source, &sink, state->count));
        state->page = (int64_t)i;
        const cgh_status status = cgh_propagate(job, &source, &sink);
        CGH_TRY(cgh_output_check(state->outputs[0], job->error));
        CGH_TRY(status);
        if (state->pictures)
            cgh_pictures_advance(state->pictures);
        cgh_job_charge(job, CGH_STAGE_SAVE);
    }
    return CGH_OK;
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
        "{ss si ss so s[IIII] s[ff] sf}", "format", "cgh-view", "version", CGH_FORMAT_VERSION,
        "quantity", state->view.field ? "field" : "intensity", "distances", distances, "region",
        (json_int_t)region[0], (json_int_t)region[1], (json_int_t)region[2], (json_int_t)region[3],
        "pitch", scene->pitch[CGH_X], scene->pitch[CGH_Y], "wavelength", scene->wavelength);
    char *text = failures ? NULL : json_dumps(facts, 0);
    json_decref(facts);
    cgh_layout layout = state->layout;
    layout.text = text;
    const cgh_status status =
        text ? cgh_job_open_output(&state->job, state->path, &layout, &state->outputs[0])
             : cgh_out_of_memory(state->job.error);
    free(text);
    return status;
}

static cgh_status make_pages(refocusing *state) {
    cgh_job *job = &state->job;
    CGH_TRY(open_pages(state));
    CGH_TRY(cgh_job_allocate(job));
    CGH_TRY(refocus(state));
    CGH_TRY(cgh_output_finish(state->outputs[0], job->error));
    CGH_TRY(cgh_job_publish(job, state->outputs, 1));
    cgh_job_say(job, CGH_NOTE, "wrote %s, %zu distance%s", state->path, state->count,
                state->count == 1 ? "" : "s");
    return CGH_OK;
}

static cgh_status make_pictures(refocusing *state) {
    cgh_job *job = &state->job;
    state->pictures = cgh_pictures_create(state->view.region + 2,
                                          (int64_t[]){state->layout.width, state->layout.height},
                                          state->count, job->problem.precision);
    if (!state->pictures)
        return cgh_out_of_memory(job->error);
    CGH_TRY(open_picture(state, 0)); /* a folder that cannot be written shows before the work */
    CGH_TRY(cgh_job_allocate(job));
    CGH_TRY(refocus(state));
    for (size_t i = 0; i < state->count; i++) {
        if (i > 0)
            CGH_TRY(open_picture(state, i));
        CGH_TRY(cgh_pictures_write(state->pictures, i, state->outputs[i], job->error));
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

static cgh_status protect_inputs(const refocusing *state) {
    CGH_TRY(cgh_job_protect(&state->job, state->path, state->hologram.path));
    char *recipe = cgh_sidecar_path(state->hologram.path);
    const cgh_status status = recipe ? cgh_job_protect(&state->job, state->path, recipe)
                                     : cgh_out_of_memory(state->job.error);
    free(recipe);
    return status;
}

static cgh_status run(refocusing *state, const char *hologram_path, const cgh_view *view) {
    cgh_job *job = &state->job;
    CGH_TRY(cgh_read_sized(&state->view, sizeof state->view, view, job->error));
    CGH_TRY(cgh_hologram_open(hologram_path, &state->view, &state->hologram, job->error));
    CGH_TRY(protect_inputs(state));
    CGH_TRY(choose_distances(state));
    CGH_TRY(choose_region(state));
    CGH_TRY(choose_layout(state));
    CGH_TRY(plan(state));
    if (job->options.dry_run)
        return cgh_job_publish(job, NULL, 0);
    CGH_TRY(cgh_hologram_load(&state->hologram, job->error));
    cgh_job_charge(job, CGH_STAGE_READ);
    return state->layout.is_picture ? make_pictures(state) : make_pages(state);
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
    cgh_hologram_free(&state.hologram);
    cgh_job_end(&state.job);
    return status;
}
