/* Views by eye: what they may ask for, and how they are lit. */
#include <stdlib.h>

#include "refocusing.h"
#include "sources/advice.h"

/* Beyond these, the series for the paths through the pupil fails, and an LED is no Gaussian. */
static const double WIDEST_PUPIL = 0.25,
                    WIDEST_SPECTRUM = 0.25; /* of the distance; of the wavelength */
static const double STEEPEST = 3; /* the slope from the plate's middle to an eye: 72 degrees */
enum { MOST_WAVELENGTHS = 101 };

cgh_status cgh_check_eye_options(const cgh_refocusing *state) {
    const cgh_view *view = &state->view;
    const cgh_caller *caller = &state->job.caller;
    if (!view->eye_count)
        return view->pupil != 0 || view->spectrum != 0
                   ? cgh_fail(caller->error, CGH_INVALID,
                              "%s is for a view by eye; expected %s with it",
                              CGH_NAME(caller, view->pupil != 0 ? "pupil" : "spectrum"),
                              CGH_NAME(caller, "eyes"))
                   : CGH_OK;
    if (!view->eyes)
        return cgh_refuse_null(caller->error, "`eyes`");
    if (view->focal_length != 0 || view->far_field || state->hologram.scene->far.present)
        return cgh_fail(caller->error, CGH_INVALID,
                        "%s: an eye looks through the plate itself; expected no %s for a far field",
                        state->hologram.path, CGH_NAME(caller, "eyes"));
    if (view->field)
        return cgh_fail(caller->error, CGH_INVALID,
                        "an eye sees only intensity; expected no %s with %s",
                        CGH_NAME(caller, "field"), CGH_NAME(caller, "eyes"));
    return cgh_refuse_filters(state, "a view by eye");
}

static cgh_status check_eye(const cgh_refocusing *state, const double *eye) {
    const cgh_caller *caller = &state->job.caller;
    const cgh_eyes *eyes = &state->eyes;
    cgh_error *error = caller->error;
    if (!(eye[2] > 0 && hypot(eye[0], eye[1]) <= STEEPEST * eye[2]))
        return cgh_fail(error, CGH_INVALID,
                        "expected a place in front of the plate, with Z above 0, and within 72 "
                        "degrees of its axis");
    CGH_TRY(cgh_check_distance(eye[2], cgh_shortest_wavelength(eyes->scene), error));
    for (int i = -1; i < eyes->distance_count; i++) {
        const double distance = i < 0 ? 0 : eyes->distances[i];
        if (eyes->pupil > WIDEST_PUPIL * (eye[2] + distance))
            return cgh_fail(error, CGH_INVALID,
                            "expected it at least %g mm, which is 4 times the %s, in front of the "
                            "%s at %g mm",
                            eyes->pupil / WIDEST_PUPIL * 1e3, CGH_NAME(caller, "pupil"),
                            i < 0 ? "plate" : "focus", distance * 1e3);
    }
    return CGH_OK;
}

static cgh_status check_nodes(const cgh_refocusing *state, const double *eye) {
    const cgh_caller *caller = &state->job.caller;
    const cgh_eyes *eyes = &state->eyes;
    const cgh_look look = {eyes, eye, .wavelength = cgh_shortest_wavelength(eyes->scene)};
    for (int i = 0; i < 2 * eyes->distance_count; i++)
        if (cgh_node_count(&look, eyes->distances[i / 2], i % 2) > CGH_MOST_NODES)
            return cgh_fail(caller->error, CGH_INVALID,
                            "its view at %g mm changes too much across the plate to be computed "
                            "whole; expected a smaller %s or %s, or an eye that is farther away",
                            eyes->distances[i / 2] * 1e3, CGH_NAME(caller, "region"),
                            CGH_NAME(caller, "pupil"));
    return CGH_OK;
}

static cgh_status check_each(const cgh_refocusing *state,
                             cgh_status (*check)(const cgh_refocusing *, const double *)) {
    const cgh_caller *caller = &state->job.caller;
    cgh_status status = CGH_OK;
    for (size_t i = 0; status == CGH_OK && i < state->view.eye_count; i++) {
        const double *eye = state->view.eyes + 3 * i;
        if ((status = check(state, eye)) != CGH_OK)
            cgh_add_context(caller->error, "%s: found %g, %g, %g mm", CGH_NAME(caller, "eyes"),
                            eye[0] * 1e3, eye[1] * 1e3, eye[2] * 1e3);
    }
    return status;
}

static cgh_status check_light(const cgh_refocusing *state) {
    const cgh_caller *caller = &state->job.caller;
    const cgh_eyes *eyes = &state->eyes;
    const double wavelength = cgh_shortest_wavelength(eyes->scene);
    if (!(eyes->pupil >= wavelength))
        return cgh_fail(caller->error, CGH_INVALID,
                        "%s: found %g m; expected at least a wavelength", CGH_NAME(caller, "pupil"),
                        eyes->pupil);
    if (!(eyes->spectrum >= 0 && eyes->spectrum <= WIDEST_SPECTRUM * wavelength))
        return cgh_fail(
            caller->error, CGH_INVALID,
            "%s: found %g nm; expected a width of up to %g nm, a quarter of the wavelength",
            CGH_NAME(caller, "spectrum"), eyes->spectrum * 1e9, WIDEST_SPECTRUM * wavelength * 1e9);
    return CGH_OK;
}

static void choose_wavelengths(cgh_refocusing *state) {
    cgh_eyes *eyes = &state->eyes;
    const double wanted = cgh_wavelengths_wanted(eyes);
    eyes->wavelength_count = (int)fmin(wanted, MOST_WAVELENGTHS);
    if (wanted > 2 * MOST_WAVELENGTHS)
        cgh_say(&state->job.caller, CGH_WARNING,
                "this LED smears a point over up to %.0f times its width, and %d wavelengths stand "
                "for it, so the view shows dotted streaks and speckle that the eye would not",
                wanted, MOST_WAVELENGTHS);
}

cgh_status cgh_frame_eyes(cgh_refocusing *state) {
    const cgh_view *view = &state->view;
    const cgh_caller *caller = &state->job.caller;
    const cgh_scene *scene = state->hologram.scene;
    cgh_eyes *eyes = &state->eyes;
    *eyes = (cgh_eyes){scene,
                       view->eyes,
                       state->distances,
                       (int)view->eye_count,
                       (int)(state->count / view->eye_count),
                       view->pupil != 0 ? view->pupil : CGH_EYE_PUPIL,
                       .spectrum = view->spectrum};
    cgh_find_depths(state, eyes->depths);
    CGH_TRY(check_light(state));
    CGH_TRY(check_each(state, check_eye));
    choose_wavelengths(state);
    if (!cgh_choose_eye_grids(eyes))
        return cgh_fail(caller->error, CGH_INVALID,
                        "%s: that %s and %s need a grid of more than %d samples on a side",
                        state->hologram.path, CGH_NAME(caller, "eyes"), CGH_NAME(caller, "pupil"),
                        CGH_LONGEST_SIDE);
    cgh_choose_eye_frame(eyes, view->region);
    for (int axis = 0; axis < 2; axis++) {
        state->region[axis] = eyes->frame[axis].first;
        state->region[2 + axis] = eyes->frame[axis].count;
        state->plane_pitch[axis] = eyes->step * scene->pitch[axis];
        state->corner[axis] = cgh_sample_place(eyes, axis, 0);
    }
    return check_each(state, check_nodes);
}

/* ---- Running ---- */

static bool disperses(const cgh_refocusing *state) {
    const cgh_encoding encoding = state->hologram.scene->encoding;
    return state->eyes.spectrum > 0 &&
           (encoding == CGH_PHASE || encoding == CGH_DOUBLE_PHASE || encoding == CGH_BINARY_PHASE);
}

cgh_decoding cgh_eye_decoding(cgh_refocusing *state, int colour) {
    cgh_decoding decoding = cgh_decoding_of(&state->hologram, colour, true, false);
    decoding.coding.carrier = cgh_shared_wave(&state->eyes, colour);
    if (disperses(state))
        cgh_stretch_phases(&decoding, 1);
    return decoding;
}

/* A level is a delay, so its phase grows as the wavelength shrinks. */
static cgh_status begin_look(void *context, int64_t index, const cgh_runtime *runtime) {
    (void)runtime;
    cgh_refocusing *state = context;
    if (disperses(state))
        cgh_stretch_phases(&state->decodings[state->colour],
                           state->hologram.scene->wavelength[state->colour] /
                               cgh_look_at(&state->eyes, state->colour, index).wavelength);
    return CGH_OK;
}

static cgh_status begin_view(void *context, int64_t index, const cgh_runtime *runtime) {
    (void)runtime;
    cgh_refocusing *state = context;
    state->wavelength_index = (int)(index / (int64_t)state->count);
    return cgh_views_begin(state, (size_t)index % state->count);
}

cgh_sight cgh_sight_of(const cgh_refocusing *state, int colour) {
    const int threads = state->job.caller.options.threads;
    return (cgh_sight){&state->eyes,
                       colour,
                       &state->planes[colour],
                       disperses(state),
                       threads ? threads : omp_get_max_threads(),
                       .begins_look = begin_look,
                       begin_view,
                       cgh_views_end};
}
