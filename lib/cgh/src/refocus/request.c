/* Checks what a view asks for, and fills in its defaults. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "refocusing.h"

enum { DEFAULT_MAX_SIZE = 2048, MOST_DISTANCES = 9999 };
/* A picture's pixel that spans this many of the hologram's averages the light between them well
 * enough. */
enum { COARSE_ENOUGH = 4 };

static const double VIEWPOINT_APERTURE = 0.25;

cgh_status cgh_refuse_filters(const cgh_refocusing *state, const char *kind_of_view) {
    const cgh_view *view = &state->view;
    const cgh_caller *caller = &state->job.caller;
    const struct {
        const char *name;
        bool is_set;
    } options[] = {{"viewpoint", view->viewpoint},
                   {"angle", view->angle},
                   {"aperture", view->aperture != 0},
                   {"compare", view->compare},
                   {"iris", view->iris > 0},
                   {"oversample", view->oversample},
                   {"schedule", caller->options.schedule == CGH_STEPWISE}};
    for (int i = 0; i < CGH_COUNT(options); i++)
        if (options[i].is_set)
            return cgh_fail(caller->error, CGH_INVALID, "%s: expected no %s for %s",
                            state->hologram.path, CGH_NAME(caller, options[i].name), kind_of_view);
    return CGH_OK;
}

void cgh_find_depths(const cgh_refocusing *state, double depths[2]) {
    const json_t *recorded = json_object_get(state->hologram.recipe, "distances");
    const size_t count = json_array_size(recorded);
    depths[0] = HUGE_VAL;
    depths[1] = -HUGE_VAL;
    for (size_t i = 0; i < (count ? count : state->count); i++) {
        const double distance =
            count ? json_number_value(json_array_get(recorded, i)) : state->distances[i];
        depths[0] = fmin(depths[0], distance);
        depths[1] = fmax(depths[1], distance);
    }
}

/* A model has many planes, and an eye takes them in at one look. */
static double usual_distance(const cgh_refocusing *state, size_t index) {
    if (!state->view.eye_count)
        return json_number_value(
            json_array_get(json_object_get(state->hologram.recipe, "distances"), index));
    double depths[2];
    cgh_find_depths(state, depths);
    return (depths[0] + depths[1]) / 2;
}

static cgh_status choose_distances(cgh_refocusing *state) {
    const json_t *recorded = json_object_get(state->hologram.recipe, "distances");
    const cgh_view *view = &state->view;
    const bool is_at_focus = state->hologram.scene->far.present && state->hologram.lacks_far_field;
    if (!view->distance_count && !is_at_focus && !cgh_has_objects(state->hologram.scene))
        return cgh_fail(state->job.caller.error, CGH_INVALID,
                        "%s: it has only patterns, so give the distance %s or a %s",
                        state->hologram.path, CGH_NAME(&state->job.caller, "distances"),
                        CGH_NAME(&state->job.caller, "focal_length"));
    const size_t most = view->distance_count ? view->distance_count
                        : is_at_focus        ? 1
                        : view->eye_count    ? json_array_size(recorded) > 0
                                             : json_array_size(recorded);
    const size_t eyes = view->eye_count ? view->eye_count : 1;
    if (most < 1 || most > MOST_DISTANCES)
        return cgh_fail(state->job.caller.error, CGH_INVALID,
                        "found %zu distances; expected 1 to %d", most, MOST_DISTANCES);
    if (eyes > MOST_DISTANCES / most)
        return cgh_fail(state->job.caller.error, CGH_INVALID,
                        "found %zu eyes with %zu views each; expected at most %d views", eyes, most,
                        MOST_DISTANCES);
    state->distances = calloc(eyes * most, sizeof *state->distances);
    state->outputs = calloc(eyes * most, sizeof(cgh_output *));
    if (!state->distances || !state->outputs)
        return cgh_out_of_memory(state->job.caller.error);
    for (size_t i = 0; i < most; i++) {
        const double distance = view->distance_count ? view->distances[i]
                                : is_at_focus        ? 0
                                                     : usual_distance(state, i);
        bool repeated = false; /* layers may share a plane */
        for (size_t j = 0; j < state->count && !view->distance_count; j++)
            repeated |= state->distances[j] == distance;
        if (!repeated)
            state->distances[state->count++] = distance;
    }
    for (; eyes > 1 && state->count < eyes * most; state->count++)
        state->distances[state->count] = state->distances[state->count - most];
    return CGH_OK;
}

static cgh_status choose_region(cgh_refocusing *state) {
    int64_t *region = state->view.region;
    const int64_t *size = state->plane_size;
    if (!region[0] && !region[1] && !region[2] && !region[3])
        memcpy(region + 2, size, 2 * sizeof *size);
    for (int axis = 0; axis < 2; axis++)
        if (region[axis] < 0 || region[2 + axis] < 1 ||
            region[2 + axis] > size[axis] - region[axis])
            return cgh_fail(state->job.caller.error, CGH_INVALID,
                            "region: found %" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64
                            "; expected X,Y,W,H within the %s %" PRId64 " x %" PRId64,
                            region[0], region[1], region[2], region[3],
                            state->hologram.scene->far.present ? "far field's" : "hologram's",
                            size[CGH_X], size[CGH_Y]);
    memcpy(state->region, region, sizeof state->region);
    return CGH_OK;
}

static cgh_status check_view(cgh_refocusing *state, bool takes_pictures) {
    cgh_view *view = &state->view;
    const cgh_caller *caller = &state->job.caller;
    cgh_error *error = caller->error;
    if (!state->path && !state->result.array && !view->compare &&
        !state->job.caller.options.dry_run)
        return cgh_fail(error, CGH_INVALID, "expected the name of an output file");
    if (view->field && takes_pictures)
        return cgh_fail(error, CGH_INVALID,
                        "%s is neither a picture nor compared; expected only .npy or .tif with it",
                        CGH_NAME(caller, "field"));
    if (view->max_size && !takes_pictures)
        return cgh_fail(error, CGH_INVALID,
                        "%s is for .png pictures; .npy and .tif keep the full resolution",
                        CGH_NAME(caller, "max_size"));
    if (view->max_size < 0 || !(view->aperture >= 0 && view->aperture <= 1) ||
        state->job.caller.options.tile || state->job.caller.options.mirror)
        return cgh_fail(error, CGH_INVALID,
                        "expected a positive %s, an %s of at most 1 and no tiles or mirror",
                        CGH_NAME(caller, "max_size"), CGH_NAME(caller, "aperture"));
    if (view->oversample < 0 || view->oversample > 2)
        return cgh_fail(error, CGH_INVALID, "%s: found %d; expected 1 or 2",
                        CGH_NAME(caller, "oversample"), view->oversample);
    if (view->field && state->hologram.scene->subframes > 1)
        return cgh_fail(error, CGH_INVALID,
                        "%s: its subframes add only as intensities; expected no %s",
                        state->hologram.path, CGH_NAME(caller, "field"));
    view->max_size = view->max_size ? view->max_size : DEFAULT_MAX_SIZE;
    view->aperture = view->viewpoint && view->aperture == 0 ? VIEWPOINT_APERTURE : view->aperture;
    cgh_raster header = {0};
    const cgh_status status =
        view->compare
            ? cgh_raster_survey(&(cgh_file){.path = (char *)view->compare}, &header, error)
            : CGH_OK;
    /* Its samples, and its amplitudes in double, at no more than twice the hologram's resolution.
     */
    const cgh_scene *scene = state->hologram.scene;
    const double kept = (double)cgh_min(header.width, 2 * scene->size[CGH_X] + 2) *
                        (double)(cgh_min(header.height, 2 * scene->size[CGH_Y] + 2) + 2);
    state->job.problem.needs.held_bytes +=
        cgh_raster_memory(&header, false) +
        cgh_store_memory(kept * (scene->colours + 1) * sizeof(double));
    cgh_raster_free(&header);
    return status;
}

static cgh_status choose_layout(cgh_refocusing *state) {
    int64_t region[4];
    memcpy(region, state->region, sizeof region);
    const cgh_scene *scene = state->hologram.scene;
    cgh_layout *layout = &state->layout;
    *layout = (cgh_layout){.width = region[2],
                           .height = region[3],
                           .pages = (int64_t)state->count,
                           .colours = scene->colours,
                           .sample = cgh_computed_sample(state)};
    CGH_TRY(cgh_writer_of(state->path, &layout->writer, state->job.caller.error));
    layout->is_picture = layout->writer->interleaves;
    CGH_TRY(check_view(state, layout->is_picture || state->view.compare));
    if (state->view.oversample == 2) {
        layout->width *= 2;
        layout->height *= 2;
    }
    cgh_picture_size((int64_t[]){layout->width, layout->height}, state->view.max_size,
                     state->picture_size);
    const bool shows_detail =
        layout->is_picture && !scene->far.present && !state->eyes.count &&
        cgh_max(region[2], region[3]) <
            COARSE_ENOUGH * cgh_max(state->picture_size[CGH_X], state->picture_size[CGH_Y]);
    state->is_fine = state->view.compare ||
                     (state->view.oversample ? state->view.oversample == 2 : shows_detail);
    for (int i = 0; i < 4; i++)
        state->region[i] = region[i] << state->is_fine;
    if (layout->is_picture) {
        layout->width = state->picture_size[CGH_X];
        layout->height = state->picture_size[CGH_Y];
        layout->pages = 1;
        layout->sample = CGH_UINT8;
    }
    layout->pitch[CGH_X] = state->plane_pitch[CGH_X] * (double)region[2] / (double)layout->width;
    layout->pitch[CGH_Y] = state->plane_pitch[CGH_Y] * (double)region[3] / (double)layout->height;
    return CGH_OK;
}

cgh_status cgh_settle_request(cgh_refocusing *state) {
    CGH_TRY(choose_distances(state));
    const cgh_scene *scene = state->hologram.scene;
    memcpy(state->plane_size, scene->size, sizeof scene->size);
    memcpy(state->plane_pitch, scene->pitch, sizeof scene->pitch);
    for (int axis = 0; axis < 2; axis++)
        state->corner[axis] = cgh_pixel_place(scene, axis, 0);
    if (scene->far.present)
        CGH_TRY(cgh_frame_far_field(state));
    CGH_TRY(choose_region(state));
    if (state->view.eye_count)
        CGH_TRY(cgh_frame_eyes(state));
    return choose_layout(state);
}
