#include "advice.h"

#include <stdarg.h>
#include <stdio.h>

#include "propagate/geometry.h"

static const double DEGREE = M_PI / 180;
/* A dim rim is worth a warning when it is this dim, and this much of the layer's extent. */
static const double DIM_RIM = 0.75, WIDE_RIM = 0.1;

void cgh_warn(const cgh_adviser *adviser, const char *key, const char *format, ...) {
    cgh_error text;
    va_list arguments;
    va_start(arguments, format);
    cgh_format_message(&text, format, arguments);
    va_end(arguments);
    cgh_say(adviser->caller, CGH_WARNING, "%s: %s: %s", adviser->scene->file, key, text.message);
}

/* The slope of the steepest ray that a fraction of the band holds. */
static double steepest_slope(const cgh_scene *scene, int axis, double bandwidth) {
    double sine = 0;
    for (int colour = 0; colour < scene->colours; colour++)
        sine = fmax(sine, bandwidth * scene->wavelength[colour] / (2 * scene->pitch[axis]));
    return sine < 1 ? sine / sqrt(1 - sine * sine) : HUGE_VAL;
}

/* An optimiser filters nothing, and evens out the light by itself. */
static bool is_direct(const cgh_scene *scene) {
    return scene->optimize.method == CGH_DIRECT;
}

static bool has_random_phase(const cgh_scene *scene) {
    for (int i = 0; i < scene->layer_count; i++)
        if (scene->layers[i].phase == CGH_RANDOM)
            return true;
    return false;
}

static void advise_on_aliasing(const cgh_adviser *adviser, int axis) {
    const cgh_scene *scene = adviser->scene;
    const double bandwidth = scene->bandwidth[axis],
                 spare = 0.5 - cgh_steepest_reference(scene, axis);
    if (is_direct(scene) && scene->reference[2] != 0 && bandwidth / 2 > spare &&
        (has_random_phase(scene) || !scene->layer_count))
        cgh_warn(adviser, "reference",
                 "towards the edges its fringes and the object's together alias along %c; set "
                 "off_axis.bandwidth to %.3g or less",
                 "xy"[axis], floor(2000 * spare) / 1000);
    if (scene->band_limit)
        return;
    const double path = cgh_longest_path(scene);
    cgh_scene limited = *scene;
    limited.band_limit = true;
    const double farthest =
        cgh_geometry_of(&limited, 0, path).reach[axis] / steepest_slope(scene, axis, bandwidth);
    if (path > farthest)
        cgh_warn(adviser, "band_limit",
                 "without it, fringes alias along %c beyond %.3g mm, and the light travels %.3g mm",
                 "xy"[axis], farthest * 1e3, path * 1e3);
}

static void advise_on_iris(const cgh_adviser *adviser) {
    const cgh_scene *scene = adviser->scene;
    if (cgh_is_real(scene->encoding) && cgh_least_carrier(scene) < 0.99 * scene->iris / 2)
        cgh_warn(
            adviser, "iris",
            "it passes the zero order and some of the twin image; move it with off_axis.angle, or "
            "make it smaller");
}

void cgh_advise_on_scene(const cgh_adviser *adviser) {
    const cgh_scene *scene = adviser->scene;
    const char *encoding = cgh_encoding_names[scene->encoding];
    if (scene->bits_given && scene->encoding == CGH_COMPLEX)
        cgh_warn(adviser, "bits", "a complex field is stored as floats, not in %d bits",
                 scene->bits_given);
    else if (scene->bits_given && scene->bits_given != scene->bits)
        cgh_warn(adviser, "bits", "the encoding \"%s\" has one bit, not %d", encoding,
                 scene->bits_given);
    if (scene->scale > 0 && !cgh_uses_scale(scene))
        cgh_warn(adviser, "scale", "the encoding \"%s\" does not use it", encoding);
    const bool has_carrier =
        scene->angle[CGH_X] != 0 || scene->angle[CGH_Y] != 0 || scene->reference[2] != 0;
    cgh_advise_on_patterns(adviser);
    if (scene->far.present || !cgh_has_objects(scene))
        return;
    if (scene->optimize.method != CGH_BINARY_SEARCH && cgh_is_real(scene->encoding) &&
        !has_carrier && scene->iris == 0 && !has_random_phase(scene))
        cgh_warn(
            adviser, "off_axis",
            "with no carrier and no random phase, the sideband filter takes most of the picture; "
            "set off_axis.angle to [0, %.3g]",
            asin(fmin(cgh_shortest_wavelength(scene) / (4 * scene->pitch[CGH_Y]), 0.5)) / DEGREE);
    if (is_direct(scene) && scene->subframes > 1 && !has_random_phase(scene))
        cgh_warn(adviser, "subframes",
                 "with no random phase and no `optimize`, they are all the same");
    advise_on_iris(adviser);
    for (int axis = 0; axis < 2; axis++)
        advise_on_aliasing(adviser, axis);
}

/* How much of a cone of half-width `spread` about `place` falls on the hologram. */
static double caught(double place, double spread, double half_size) {
    return fmax(fmin(place + spread, half_size) - fmax(place - spread, -half_size), 0);
}

/* Lengths of the layer's rectangle, from the hologram's centre. */
static void find_edges(const cgh_layer_image *image, int axis, double edges[2]) {
    const cgh_span covered = image->placement[axis].covered;
    edges[0] =
        ((double)covered.first - (double)image->scene->size[axis] / 2) * image->scene->pitch[axis];
    edges[1] = edges[0] + (double)covered.count * image->scene->pitch[axis];
}

static bool advise_on_aperture(const cgh_adviser *adviser, const cgh_layer_image *image,
                               const char *key, int axis, double distance) {
    const cgh_scene *scene = adviser->scene;
    const double half_size = (double)scene->size[axis] * scene->pitch[axis] / 2;
    const double slope = steepest_slope(scene, axis,
                                        scene->iris > 0 ? fmin(scene->iris, scene->bandwidth[axis])
                                                        : scene->bandwidth[axis]),
                 spread = distance * slope;
    double edges[2];
    find_edges(image, axis, edges);
    const double outer = fmax(-edges[0], edges[1]), inner = fmax(fmax(edges[0], -edges[1]), 0);
    const double share = caught(outer, spread, half_size) / caught(inner, spread, half_size);
    const double even = fabs(half_size - spread);
    if (!(share < DIM_RIM && outer - even > WIDE_RIM * (edges[1] - edges[0])))
        return false;
    cgh_warn(
        adviser, key,
        "the hologram cannot light it evenly: its edge in %c gets %.0f%% of the light of its "
        "brightest part. It is even within %.3g mm of the axis, or at a distance beyond %.3g mm",
        "xy"[axis], 100 * share, even * 1e3, (half_size + outer) / slope * 1e3);
    return true;
}

/* Image and twin leave at the carrier's angle and its negative. */
static void advise_on_twin(const cgh_adviser *adviser, const cgh_layer_image *image,
                           const char *key, double distance) {
    const cgh_scene *scene = adviser->scene;
    double extents[2];
    for (int axis = 0; axis < 2; axis++) {
        double edges[2];
        find_edges(image, axis, edges);
        extents[axis] = edges[1] - edges[0];
        const double sine =
            fabs(cgh_carrier_cycles(scene, 0, axis)) * scene->wavelength[0] / scene->pitch[axis];
        if (2 * distance * tan(asin(sine)) >= extents[axis])
            return;
    }
    const int axis =
        fabs(cgh_carrier_cycles(scene, 0, CGH_X)) > fabs(cgh_carrier_cycles(scene, 0, CGH_Y))
            ? CGH_X
            : CGH_Y;
    const double needed = atan2(extents[axis], 2 * distance) / DEGREE,
                 shortest = cgh_shortest_wavelength(scene);
    const double midway = asin(fmin(shortest / (4 * scene->pitch[axis]), 0.5));
    if (cgh_check_angle(needed, scene->pitch[axis], shortest, NULL) == CGH_OK)
        cgh_warn(adviser, key,
                 "its twin image overlaps it; a carrier of more than %.3g\u00B0 in %c parts them",
                 needed, "xy"[axis]);
    else
        cgh_warn(
            adviser, key,
            "its twin image overlaps it; a carrier of %.3g\u00B0 in %c and a distance beyond %.3g "
            "mm part them",
            midway / DEGREE, "xy"[axis], extents[axis] / (2 * tan(midway)) * 1e3);
}

void cgh_advise_on_layer(const cgh_adviser *adviser, const cgh_layer_image *image, int index) {
    const cgh_layer *layer = image->layer;
    const cgh_text key = cgh_layer_key(adviser->scene, index);
    if (image->placement[CGH_X].is_cut || image->placement[CGH_Y].is_cut)
        cgh_warn(adviser, key.text, "%s reaches outside the hologram, and is cut",
                 layer->image.name);
    for (int which = 0; which < CGH_LAYER_FILES; which++)
        if (image->rasters[which].pages > 1)
            cgh_warn(adviser, key.text, "%s has several pages; the first is used",
                     cgh_layer_file(layer, which)->name);
    const cgh_depth *depth = &layer->depth;
    const double nearest = cgh_nearest_distance(layer);
    const double farthest = depth->planes ? fmax(-depth->near, depth->far) : nearest;
    if (depth->planes && nearest == 0 && !is_direct(adviser->scene))
        cgh_warn(
            adviser, key.text,
            "phase cannot shape the light in the hologram's own plane; set near and far on one "
            "side of 0");
    for (int axis = 0; axis < 2 && layer->phase == CGH_RANDOM && is_direct(adviser->scene); axis++)
        if (advise_on_aperture(adviser, image, key.text, axis, farthest))
            break;
    if (cgh_is_real(adviser->scene->encoding) && adviser->scene->iris == 0)
        advise_on_twin(adviser, image, key.text, nearest);
}

void cgh_advise_on_points(const cgh_adviser *adviser, const cgh_point *points, int64_t count) {
    const cgh_scene *scene = adviser->scene;
    int64_t dark = 0, black = 0;
    double least_distance = 0;
    for (const cgh_point *point = points; point < points + count; point++) {
        double needed = 0;
        for (int axis = 0; axis < 2; axis++) {
            const double outside =
                fabs(point->position[axis]) - (double)scene->size[axis] * scene->pitch[axis] / 2;
            needed = fmax(needed, outside / steepest_slope(scene, axis, 1));
        }
        dark += fabs(point->position[2]) < needed;
        least_distance = fmax(least_distance, needed);
        black += point->amplitude[0] + point->amplitude[1] + point->amplitude[2] == 0;
    }
    if (black == count)
        cgh_warn(adviser, "points",
                 "all are dark, and give no light: each has an amplitude of 0 or is black");
    if (dark)
        cgh_warn(
            adviser, "points",
            "%lld of %lld lie so far to the side that their fringes alias, and give no light. "
            "Bare numbers are metres, unless a file has a `unit`; all would shine from %.3g mm",
            (long long)dark, (long long)count, least_distance * 1e3);
}
