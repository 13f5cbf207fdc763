#include "advice.h"

#include <stdarg.h>
#include <stdio.h>

#include "propagate/geometry.h"

void cgh_warn(const cgh_adviser *adviser, const char *key, const char *format, ...) {
    cgh_error text;
    va_list arguments;
    va_start(arguments, format);
    cgh_format_message(&text, format, arguments);
    va_end(arguments);
    cgh_say(adviser->caller, CGH_WARNING, "%s: %s: %s", adviser->scene->file, key, text.message);
}

double cgh_steepest_slope(const cgh_scene *scene, int axis, double bandwidth) {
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
    return scene->model.file.name && scene->model.phase == CGH_RANDOM;
}

static void advise_on_aliasing(const cgh_adviser *adviser, int axis) {
    const cgh_scene *scene = adviser->scene;
    const double bandwidth = scene->bandwidth[axis],
                 spare = 0.5 - cgh_steepest_reference(scene, axis);
    if (is_direct(scene) && scene->reference[2] != 0 && bandwidth / 2 > spare &&
        (has_random_phase(scene) || (!scene->layer_count && !scene->model.file.name)))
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
        cgh_geometry_of(&limited, 0, path).reach[axis] / cgh_steepest_slope(scene, axis, bandwidth);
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
            asin(fmin(cgh_shortest_wavelength(scene) / (4 * scene->pitch[CGH_Y]), 0.5)) /
                CGH_DEGREE);
    if (is_direct(scene) && scene->subframes > 1 && !has_random_phase(scene))
        cgh_warn(adviser, "subframes",
                 "with no random phase and no `optimize`, they are all the same");
    advise_on_iris(adviser);
    for (int axis = 0; axis < 2; axis++)
        advise_on_aliasing(adviser, axis);
}

void cgh_advise_on_layer(const cgh_adviser *adviser, const cgh_layer_image *image, int index) {
    const cgh_layer *layer = image->layer;
    const cgh_text key = cgh_layer_key(adviser->scene, index);
    for (int which = 0; which < CGH_LAYER_FILES; which++)
        if (image->rasters[which].pages > 1)
            cgh_warn(adviser, key.text, "%s has several pages; the first is used",
                     cgh_layer_file(layer, which)->name);
    if (layer->depth.planes && cgh_nearest_distance(layer) == 0 && !is_direct(adviser->scene))
        cgh_warn(
            adviser, key.text,
            "phase cannot shape the light in the hologram's own plane; set near and far on one "
            "side of 0");
}

void cgh_advise_on_points(const cgh_adviser *adviser, const cgh_point *points, int64_t count) {
    const cgh_scene *scene = adviser->scene;
    int64_t dark = 0, black = 0;
    double least_distance = 0;
    for (const cgh_point *point = points; point < points + count; point++) {
        double needed = 0;
        for (int axis = 0; axis < 2; axis++) {
            const double outside = fabs(point->position[axis]) - cgh_side_length(scene, axis) / 2;
            needed = fmax(needed, outside / cgh_steepest_slope(scene, axis, 1));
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
