/* Puts a view's optics and encoding in place of those of a hologram's recipe. */
#include <math.h>
#include <string.h>

#include "base/names.h"
#include "hologram.h"

static cgh_status blame(const char *name, double value, cgh_status status, cgh_error *error) {
    if (status != CGH_OK)
        cgh_add_context(error, "%s: found %g", name, value);
    return status;
}

static void keep_carriers(cgh_opened *hologram) {
    for (int colour = 0; colour < hologram->scene->colours; colour++) {
        hologram->carriers[colour] = cgh_carrier_of(hologram->scene, colour);
        for (int axis = 0; axis < 2; axis++)
            hologram->cycles[colour][axis] = cgh_carrier_cycles(hologram->scene, colour, axis);
    }
}

static cgh_status replace_optics(cgh_opened *hologram, const cgh_view *view,
                                 const cgh_caller *caller) {
    cgh_error *error = caller->error;
    cgh_scene *scene = hologram->scene;
    /* The recipe's carrier is in the pixels, whatever light they are shown in. A far field is seen
     * with all its tilts. */
    if (hologram->recipe && !scene->far.present)
        keep_carriers(hologram);
    if (view->wavelength != 0 && scene->colours > 1)
        return cgh_fail(error, CGH_INVALID, "%s: it has three wavelengths; expected no %s",
                        hologram->path, CGH_NAME(caller, "wavelength"));
    if (view->wavelength != 0)
        scene->wavelength[0] = view->wavelength;
    const double shortest = cgh_shortest_wavelength(scene);
    CGH_TRY(blame("wavelength", shortest, cgh_check_wavelength(shortest, error), error));
    for (int axis = 0; axis < 2; axis++) {
        if (view->pitch[CGH_X] != 0)
            scene->pitch[axis] = view->pitch[view->pitch[axis] != 0 ? axis : CGH_X];
        const double pitch = scene->pitch[axis];
        CGH_TRY(blame("pitch", pitch, cgh_check_pitch(pitch, error), error));
        const double angle = view->angle ? view->angle[axis] : 0,
                     viewpoint = view->viewpoint ? view->viewpoint[axis] : 0;
        CGH_TRY(blame("angle", angle, cgh_check_angle(angle, pitch, shortest, error), error));
        CGH_TRY(
            blame("view", viewpoint, cgh_check_angle(viewpoint, pitch, shortest, error), error));
    }
    if (!(view->iris <= 1) || (view->iris > 0 && view->as_lit))
        return cgh_fail(error, CGH_INVALID,
                        "expected an %s of at most 1, and none with %s, which filters nothing",
                        CGH_NAME(caller, "iris"), CGH_NAME(caller, "as_lit"));
    if (view->iris != 0 || view->as_lit)
        scene->iris = fmax(view->iris, 0);
    if (view->angle) {
        memcpy(scene->angle, view->angle, sizeof scene->angle);
        scene->reference[2] = 0;
        keep_carriers(hologram);
    }
    for (size_t i = 0; i < view->distance_count; i++)
        CGH_TRY(blame("distance", view->distances[i],
                      cgh_check_distance(view->distances[i], shortest, error), error));
    return CGH_OK;
}

static double size_of_far_field(const cgh_scene *scene) {
    return scene->wavelength[0] * cgh_far_length(scene) / scene->pitch[CGH_X];
}

static cgh_status replace_lens(cgh_opened *hologram, const cgh_view *view,
                               const cgh_caller *caller) {
    cgh_far_target *far = &hologram->scene->far;
    hologram->lacks_far_field = !far->present;
    if (view->focal_length == 0)
        return view->far_field && !far->present
                   ? cgh_fail(caller->error, CGH_INVALID, "%s: it names no lens, so give the %s",
                              hologram->path, CGH_NAME(caller, "focal_length"))
                   : CGH_OK;
    if (!(view->focal_length >= 1e-12 && view->focal_length <= 1e6))
        return cgh_fail(caller->error, CGH_INVALID,
                        "%s: found %g; expected a positive length, up to 1e+06 m",
                        CGH_NAME(caller, "focal_length"), view->focal_length);
    far->present = true;
    far->focal_length = view->focal_length;
    far->distance = 0;
    return CGH_OK;
}

static cgh_status replace_encoding(cgh_opened *hologram, const cgh_view *view, cgh_error *error) {
    cgh_scene *scene = hologram->scene;
    const cgh_raster *raster = &hologram->raster;
    if (view->encoding) {
        const int index = cgh_find_name(cgh_encoding_names, view->encoding);
        if (index < 0)
            return cgh_fail(error, CGH_INVALID,
                            "encoding: found \"%s\"; expected phase, complex, double-phase, "
                            "amplitude, binary or binary-phase",
                            view->encoding);
        scene->encoding = (cgh_encoding)index;
    }
    const bool has_levels = cgh_sample_is_integer(raster->sample);
    if (view->bits)
        scene->bits = view->bits;
    hologram->has_given_bits = view->bits;
    if (view->bits &&
        (view->bits < 1 || view->bits > CGH_MOST_BITS || cgh_sample_is_complex(raster->sample)))
        return cgh_fail(error, CGH_INVALID, "bits: found %d; expected 1 to %d, and real samples",
                        view->bits, CGH_MOST_BITS);
    if ((scene->encoding == CGH_COMPLEX) != cgh_sample_is_complex(raster->sample) ||
        (raster->sample == CGH_UINT32 && !view->bits) || (has_levels && scene->bits > raster->bits))
        return cgh_fail(error, CGH_INVALID, "%s: found %d-bit %s samples; expected %s",
                        hologram->path, raster->bits,
                        has_levels                              ? "integer"
                        : cgh_sample_is_complex(raster->sample) ? "complex"
                                                                : "float",
                        scene->encoding == CGH_COMPLEX
                            ? "complex ones, for the complex encoding"
                            : "floats, or levels of up to 16 bits with room for `bits`");
    /* Floats are used as they are stored. */
    if (!has_levels)
        scene->precision = raster->sample == CGH_FLOAT64 || raster->sample == CGH_COMPLEX128
                               ? HIFFT_DOUBLE
                               : HIFFT_SINGLE;
    return CGH_OK;
}

cgh_status cgh_apply_view(cgh_opened *hologram, const cgh_view *view, const cgh_caller *caller) {
    cgh_error *error = caller->error;
    if (!hologram->recipe &&
        (view->pitch[CGH_X] == 0 || view->wavelength == 0 ||
         (view->distance_count == 0 && !view->far_field && view->focal_length == 0)))
        return cgh_fail(error, CGH_INVALID,
                        "%s: it has no recipe, so give its %s, its %s and the distance %s",
                        hologram->path, CGH_NAME(caller, "pitch"), CGH_NAME(caller, "wavelength"),
                        CGH_NAME(caller, "distances"));
    CGH_TRY(replace_encoding(hologram, view, error));
    const double own_size = size_of_far_field(hologram->scene);
    CGH_TRY(replace_lens(hologram, view, caller));
    CGH_TRY(replace_optics(hologram, view, caller));
    hologram->target_scale = own_size > 0 ? size_of_far_field(hologram->scene) / own_size : 1;
    return CGH_OK;
}
