/* Where the views go: pages of one file, or a picture for each distance. */
#include <stdlib.h>
#include <string.h>

#include "os/text.h"
#include "refocusing.h"
#include "scene/recipe.h"

/* Says which page is which. It also replaces any recipe left beside an earlier file of that name.
 */
static cgh_status open_pages(cgh_refocusing *state) {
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
             : cgh_out_of_memory(state->job.caller.error);
    free(text);
    return status;
}

cgh_status cgh_views_open(cgh_refocusing *state) {
    const cgh_scene *scene = state->hologram.scene;
    if (state->path && !state->layout.is_picture)
        CGH_TRY(open_pages(state));
    if (!cgh_takes_pictures(state))
        return CGH_OK;
    state->pictures = cgh_pictures_create(state->view.region + 2, state->picture_size,
                                          state->count * (size_t)scene->colours, scene->precision);
    return state->pictures ? CGH_OK : cgh_out_of_memory(state->job.caller.error);
}

/* "view.png" is numbered as "view-0001.png". The caller frees the name. */
static char *picture_path(const cgh_refocusing *state, size_t index) {
    if (state->count == 1)
        return os_strdup(state->path);
    const char *extension = strrchr(state->path, '.');
    return os_asprintf("%.*s-%04zu%s", (int)(extension - state->path), state->path, index + 1,
                       extension);
}

static cgh_status open_picture(cgh_refocusing *state, size_t index) {
    char *path = picture_path(state, index);
    if (!path)
        return cgh_out_of_memory(state->job.caller.error);
    cgh_status status = cgh_job_protect(&state->job, path);
    if (status == CGH_OK)
        status =
            cgh_job_open_output(&state->job, path, NULL, &state->layout, &state->outputs[index]);
    free(path);
    return status;
}

int cgh_views_take_rows(void *context, int64_t first_row, int64_t count, void *rows,
                        int64_t stride) {
    cgh_refocusing *state = context;
    const cgh_span span = {first_row - state->view.region[1], count};
    if (state->pictures && !cgh_pictures_add(state->pictures, span, rows, stride))
        return 1;
    return state->path && !state->layout.is_picture &&
           !cgh_output_write(state->outputs[0], state->page, span, rows, stride);
}

static cgh_status publish_pages(cgh_refocusing *state) {
    cgh_job *job = &state->job;
    CGH_TRY(cgh_output_finish(state->outputs[0], job->caller.error));
    CGH_TRY(cgh_job_publish(job, state->outputs, 1, NULL));
    cgh_say(&job->caller, CGH_NOTE, "wrote %s, %zu distance%s", state->path, state->count,
            state->count == 1 ? "" : "s");
    return CGH_OK;
}

static cgh_status publish_pictures(cgh_refocusing *state) {
    cgh_job *job = &state->job;
    const int colours = state->layout.colours;
    for (size_t i = 0; i < state->count; i++) {
        CGH_TRY(open_picture(state, i));
        CGH_TRY(cgh_pictures_write(state->pictures, i * (size_t)colours, colours, state->outputs[i],
                                   job->caller.error));
    }
    CGH_TRY(cgh_job_publish(job, state->outputs, state->count, NULL));
    for (size_t i = 0; i < state->count; i++) {
        char *path = picture_path(state, i);
        cgh_say(&job->caller, CGH_NOTE, "wrote %s, in focus at %g mm", path ? path : state->path,
                state->distances[i] * 1e3);
        free(path);
    }
    return CGH_OK;
}

cgh_status cgh_views_publish(cgh_refocusing *state) {
    if (!state->path)
        return cgh_job_publish(&state->job, NULL, 0, NULL);
    return (state->layout.is_picture ? publish_pictures : publish_pages)(state);
}
