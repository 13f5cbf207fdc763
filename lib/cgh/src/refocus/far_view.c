/* Views of the far field: where their samples lie, and what focuses the light on them. */
#include "encode/patterns.h"
#include "propagate/far_geometry.h"
#include "refocusing.h"

/* A target has a margin of this share of its size, and this many spots. */
static const double MARGIN = 0.08, MARGIN_SPOTS = 6;
/* A view with few samples has up to this many in half a spot, until it has about that many in all.
 */
enum { FINEST = 4, ENOUGH_SAMPLES = 2048 };
/* A screen ends at this slope, which is 72 degrees. */
static const double STEEPEST = 3;
/* In turns. It dims a spot by about 1%. */
static const double MOST_SCREEN_ERROR = 0.05;

static cgh_status check_request(const cgh_refocusing *state) {
    const cgh_caller *caller = &state->job.caller;
    const cgh_scene *scene = state->hologram.scene;
    CGH_TRY(cgh_refuse_filters(state, "a view of the far field"));
    for (size_t i = 0; i < state->count; i++)
        if (scene->far.distance > 0 && !(state->distances[i] > -scene->far.distance))
            return cgh_fail(caller->error, CGH_INVALID,
                            "distance: found %g m; expected more than %g m, so that the screen "
                            "stays in front of the hologram",
                            state->distances[i], -scene->far.distance);
    return CGH_OK;
}

/* The recipe's target, where its gratings take it. False if there is none. */
static bool find_target(const cgh_refocusing *state, cgh_bounds *bounds) {
    const cgh_scene *scene = state->hologram.scene;
    const json_t *target = json_object_get(state->hologram.recipe, "target");
    for (size_t i = 0; i < 4; i++)
        (i < 2 ? bounds->low : bounds->high)[i % 2] =
            state->hologram.target_scale * json_number_value(json_array_get(target, i)) +
            cgh_far_length(scene) * cgh_steering(scene, (int)i % 2);
    return json_array_size(target) == 4;
}

/* Round the target, or else all that the pitch reaches. */
static void find_frame(const cgh_refocusing *state, int axis, double ends[2]) {
    const cgh_scene *scene = state->hologram.scene;
    const double length = cgh_far_length(scene),
                 limit = fmin(cgh_far_reach(scene, axis), STEEPEST * length);
    cgh_bounds target;
    ends[0] = -limit;
    ends[1] = limit;
    if (!find_target(state, &target) || state->view.as_lit)
        return;
    const double low = target.low[axis], high = target.high[axis];
    const double width = cgh_lit_spot_width(scene, scene->wavelength[0], axis),
                 opening = cgh_far_length(scene) * scene->wavelength[0] / width;
    double margin = MARGIN * (high - low) + MARGIN_SPOTS * width, deepest = 0;
    for (size_t i = 0; i < state->count; i++)
        deepest = fmax(deepest, fabs(state->distances[i]));
    margin += deepest / length * (opening / 2 + (scene->far.distance > 0 ? fmax(-low, high) : 0));
    /* Rings from other patterns are of no known size. */
    for (const cgh_pattern *own = scene->patterns; own < scene->patterns + scene->pattern_count;
         own++)
        margin += fabs(own->vortex) * width + length * fabs(cgh_tilt_cycles(own->axicon, 1, 1)) +
                  (own->lens != 0 ? length * opening / 2 / fabs(own->lens) : 0);
    if (low - margin < limit && high + margin > -limit && low <= high) {
        ends[0] = fmax(low - margin, fmin(-limit, fmax(low, -2 * limit)));
        ends[1] = fmin(high + margin, fmax(limit, fmin(high, 2 * limit)));
    }
}

static void choose_focus(cgh_refocusing *state) {
    const cgh_scene *scene = state->hologram.scene;
    cgh_bounds target;
    if (!find_target(state, &target) || scene->far.distance == 0)
        return;
    for (int axis = 0; axis < 2; axis++)
        state->focus[axis] = (target.low[axis] + target.high[axis]) / 2;
    if (cgh_has_spots(scene) && cgh_screen_error(scene, &target) > MOST_SCREEN_ERROR)
        cgh_say(&state->job.caller, CGH_WARNING,
                "%s: the screen is so near that this view dims and blurs the outer spots, whose "
                "waves it "
                "takes up to %.2g turns wrong. The hologram and its report are exact",
                state->hologram.path, cgh_screen_error(scene, &target));
}

cgh_status cgh_frame_far_field(cgh_refocusing *state) {
    const cgh_scene *scene = state->hologram.scene;
    CGH_TRY(check_request(state));
    choose_focus(state);
    double ends[2][2], step = HUGE_VAL, longest = 0;
    for (int axis = 0; axis < 2; axis++) {
        find_frame(state, axis, ends[axis]);
        step = fmin(step, cgh_spot_width(scene, cgh_shortest_wavelength(scene), axis) / 2);
        longest = fmax(longest, ends[axis][1] - ends[axis][0]);
    }
    step /= cgh_clamp(floor(ENOUGH_SAMPLES * step / longest), 1, FINEST);
    if (!(longest / step < CGH_LONGEST_SIDE))
        return cgh_fail(state->job.caller.error, CGH_INVALID,
                        "%s: its far field has more than %d samples on a side",
                        state->hologram.path, CGH_LONGEST_SIDE);
    /* The axis is one of the samples' places. */
    for (int axis = 0; axis < 2; axis++) {
        const double first = round(ends[axis][0] / step);
        state->plane_size[axis] = (int64_t)fmax(round(ends[axis][1] / step) - first, 1);
        state->plane_pitch[axis] = step;
        state->corner[axis] = first * step;
    }
    return CGH_OK;
}

/* A screen that moves away keeps its samples' places, and so sees other directions there. */
cgh_geometry cgh_far_view_geometry(const cgh_refocusing *state, int colour, double dz) {
    const cgh_scene *scene = state->hologram.scene;
    const bool is_screen = scene->far.distance > 0,
               is_irradiance = !cgh_has_spots(scene) || state->hologram.lacks_far_field;
    const double step = state->plane_pitch[CGH_X],
                 length = cgh_far_length(scene) + (is_screen ? dz : 0);
    cgh_bounds bounds;
    int64_t least[2];
    for (int axis = 0; axis < 2; axis++) {
        least[axis] = cgh_max(2 * scene->size[axis], state->plane_size[axis]);
        bounds.low[axis] = state->corner[axis] + step * (double)state->region[axis];
        bounds.high[axis] = bounds.low[axis] + step * (double)state->region[2 + axis];
    }
    double depths[2] = {HUGE_VAL, -HUGE_VAL};
    for (size_t i = 0; i < state->count; i++) {
        depths[0] = fmin(depths[0], state->distances[i]);
        depths[1] = fmax(depths[1], state->distances[i]);
    }
    cgh_geometry geometry =
        cgh_far_geometry(scene, colour, least, &bounds, depths, CGH_TAP_REACH + 1);
    const double pixels = (double)scene->size[CGH_X] * (double)scene->size[CGH_Y],
                 thinning = is_irradiance ? scene->wavelength[0] / scene->wavelength[colour] *
                                                cgh_far_length(scene) / length
                                          : 1;
    geometry.view = (cgh_resample_args){
        .first = {state->corner[CGH_X] / length, state->corner[CGH_Y] / length},
        .step = step / length,
        .gain = (float)(thinning / (state->beam.total > 0 ? state->beam.total : pixels)),
        .is_irradiance = is_irradiance};
    for (int axis = 0; axis < 2; axis++) {
        geometry.view_size[axis] = state->region[axis] + state->region[2 + axis];
        geometry.optics.steering[axis] = 0; /* the gratings are in the pixels by now */
    }
    return geometry;
}

/* The conjugate of the wave of a spot at the focus. */
static void add_focusing(const void *context, int64_t row, double *turns) {
    const cgh_refocusing *state = context;
    const cgh_scene *scene = state->hologram.scene;
    const double spot[3] = {state->focus[CGH_X], state->focus[CGH_Y],
                            state->distances[state->index]},
                 y = cgh_pixel_place(scene, CGH_Y, row);
    for (int64_t x = 0; x < scene->size[CGH_X]; x++)
        turns[x] = -cgh_curved_turns(scene, scene->wavelength[state->colour], spot,
                                     cgh_pixel_place(scene, CGH_X, x), y);
}

static int fetch_focusing(void *context, int64_t first_row, int64_t count, void *rows,
                          int64_t stride) {
    return cgh_fetch_turns(((const cgh_refocusing *)context)->hologram.scene, add_focusing, context,
                           (cgh_span){first_row, count}, rows, stride);
}

static void add_light(cgh_program *program, const cgh_plane *plane, cgh_row_request request) {
    const cgh_refocusing *state = plane->context;
    const cgh_scene *scene = state->hologram.scene;
    const cgh_plane *decoded = &state->planes[request.colour];
    decoded->kind->add_light(program, decoded, request);
    if (scene->far.distance > 0 || plane->index)
        cgh_add_phases(program, scene->size[CGH_X], fetch_focusing, (void *)state);
}

cgh_plane cgh_far_view_plane(const cgh_refocusing *state, bool is_defocused) {
    static const cgh_plane_kind kind = {.add_light = add_light};
    return (cgh_plane){.rows = {0, state->hologram.scene->size[CGH_Y]},
                       .kind = &kind,
                       .context = state,
                       .index = is_defocused};
}
