/* Where the views go: pages of one file or array, or a picture for each distance. */
#include <stdlib.h>

#include "refocusing.h"
#include "scene/recipe.h"

static const double *eye_of(const cgh_refocusing *state, size_t view) {
    return state->eyes.places + 3 * (view / (size_t)state->eyes.distance_count);
}

/* The eye of each view. NULL without memory. */
static json_t *eyes_of(const cgh_refocusing *state) {
    json_t *eyes = json_array();
    for (size_t i = 0; eyes && i < state->count; i++) {
        const double *eye = eye_of(state, i);
        if (json_array_append_new(eyes, json_pack("[fff]", eye[0], eye[1], eye[2])) != 0) {
            json_decref(eyes);
            eyes = NULL;
        }
    }
    return eyes;
}

/* Says which page is which. NULL without memory. */
static json_t *facts_of(const cgh_refocusing *state) {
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
        "pitch", state->plane_pitch[CGH_X], state->plane_pitch[CGH_Y], "wavelength",
        cgh_by_colour_json(scene->wavelength, scene->colours));
    if (state->view.oversample == 2)
        failures |= json_object_set_new(facts, "oversample", json_integer(2));
    double origin[2];
    for (int axis = 0; axis < 2; axis++)
        origin[axis] = state->corner[axis] +
                       (double)(state->region[axis] >> state->is_fine) * state->plane_pitch[axis];
    failures |=
        json_object_set_new(facts, "origin", json_pack("[ff]", origin[CGH_X], origin[CGH_Y]));
    if (state->eyes.count)
        failures |= json_object_set_new(facts, "eyes", eyes_of(state)) |
                    json_object_set_new(facts, "pupil", json_real(state->eyes.pupil)) |
                    json_object_set_new(facts, "spectrum", json_real(state->eyes.spectrum));
    if (!failures)
        return facts;
    json_decref(facts);
    return NULL;
}

/* The facts also replace any recipe left beside an earlier file of that name. */
static cgh_status open_pages(cgh_refocusing *state) {
    json_t *facts = facts_of(state);
    char *text = cgh_json_dump(facts, 0);
    json_decref(facts);
    cgh_layout layout = state->layout;
    layout.text = text;
    const cgh_status status =
        text ? cgh_job_open_output(&state->job, state->path, NULL, &layout, &state->outputs[0])
             : cgh_out_of_memory(state->job.caller.error);
    free(text);
    return status;
}

cgh_status cgh_views_provide(cgh_refocusing *state) {
    const cgh_layout *layout = &state->layout;
    if (!state->result.array)
        return CGH_OK;
    cgh_array wanted = cgh_array_of(layout->sample);
    cgh_add_axis(&wanted, layout->pages);
    cgh_add_page_axes(&wanted, layout->colours, layout->height, layout->width);
    cgh_caller *caller = &state->job.caller;
    const bool needs_host = cgh_has_sums(state) || cgh_takes_pictures(state);
    CGH_TRY(cgh_result_provide(&state->result, wanted, cgh_may_stay_on_gpu(caller) && !needs_host,
                               caller->error));
    cgh_stay_on_gpu_if(caller, cgh_gpu_writes(&state->result));
    state->job.problem.needs.held_bytes += cgh_result_bytes(&state->result);
    return CGH_OK;
}

cgh_status cgh_views_open(cgh_refocusing *state) {
    const cgh_scene *scene = state->hologram.scene;
    if (state->path && !state->layout.is_picture)
        CGH_TRY(open_pages(state));
    if (cgh_has_sums(state))
        CGH_TRY(cgh_store_create(&state->sums, (int64_t)cgh_sums_bytes(state),
                                 cgh_job_spill_folder(&state->job), state->job.caller.error));
    if (!cgh_takes_pictures(state))
        return CGH_OK;
    if (state->view.compare)
        CGH_TRY(cgh_comparison_create(scene, state->view.compare, state->region,
                                      state->picture_size, state->count, &state->comparison,
                                      state->job.caller.error));
    state->pictures = cgh_pictures_create((int64_t[]){cgh_computed_width(state), state->region[3]},
                                          state->picture_size,
                                          state->count * (size_t)scene->colours, scene->precision);
    return state->pictures ? CGH_OK : cgh_out_of_memory(state->job.caller.error);
}

/* ---- Taking rows ---- */

/* A view is a sum of intensities, with a term for each subframe and each wavelength of an LED. */
static bool is_last_term(const cgh_refocusing *state) {
    return state->subframe == state->hologram.scene->subframes - 1 &&
           state->wavelength_index >= state->eyes.wavelength_count - 1;
}

static size_t current_page(const cgh_refocusing *state) {
    return state->index * (size_t)state->hologram.scene->colours + (size_t)state->colour;
}

cgh_status cgh_views_begin(cgh_refocusing *state, size_t index) {
    state->index = index;
    if (cgh_gpu_writes(&state->result) && index < state->count)
        state->gpu_rows =
            cgh_page_on_gpu(&state->result.checked, (int64_t)current_page(state), state->region[1]);
    return state->comparison && index < state->count && is_last_term(state)
               ? cgh_comparison_place(state->comparison, state->distances[index],
                                      state->job.caller.error)
               : CGH_OK;
}

static bool has_glare(const cgh_refocusing *state) {
    if (!state->eyes.count)
        return false;
    double shares[2];
    cgh_pictures_find_peak(state->pictures, shares);
    const cgh_look look = {&state->eyes, .place = eye_of(state, state->index)};
    return cgh_is_glare(&look, state->distances[state->index], shares);
}

cgh_status cgh_views_end(void *context, int64_t index, const cgh_runtime *runtime) {
    (void)index, (void)runtime;
    cgh_refocusing *state = context;
    if (state->pictures && is_last_term(state))
        cgh_pictures_keep(state->pictures, current_page(state), has_glare(state));
    if (state->comparison && is_last_term(state))
        cgh_comparison_keep(state->comparison, state->index, state->colour);
    return cgh_views_begin(state, state->index + 1);
}

/* Adds the earlier terms to the rows, and keeps the sums for the later ones. */
static bool sum_terms(cgh_refocusing *state, cgh_span span, char *rows, int64_t stride) {
    const cgh_sample real = cgh_computed_sample(state);
    const int64_t bytes = cgh_computed_row_bytes(state);
    void *buffer = malloc((size_t)bytes);
    if (!buffer)
        return false;
    for (int64_t row = span.first; row < cgh_end(span); row++, rows += stride) {
        const int64_t offset = ((int64_t)state->index * state->region[3] + row) * bytes;
        const void *sums = state->subframe > 0 || state->wavelength_index > 0
                               ? cgh_store_read(&state->sums, offset, bytes, buffer)
                               : NULL;
        for (int64_t x = 0; sums && x < cgh_computed_width(state); x++)
            cgh_set_real(real, rows, x,
                         cgh_sample_at(real, rows, x) + cgh_sample_at(real, sums, x));
        if (!is_last_term(state))
            cgh_store_write(&state->sums, offset, bytes, rows);
    }
    free(buffer);
    return !state->sums.problem;
}

static bool write_rows(const cgh_refocusing *state, cgh_span span, char *rows, int64_t stride) {
    const cgh_layout *layout = &state->layout;
    const int64_t page = (int64_t)current_page(state),
                  bytes = layout->width * cgh_sample_bytes(layout->sample);
    if (state->path)
        return cgh_output_write(state->outputs[0], page, span, rows, stride);
    char *first = state->result.on_host + (page * layout->height + span.first) * bytes;
    cgh_copy_rows(first, bytes, rows, stride, span.count, bytes);
    return true;
}

/* A comparison needs the fine samples, even where the pages are to have only the pixels'. */
static bool write_even_samples(const cgh_refocusing *state, cgh_span span, char *rows,
                               int64_t stride) {
    const cgh_sample real = cgh_computed_sample(state);
    bool written = true;
    for (int64_t row = span.first + span.first % 2; written && row < cgh_end(span); row += 2) {
        char *line = rows + (row - span.first) * stride;
        for (int64_t x = 0; x < state->layout.width; x++)
            cgh_set_real(real, line, x, cgh_sample_at(real, line, 2 * x));
        written = write_rows(state, (cgh_span){row / 2, 1}, line, stride);
    }
    return written;
}

int cgh_views_take_rows(void *context, int64_t first_row, int64_t count, void *rows,
                        int64_t stride) {
    cgh_refocusing *state = context;
    const cgh_span span = {first_row - state->region[1], count};
    if (cgh_has_sums(state) && !sum_terms(state, span, rows, stride))
        return 1;
    if (!is_last_term(state))
        return 0;
    if ((state->pictures && !cgh_pictures_add(state->pictures, span, rows, stride)) ||
        (state->comparison &&
         !cgh_comparison_add(state->comparison, state->colour, span, rows, stride)))
        return 1;
    if ((!state->path && !state->result.array) || state->layout.is_picture)
        return 0;
    return state->layout.width < state->region[2] ? !write_even_samples(state, span, rows, stride)
                                                  : !write_rows(state, span, rows, stride);
}

/* ---- Publishing ---- */

static os_path picture_path(const cgh_refocusing *state, size_t index) {
    return state->count == 1 ? os_path_with(state->path, "")
                             : cgh_numbered_path(state->path, (int64_t)index);
}

static cgh_status open_picture(cgh_refocusing *state, size_t index) {
    const os_path path = picture_path(state, index);
    CGH_TRY(cgh_job_protect(&state->job, path.text));
    return cgh_job_open_output(&state->job, path.text, NULL, &state->layout,
                               &state->outputs[index]);
}

static cgh_status publish_pages(cgh_refocusing *state) {
    cgh_job *job = &state->job;
    CGH_TRY(cgh_output_finish(state->outputs[0], job->caller.error));
    CGH_TRY(cgh_job_publish(job, state->outputs, 1, NULL));
    cgh_say(&job->caller, CGH_NOTE, "wrote %s, %zu %s%s", state->path, state->count,
            state->eyes.count ? "view" : "distance", state->count == 1 ? "" : "s");
    return CGH_OK;
}

static cgh_error viewpoint_text(const cgh_refocusing *state, size_t view) {
    cgh_error text = {""};
    if (state->eyes.count) {
        const double *eye = eye_of(state, view);
        cgh_set_message(&text, "from %g, %g, %g mm, ", eye[0] * 1e3, eye[1] * 1e3, eye[2] * 1e3);
    }
    return text;
}

static cgh_status publish_pictures(cgh_refocusing *state) {
    cgh_job *job = &state->job;
    const int colours = state->layout.colours;
    for (size_t i = 0; i < state->count; i++) {
        CGH_TRY(open_picture(state, i));
        CGH_TRY(cgh_pictures_write(state->pictures, i * (size_t)colours, colours, job->plan.threads,
                                   state->outputs[i], job->caller.error));
    }
    CGH_TRY(cgh_job_publish(job, state->outputs, state->count, NULL));
    for (size_t i = 0; i < state->count; i++)
        cgh_say(&job->caller, CGH_NOTE, "wrote %s, %sin focus at %g mm",
                picture_path(state, i).text, viewpoint_text(state, i).message,
                state->distances[i] * 1e3);
    return CGH_OK;
}

static cgh_status answer_with_facts(const cgh_refocusing *state) {
    const cgh_caller *caller = &state->job.caller;
    json_t *facts = facts_of(state);
    const cgh_status status = cgh_send_json(&caller->options, CGH_ANSWER, facts, 0, caller->error);
    json_decref(facts);
    return status;
}

cgh_status cgh_views_publish(cgh_refocusing *state) {
    if (state->result.array && !state->is_bare_field)
        CGH_TRY(answer_with_facts(state));
    if (!state->path)
        return cgh_job_publish(&state->job, NULL, 0, NULL);
    return (state->layout.is_picture ? publish_pictures : publish_pages)(state);
}
