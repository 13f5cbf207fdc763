/* Warnings about where an object lies. */
#include "advice.h"

/* A dim rim is worth a warning when it is this dim, and this much of the object's extent. */
static const double DIM_RIM = 0.75, WIDE_RIM = 0.1;

/* Returns how bad the fault is and describes it, or returns 0. */
typedef double fault_finder(const cgh_scene *scene, const cgh_object *object, cgh_error *text);

static double find_cut(const cgh_scene *scene, const cgh_object *object, cgh_error *text) {
    (void)scene;
    if (object->is_cut)
        cgh_set_message(text, "%s reaches outside the hologram, and is cut", object->name);
    return object->is_cut;
}

static double extent_of(const cgh_object *object, int axis) {
    return object->edges[axis][1] - object->edges[axis][0];
}

/* The axis on which the encoder keeps one sideband. */
static int carrier_axis(const cgh_scene *scene) {
    return fabs(cgh_carrier_cycles(scene, 0, CGH_X)) > fabs(cgh_carrier_cycles(scene, 0, CGH_Y))
               ? CGH_X
               : CGH_Y;
}

/* ---- Even light ---- */

/* The fraction of the band that holds the object's steepest rays. One sideband is narrower. */
static double band_of(const cgh_scene *scene, int axis) {
    const double carrier = fabs(cgh_carrier_cycles(scene, 0, axis));
    const double passed = scene->iris > 0 ? scene->iris
                          : cgh_is_real(scene->encoding) && axis == carrier_axis(scene)
                              ? 2 * fmax(carrier, 0.5 - carrier)
                              : 1;
    return fmin(passed, scene->bandwidth[axis]);
}

/* How much of a cone of half-width `spread` about `place` falls on the hologram. */
static double caught(double place, double spread, double half) {
    return fmax(fmin(place + spread, half) - fmax(place - spread, -half), 0);
}

static double find_dim_rim(const cgh_scene *scene, const cgh_object *object, cgh_error *text) {
    /* An optimiser evens out the light by itself. */
    for (int axis = 0; axis < 2 && object->is_diffuse && scene->optimize.method == CGH_DIRECT;
         axis++) {
        const double half = cgh_side_length(scene, axis) / 2, *edges = object->edges[axis];
        const double slope = cgh_steepest_slope(scene, axis, band_of(scene, axis)),
                     spread = fmax(-object->near, object->far) * slope;
        const double outer = fmax(-edges[0], edges[1]), inner = fmax(fmax(edges[0], -edges[1]), 0);
        const double share = caught(outer, spread, half) / caught(inner, spread, half);
        const double even = fabs(half - spread);
        if (!(share < DIM_RIM && outer - even > WIDE_RIM * extent_of(object, axis)))
            continue;
        cgh_set_message(
            text,
            "the hologram cannot light it evenly: its edge in %c gets %.0f%% of the light of its "
            "brightest part. It is even within %.3g mm of the axis, or at a distance beyond %.3g "
            "mm",
            "xy"[axis], 100 * share, even * 1e3, (half + outer) / slope * 1e3);
        return 1 - share;
    }
    return 0;
}

/* Two levels draw the faintest light as strongly as the object's. */
static double find_unlit_margin(const cgh_scene *scene, const cgh_object *object, cgh_error *text) {
    const bool is_alone = scene->layer_count + !!scene->model.file.name == 1 &&
                          !scene->point_count && !scene->point_file.name;
    if (scene->encoding != CGH_BINARY || scene->dithers || !is_alone || !object->is_diffuse ||
        scene->optimize.method != CGH_DIRECT)
        return 0;
    for (int axis = 0; axis < 2; axis++) {
        const double half = cgh_side_length(scene, axis) / 2, *edges = object->edges[axis];
        const double slope = cgh_steepest_slope(scene, axis, band_of(scene, axis)),
                     spread = fmax(-object->near, object->far) * slope;
        const double margin = half - fmin(-edges[0], edges[1]) - spread;
        if (!(margin > WIDE_RIM * 2 * half))
            continue;
        cgh_set_message(
            text,
            "its light leaves a margin of %.3g mm in %c, which a binary plate fills "
            "with bright streaks. Cut that off the size, or set it %.3g mm farther away",
            margin * 1e3, "xy"[axis], margin / slope * 1e3);
        return margin;
    }
    return 0;
}

/* ---- The twin ---- */

/* Half the angle between image and twin, which leave on either side of the zero order. */
static double carrier_angle(const cgh_scene *scene, int axis) {
    return asin(fabs(cgh_carrier_cycles(scene, 0, axis)) * scene->wavelength[0] /
                scene->pitch[axis]);
}

/* A screen takes light from every direction, so only the distance parts the two. */
static double find_twin_on_screen(const cgh_scene *scene, const cgh_object *object,
                                  cgh_error *text) {
    const double distance = fmax(fmax(object->near, -object->far), 0);
    for (int axis = 0; axis < 2; axis++)
        if (2 * distance * tan(carrier_angle(scene, axis)) >= extent_of(object, axis))
            return 0;
    const int axis = carrier_axis(scene);
    const double extent = extent_of(object, axis),
                 needed = atan2(extent, 2 * distance) / CGH_DEGREE,
                 shortest = cgh_shortest_wavelength(scene);
    const double midway = asin(fmin(shortest / (4 * scene->pitch[axis]), 0.5));
    if (cgh_check_angle(needed, scene->pitch[axis], shortest, NULL) == CGH_OK)
        cgh_set_message(
            text, "its twin image overlaps it; a carrier of more than %.3g\u00B0 in %c parts them",
            needed, "xy"[axis]);
    else
        cgh_set_message(
            text,
            "its twin image overlaps it; a carrier of %.3g\u00B0 in %c and a distance beyond %.3g "
            "mm part them",
            midway / CGH_DEGREE, "xy"[axis], extent / (2 * tan(midway)) * 1e3);
    return needed;
}

/* An eye takes one direction from each part of the plate. It looks at the object along the carrier,
 * and sees the twin there if some ray from the object to its pupil is also one of the twin's. Those
 * are the object's rays mirrored in the reference. Slopes are in the frame of the object. */
static double find_twin_by_eye(const cgh_scene *scene, const cgh_object *object, cgh_error *text) {
    enum { STEPS = 32 };
    const int axis = carrier_axis(scene);
    const double *edges = object->edges[axis], *lamp = scene->reference;
    const double side = cgh_carrier_cycles(scene, 0, axis) < 0 ? -1 : 1,
                 zero_order = -side * tan(carrier_angle(scene, axis)),
                 steepest = cgh_steepest_slope(scene, axis, scene->bandwidth[axis]),
                 range = CGH_EYE_DISTANCE + object->near;
    bool is_seen = false;
    for (int step = 0; step < (STEPS + 1) * (STEPS + 1); step++) {
        const int on_object = step / (STEPS + 1), on_pupil = step % (STEPS + 1);
        const double from = edges[0] + extent_of(object, axis) * on_object / STEPS,
                     slope = (CGH_EYE_PUPIL * ((double)on_pupil / STEPS - 0.5) - from) / range,
                     on_plate = from + slope * object->near;
        const double mirrored =
            2 * (lamp[2] != 0 ? (on_plate - lamp[axis]) / lamp[2] : zero_order) - slope;
        const double source = on_plate - mirrored * object->near;
        is_seen |= side * (mirrored - zero_order) > 0 && fabs(mirrored) <= steepest &&
                   source >= edges[0] && source <= edges[1];
    }
    if (!is_seen)
        return 0;
    const double needed = atan((fmax(-edges[0], edges[1]) + CGH_EYE_PUPIL / 2) / range +
                               (lamp[2] != 0 ? fmax(-edges[0], edges[1]) / fabs(lamp[2]) : 0)) /
                          CGH_DEGREE;
    cgh_set_message(text,
                    "an eye at %.0f mm sees its twin image over it; %s more than %.3g\u00B0 in %c "
                    "parts them",
                    CGH_EYE_DISTANCE * 1e3,
                    lamp[2] != 0 ? "a reference that is aside by" : "a carrier of", needed,
                    "xy"[axis]);
    return needed;
}

/* A real image goes to a screen, and an optimiser works for a camera that takes the whole band. */
static double find_twin(const cgh_scene *scene, const cgh_object *object, cgh_error *text) {
    if (!cgh_is_real(scene->encoding) || scene->iris > 0)
        return 0;
    return object->far < 0 || scene->optimize.method != CGH_DIRECT
               ? find_twin_on_screen(scene, object, text)
               : find_twin_by_eye(scene, object, text);
}

/* ---- Once for an object ---- */

void cgh_warn_once(const cgh_adviser *adviser, const char *key, const char *text, int others) {
    if (others)
        cgh_warn(adviser, key, "%s (and %d more layer%s)", text, others, others > 1 ? "s" : "");
    else
        cgh_warn(adviser, key, "%s", text);
}

void cgh_advise_on_objects(const cgh_adviser *adviser, const cgh_object *objects, int count) {
    static fault_finder *const finders[] = {find_cut, find_dim_rim, find_unlit_margin, find_twin};
    for (int kind = 0; kind < CGH_COUNT(finders); kind++) {
        cgh_error text, worst_text;
        const cgh_object *worst = NULL;
        double greatest = 0;
        int faulty = 0;
        for (const cgh_object *object = objects; object < objects + count; object++) {
            const double fault = finders[kind](adviser->scene, object, &text);
            faulty += fault > 0;
            if (fault > greatest) {
                greatest = fault;
                worst = object;
                worst_text = text;
            }
        }
        if (worst)
            cgh_warn_once(adviser, worst->key.text, worst_text.message, faulty - 1);
    }
}
