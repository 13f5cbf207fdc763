#include "feedback.h"

#include <stdlib.h>

#include "formats/array.h"
#include "sources/far_picture.h"
#include "sources/point_list.h"
#include "sources/spot_source.h"
#include "targets.h"

/* Bounds on the amplitude's gain, in one round and in all. They keep a dead spot or a blocked
 * corner from taking all the light. */
static const double MOST_IN_A_ROUND = 2, MOST_IN_ALL = 4;
/* Stray light and noise swamp a picture's darkest parts, so this share of its root mean square
 * amplitude is added to both sides of a ratio. */
static const double DARKNESS = 0.1;
/* Gains for detail that the light cannot show would grow in every round, and ring. So they are
 * blurred, with this standard deviation in grains. */
static const double BLUR = 0.3, LEAST_BLUR_PIXELS = 0.5;
/* Fine gains correct one hologram's own faults. Only what is smooth over this share of the image's
 * side is the bench's alone, and lasts for other pictures. */
static const double LASTING_BLUR = 0.04;
/* Where a picture has less than these shares of its mean intensity, gains fade to 1. */
static const double FAINT = 0.01, LASTING_FAINT = 0.1;

cgh_gains cgh_gains_for(const cgh_sources *sources) {
    const cgh_scene *scene = sources->scene;
    const cgh_far_picture *far = sources->states[CGH_FAR_PICTURE_SOURCE];
    const cgh_spot_set *set = sources->states[CGH_SPOT_SOURCE];
    cgh_gains gains = {.colours = scene->colours};
    if (cgh_has_spots(scene))
        return (cgh_gains){{set->spots.count, 1}, .colours = scene->colours};
    if (!scene->far.present && (scene->layer_count != 1 || cgh_scene_depth(scene)))
        return gains;
    const cgh_layer_image *near = scene->far.present ? NULL : &cgh_layers_of(sources)->image;
    const cgh_raster *image = near ? &near->rasters[CGH_PICTURE] : &far->map.raster;
    for (int axis = 0; axis < 2; axis++) {
        const double pixels = (double)(gains.size[axis] = axis ? image->height : image->width);
        gains.grain[axis] =
            near ? pixels / near->placement[axis].extent / (scene->iris > 0 ? scene->iris : 1)
                 : pixels * cgh_lit_spot_width(scene, scene->wavelength[0], axis) /
                       (far->bounds.high[axis] - far->bounds.low[axis]);
    }
    return gains;
}

/* ---- The intensities wanted: a sheet for each colour, of pairs whose second is above 0 where the
 * light matters ---- */

static cgh_status refuse_change(cgh_error *error) {
    return cgh_fail(error, CGH_INVALID, "the scene's file has changed since the last run");
}

static cgh_status read_spots(const cgh_scene *scene, int64_t count, double *pairs,
                             cgh_error *error) {
    cgh_points spots;
    cgh_status status = cgh_spots_load(scene, &(cgh_caller){.error = error}, &spots);
    if (status == CGH_OK && spots.count != count)
        status = refuse_change(error);
    for (int64_t i = 0; status == CGH_OK && i < scene->colours * count; i++)
        pairs[2 * i] = pairs[2 * i + 1] = pow(spots.items[i % count].amplitude[i / count], 2);
    free(spots.items);
    return status;
}

static cgh_status read_image(const cgh_scene *scene, const int64_t size[2], double *pairs,
                             cgh_error *error) {
    const cgh_far_target *far = &scene->far;
    const cgh_layer *layer = scene->layers;
    cgh_light_map map = {far->present ? &far->image : &layer->image,
                         far->present ? far->values : layer->values,
                         far->present ? far->white : layer->white,
                         scene->colours,
                         .has_gaps = far->present,
                         .real = CGH_FLOAT64};
    cgh_status status = cgh_light_map_survey(&map, error);
    if (status == CGH_OK && (map.raster.width != size[CGH_X] || map.raster.height != size[CGH_Y]))
        status = refuse_change(error);
    cgh_light_map_limit(&map, (double[]){HUGE_VAL, HUGE_VAL}, &(cgh_needs){0});
    if (status == CGH_OK)
        status = cgh_light_map_load(&map, pairs, 0, error);
    cgh_light_map_free(&map);
    return status;
}

/* ---- The measurement ---- */

static cgh_status check_shape(const cgh_scene *scene, const int64_t size[2],
                              const cgh_array *measured, cgh_error *error) {
    cgh_array expected = {0};
    if (!cgh_has_spots(scene))
        cgh_add_axis(&expected, size[CGH_Y]);
    cgh_add_axis(&expected, size[CGH_X]);
    if (scene->colours > 1)
        cgh_add_axis(&expected, scene->colours);
    if (cgh_have_one_shape(measured, &expected) && cgh_array_type(measured).kind != 'c')
        return CGH_OK;
    return cgh_fail(error, CGH_INVALID,
                    "the measurement: found '%s' in the shape %s; expected real intensities in the "
                    "shape %s, %s",
                    measured->dtype, cgh_shape_text(measured).message,
                    cgh_shape_text(&expected).message,
                    cgh_has_spots(scene) ? "in the order of the scene's spots"
                                         : "registered to the scene's image");
}

/* Replaces each pair by the amplitudes wanted and found. The second is NaN where it says nothing.
 */
static cgh_status take_amplitudes(const cgh_array *measured, int colour, int colours, int64_t count,
                                  double *pairs, cgh_error *error) {
    const cgh_number_type type = cgh_array_type(measured);
    for (int64_t i = 0; i < count; i++, pairs += 2) {
        const double found =
            cgh_number_at(type, cgh_array_item(measured, measured->axes, i * colours + colour));
        if (fabs(found) > 1e100)
            return cgh_fail(error, CGH_INVALID,
                            "the measurement: found %g; expected finite intensities, or NaN for "
                            "those that were not measured",
                            found);
        pairs[0] = sqrt(pairs[0]);
        /* Subtracting a background leaves some values below zero. */
        pairs[1] = pairs[1] > 0 && !isnan(found) ? sqrt(fmax(found, 0)) : (double)NAN;
    }
    return CGH_OK;
}

static cgh_status correct(const double *pairs, int64_t count, double darkness, double strength,
                          const float *used, float *next, cgh_error *error) {
    double wanted = 0, overlap = 0, known = 0;
    for (int64_t i = 0; i < count; i++) {
        if (isnan(pairs[2 * i + 1]))
            continue;
        wanted += pairs[2 * i] * pairs[2 * i];
        overlap += pairs[2 * i] * pairs[2 * i + 1];
        known++;
    }
    if (known == 0 || (wanted > 0 && overlap == 0))
        return cgh_fail(error, CGH_INVALID,
                        "the measurement: found no light where the scene wants some");
    const double scale = wanted / overlap, least = darkness * sqrt(wanted / known);
    for (int64_t i = 0; i < count; i++) {
        const double ratio = (pairs[2 * i] + least) / (scale * pairs[2 * i + 1] + least),
                     step =
                         isnan(ratio) ? 1 : cgh_clamp(ratio, 1 / MOST_IN_A_ROUND, MOST_IN_A_ROUND),
                     gain = (used ? sqrt((double)used[i]) : 1) * pow(step, strength);
        next[i] = (float)pow(cgh_clamp(gain, 1 / MOST_IN_ALL, MOST_IN_ALL), 2);
    }
    return CGH_OK;
}

/* Of pairs, by an exponential decay each way with this standard deviation. */
static void blur_along(const int64_t size[2], int axis, double width, double *pairs) {
    const double variance = width * width,
                 keep = (variance + 1 - sqrt(2 * variance + 1)) / variance;
    const int64_t step = 2 * (axis ? size[CGH_X] : 1), end = (size[axis] - 1) * step;
    for (int64_t line = 0; line < 2 * size[!axis]; line++) {
        double *values = pairs + line % 2 + line / 2 * (axis ? 2 : 2 * size[CGH_X]);
        for (int64_t i = step; i <= end; i += step)
            values[i] += keep * (values[i - step] - values[i]);
        for (int64_t i = end - step; i >= 0; i -= step)
            values[i] += keep * (values[i + step] - values[i]);
    }
}

/* Averages the gains' logarithms. Each counts by the light that it acts on, which is the first of
 * its `amplitudes`. `work` has room for as many pairs. */
static void smooth(const int64_t size[2], const double widths[2], double faint,
                   const double *amplitudes, const float *gains, float *smoothed, double *work) {
    const int64_t count = size[CGH_X] * size[CGH_Y];
    double mean = 0;
    for (int64_t i = 0; i < count; i++) {
        mean += work[2 * i] = pow(amplitudes[2 * i], 2);
        work[2 * i + 1] = work[2 * i] * log((double)gains[i]);
    }
    mean /= (double)count;
    for (int axis = 0; axis < 2; axis++)
        blur_along(size, axis, fmax(widths[axis], LEAST_BLUR_PIXELS), work);
    for (int64_t i = 0; i < count; i++)
        smoothed[i] = mean > 0 ? (float)exp(work[2 * i + 1] / (work[2 * i] + faint * mean)) : 1;
}

static void smooth_picture(cgh_gains *gains, int64_t first, const double *amplitudes,
                           double *work) {
    const int64_t *size = gains->size;
    float *values = gains->values + first;
    smooth(size, (double[]){LASTING_BLUR * (double)size[CGH_X], LASTING_BLUR * (double)size[CGH_Y]},
           LASTING_FAINT, amplitudes, values, gains->lasting + first, work);
    smooth(size, (double[]){BLUR * gains->grain[CGH_X], BLUR * gains->grain[CGH_Y]}, FAINT,
           amplitudes, values, values, work);
}

cgh_status cgh_next_gains(const cgh_scene *scene, const cgh_gains *used, const cgh_array *measured,
                          double strength, cgh_gains *next, cgh_error *error) {
    const int64_t count = used->size[CGH_X] * used->size[CGH_Y];
    *next = *used;
    next->lasting = next->values = NULL;
    if (count == 0)
        return cgh_fail(error, CGH_INVALID,
                        "%s: a camera shows one plane; expected a scene of spots, of a picture in "
                        "the far field or of one layer",
                        scene->file);
    CGH_TRY(check_shape(scene, used->size, measured, error));
    const int64_t total = count * scene->colours;
    double *pairs = calloc((size_t)(total + count), 2 * sizeof *pairs);
    next->lasting = calloc((size_t)total, 2 * sizeof *next->lasting);
    next->values = next->lasting && !cgh_has_spots(scene) ? next->lasting + total : next->lasting;
    cgh_status status = !pairs || !next->values ? cgh_out_of_memory(error)
                        : cgh_has_spots(scene)  ? read_spots(scene, count, pairs, error)
                                                : read_image(scene, used->size, pairs, error);
    for (int colour = 0; status == CGH_OK && colour < scene->colours; colour++) {
        const int64_t first = colour * count;
        status = take_amplitudes(measured, colour, scene->colours, count, pairs + 2 * first, error);
        if (status == CGH_OK)
            status =
                correct(pairs + 2 * first, count, cgh_has_spots(scene) ? 0 : DARKNESS, strength,
                        used->values ? used->values + first : NULL, next->values + first, error);
        if (status == CGH_OK && !cgh_has_spots(scene))
            smooth_picture(next, first, pairs + 2 * first, pairs + 2 * total);
    }
    free(pairs);
    return status;
}

void cgh_advise_on_gains(const cgh_gains *used, const cgh_gains *next, const cgh_scene *scene,
                         cgh_caller *caller) {
    const int64_t spots = cgh_has_spots(scene) ? next->size[CGH_X] : 0;
    for (int64_t i = 0; i < spots * next->colours; i++) {
        const double gain = sqrt((double)next->values[i]),
                     before = used->values ? sqrt((double)used->values[i]) : 1;
        if (gain > 0.999 * fmin(before * MOST_IN_A_ROUND, MOST_IN_ALL)) {
            cgh_say(
                caller, CGH_WARNING,
                "the measurement: spot %lld, counted from 0, is far too dim, and its gain takes "
                "light from the others. Give NaN for a spot that the camera cannot see",
                (long long)(i % spots));
            return;
        }
    }
}
