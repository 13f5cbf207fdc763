/* What the pitch can reach in the far field, and what disappoints there. */
#include <inttypes.h>
#include <stdlib.h>

#include "advice.h"

/* Fewer levels than this many bits give lose much by being rounded twice. */
enum { BITS_FOR_PATTERNS = 6 };

static double half_side(const cgh_scene *scene, int axis) {
    return cgh_side_length(scene, axis) / 2;
}

/* The shortest focal length whose fringes the pitch can carry out to the hologram's edges. */
static double shortest_focus(const cgh_scene *scene) {
    double shortest = 0;
    for (int axis = 0; axis < 2; axis++) {
        const double sine = fmin(cgh_shortest_wavelength(scene) / (2 * scene->pitch[axis]), 1);
        shortest = fmax(shortest, half_side(scene, axis) * sqrt(1 - sine * sine) / sine);
    }
    return shortest;
}

void cgh_advise_on_patterns(const cgh_adviser *adviser) {
    const cgh_scene *scene = adviser->scene;
    bool lacks_phases = scene->bits < BITS_FOR_PATTERNS;
    for (int colour = 0; colour < scene->colours; colour++)
        lacks_phases |= scene->slm.phase_range[colour] < 2;
    if (scene->pattern_count && scene->optimize.method != CGH_DIRECT && lacks_phases)
        cgh_warn(adviser, "patterns",
                 "they are added after the optimiser and rounded again, which undoes some of its "
                 "work with few levels or a short `phase_range`");
    if (!cgh_has_objects(scene) && scene->subframes > 1)
        cgh_warn(adviser, "subframes", "with only `patterns`, they are all the same");
}

/* ---- Reach ---- */

static cgh_status check_reach(const cgh_scene *scene, const double place[3], cgh_error *error) {
    const double length = cgh_far_length(scene), nearest = shortest_focus(scene);
    if (scene->far.distance > 0 && length + place[2] < fmax(nearest, 1e-9))
        return cgh_fail(error, CGH_INVALID,
                        "it lies %.4g mm from the hologram; expected %.4g mm or more, the nearest "
                        "that this pitch can focus all of the hologram",
                        (length + place[2]) * 1e3, nearest * 1e3);
    if (scene->far.focal_length > 0 && !(fabs(place[2]) * nearest <= length * length))
        return cgh_fail(
            error, CGH_INVALID,
            "found dz = %.4g mm; expected at most %.4g mm either way, the farthest that "
            "this pitch can move the focus",
            place[2] * 1e3, length * length / nearest * 1e3);
    for (int axis = 0; axis < 2; axis++) {
        const double limit = fmin(cgh_shortest_wavelength(scene) / (2 * scene->pitch[axis]), 1);
        const double farther =
            scene->far.distance > 0 ? hypot(place[!axis], length + place[2]) / length : 1;
        const double sine = cgh_sine_to(scene, place, axis),
                     turned = sine + cgh_steering(scene, axis);
        if (fabs(sine) <= limit && fabs(turned) > limit * (1 + 1e-9))
            return cgh_fail(error, CGH_INVALID,
                            "the gratings in `patterns` take it to a sine of %.4g in %c; expected "
                            "at most %.4g either way, the "
                            "farthest that this pitch can send this wavelength",
                            turned, "xy"[axis], limit);
        if (!(fabs(sine) <= limit * (1 + 1e-9)))
            return cgh_fail(
                error, CGH_INVALID,
                "found %c = %.5g mm; expected at most %.5g mm either way (%.4g\u00B0), the "
                "farthest that this pitch can send this wavelength",
                "xy"[axis], place[axis] * 1e3, cgh_far_reach(scene, axis) * farther * 1e3,
                asin(limit) * 180 / M_PI);
    }
    return CGH_OK;
}

/* A lens takes the whole target out of the plane of the zero order and of the twin. */
static bool has_lens(const cgh_scene *scene) {
    bool any = false;
    for (int i = 0; i < scene->pattern_count; i++)
        any |= scene->patterns[i].lens != 0;
    return any;
}

static bool has_twin(const cgh_scene *scene) {
    return cgh_is_real(scene->encoding) || (scene->bits == 1 && scene->encoding != CGH_COMPLEX);
}

static double steered(const cgh_scene *scene, int axis, double place) {
    return place + cgh_far_length(scene) * cgh_steering(scene, axis);
}

/* On a screen the zero order is the hologram's own shadow, and no lens focuses it. */
static double zero_order_radius(const cgh_scene *scene, int axis) {
    return cgh_lit_spot_width(scene, cgh_shortest_wavelength(scene), axis) +
           (scene->far.distance > 0 ? half_side(scene, axis) : 0);
}

static const char ON_ZERO_ORDER[] =
    "where a bench also sends the light that the hologram fails to turn; move it off the axis";

/* ---- Spots ---- */

/* A spot in units of what the hologram resolves: along x and y, and in depth. */
typedef struct blur {
    double at[3];
    int64_t index; /* -1 less the index, for a twin */
} blur;

static int left_to_right(const void *left, const void *right) {
    const blur *a = left, *b = right;
    return a->at[0] != b->at[0] ? (a->at[0] > b->at[0]) - (a->at[0] < b->at[0])
                                : (a->index > b->index) - (a->index < b->index);
}

static blur blur_of(const cgh_scene *scene, const cgh_point *spot, int64_t index) {
    const double length = cgh_far_length(scene), dz = spot->position[2];
    double wavelength = 0;
    for (int colour = 0; colour < scene->colours; colour++)
        wavelength = fmax(wavelength, scene->wavelength[colour]);
    blur own = {.index = index};
    double widest = 0;
    for (int axis = 0; axis < 2; axis++) {
        const double width = cgh_lit_spot_width(scene, wavelength, axis);
        own.at[axis] =
            steered(scene, axis, cgh_sine_to(scene, spot->position, axis) * length) / width;
        widest = fmax(widest, width);
    }
    own.at[2] = (scene->far.distance > 0 ? dz * length / (length + dz) : dz) * wavelength /
                (4 * widest * widest);
    return own;
}

/* Finds two of them that overlap: both spots, or a spot and a twin. */
static bool find_overlap(blur *blurs, int64_t count, bool of_twins, int64_t pair[2]) {
    qsort(blurs, (size_t)count, sizeof *blurs, left_to_right);
    for (const blur *a = blurs; a < blurs + count; a++)
        for (const blur *b = a + 1; b < blurs + count && b->at[0] - a->at[0] < 1; b++) {
            const double x = b->at[0] - a->at[0], y = b->at[1] - a->at[1], z = b->at[2] - a->at[2];
            if (x * x + y * y + z * z < 0.999 && (a->index < 0) + (b->index < 0) == of_twins) {
                pair[0] = cgh_max(a->index, b->index);
                pair[1] = of_twins ? -1 - cgh_min(a->index, b->index) : cgh_min(a->index, b->index);
                return true;
            }
        }
    return false;
}

static void advise_on_overlaps(const cgh_adviser *adviser, blur *blurs, int64_t count) {
    const cgh_scene *scene = adviser->scene;
    int64_t pair[2];
    if (find_overlap(blurs, count, false, pair))
        cgh_warn(adviser, "far_field.spots",
                 "spots %" PRId64 " and %" PRId64
                 " are too close to resolve; this hologram needs about %.1f \u00B5m between them",
                 pair[1], pair[0],
                 1e6 * fmax(cgh_lit_spot_width(scene, scene->wavelength[0], CGH_X),
                            cgh_lit_spot_width(scene, scene->wavelength[0], CGH_Y)));
    if (!has_twin(scene) || has_lens(scene))
        return;
    for (int64_t i = 0; i < count; i++)
        blurs[count + i] =
            (blur){{-blurs[i].at[0], -blurs[i].at[1], -blurs[i].at[2]}, -1 - blurs[i].index};
    if (find_overlap(blurs, 2 * count, true, pair))
        cgh_warn(adviser, "far_field.spots",
                 "spot %" PRId64 " lies on the twin of spot %" PRId64
                 ", which such a hologram puts opposite it; keep the spots to one side of the axis",
                 pair[0], pair[1]);
}

cgh_status cgh_advise_on_spots(const cgh_adviser *adviser, const cgh_points *spots) {
    const cgh_scene *scene = adviser->scene;
    cgh_error *error = adviser->caller->error;
    for (int64_t i = 0; i < spots->count; i++) {
        if (check_reach(scene, spots->items[i].position, error) == CGH_OK)
            continue;
        cgh_add_context(error, "%s: far_field.spots: spot %" PRId64, scene->file, i);
        if (scene->far.spot_file.name && !spots->has_unit)
            cgh_append_message(error,
                               ". The file's bare numbers are metres, unless you give a `unit`");
        return CGH_INVALID;
    }
    blur *blurs = malloc(2 * (size_t)spots->count * sizeof *blurs);
    if (!blurs)
        return cgh_out_of_memory(error);
    int64_t lit = 0, on_axis = -1;
    for (int64_t i = 0; i < spots->count; i++) {
        const cgh_point *spot = &spots->items[i];
        if (spot->amplitude[0] + spot->amplitude[1] + spot->amplitude[2] == 0)
            continue;
        blurs[lit] = blur_of(scene, spot, i);
        if (fabs(steered(scene, CGH_X, spot->position[CGH_X])) < zero_order_radius(scene, CGH_X) &&
            fabs(steered(scene, CGH_Y, spot->position[CGH_Y])) < zero_order_radius(scene, CGH_Y) &&
            (scene->far.distance > 0 || fabs(blurs[lit].at[2]) < 1))
            on_axis = i;
        lit++;
    }
    if (on_axis >= 0 && !has_lens(scene))
        cgh_warn(adviser, "far_field.spots", "spot %" PRId64 " lies on the zero order, %s", on_axis,
                 ON_ZERO_ORDER);
    advise_on_overlaps(adviser, blurs, lit);
    free(blurs);
    return lit ? CGH_OK
               : cgh_fail(error, CGH_INVALID,
                          "%s: far_field.spots: expected a spot whose intensity is above 0",
                          scene->file);
}

/* ---- Pictures ---- */

/* A fit relies on every ray's phase. A direct picture only blurs, by four spots for each turn. */
static void advise_on_screen(const cgh_adviser *adviser, const cgh_bounds *bounds,
                             double spots_across) {
    const double error = cgh_screen_error(adviser->scene, bounds),
                 most = adviser->scene->optimize.method != CGH_DIRECT
                            ? 0.1
                            : fmax(2, spots_across / 100) / 4;
    if (error > most)
        cgh_warn(adviser, "far_field.distance",
                 "the screen is so near that the picture's corners will be worse than the report "
                 "and the views show; "
                 "move it to %.3g m at the same angles, or use a layer at a negative distance, "
                 "which is exact",
                 adviser->scene->far.distance * error / most);
}

cgh_status cgh_advise_on_far_picture(const cgh_adviser *adviser, const cgh_bounds *bounds) {
    const cgh_scene *scene = adviser->scene;
    cgh_error *error = adviser->caller->error;
    bool is_on_axis = !has_lens(scene);
    double widest_spot = 0;
    for (int side = 0; side < 4; side++) {
        const int axis = side % 2;
        double edge[3] = {0};
        edge[axis] = side < 2 ? bounds->high[axis] : bounds->low[axis];
        edge[!axis] = cgh_clamp(0, bounds->low[!axis], bounds->high[!axis]);
        if (check_reach(scene, edge, error) != CGH_OK) {
            cgh_add_context(error, "%s: far_field.image: its edge", scene->file);
            return CGH_INVALID;
        }
        const double radius = zero_order_radius(scene, axis);
        is_on_axis &= steered(scene, axis, bounds->low[axis]) < radius &&
                      steered(scene, axis, bounds->high[axis]) > -radius;
        widest_spot =
            fmax(widest_spot, cgh_lit_spot_width(scene, cgh_shortest_wavelength(scene), axis));
    }
    const double width = bounds->high[CGH_X] - bounds->low[CGH_X];
    if (width < 2 * widest_spot)
        cgh_warn(adviser, "far_field.width",
                 "the picture is too small to resolve; one spot is about %.1f \u00B5m wide",
                 widest_spot * 1e6);
    if (is_on_axis)
        cgh_warn(adviser, "far_field.center", "the picture's rectangle covers the zero order%s, %s",
                 has_twin(scene) ? " and some of its own twin" : "", ON_ZERO_ORDER);
    advise_on_screen(adviser, bounds, width / widest_spot);
    return CGH_OK;
}
