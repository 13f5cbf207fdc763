/* Lengths and angles: which values make sense. */
#include <math.h>

#include "scene.h"

/* From X-rays to ultrasound. Anything larger is a number whose unit was left out. */
static const double SMALLEST_SAMPLE = 1e-12, LARGEST_SAMPLE = 0.1;
/* Beyond this many wavelengths, a double no longer holds the phase to a milliradian. */
static const double MOST_WAVELENGTHS = 1e12;
static const double DEGREE = 3.14159265358979323846 / 180;

const char *const cgh_unit_names[] = {"nm", "um", "\u00B5m", "\u03BCm", "mm", "cm", "m", NULL};

double cgh_unit_metres(int unit) {
    static const double metres[] = {0, 1e-9, 1e-6, 1e-6, 1e-6, 1e-3, 1e-2, 1};
    return metres[unit];
}

static cgh_status check_sample(double metres, const char *likely_unit, cgh_error *error) {
    if (metres >= LARGEST_SAMPLE)
        return cgh_fail(error, CGH_INVALID,
                        "expected less than %g m. A bare number is in metres: did you mean "
                        "\"%g%s\"?",
                        LARGEST_SAMPLE, metres, likely_unit);
    if (!(metres >= SMALLEST_SAMPLE))
        return cgh_fail(error, CGH_INVALID, "expected a positive length, of %g m or more",
                        SMALLEST_SAMPLE);
    return CGH_OK;
}

cgh_status cgh_check_pitch(double metres, cgh_error *error) {
    return check_sample(metres, metres < 100 ? "um" : "nm", error);
}

cgh_status cgh_check_wavelength(double metres, cgh_error *error) {
    return check_sample(metres, metres < 20 ? "um" : "nm", error);
}

cgh_status cgh_check_distance(double metres, double wavelength, cgh_error *error) {
    if (!(fabs(metres) <= MOST_WAVELENGTHS * wavelength))
        return cgh_fail(error, CGH_INVALID, "expected a distance within %g m (%g wavelengths)",
                        MOST_WAVELENGTHS * wavelength, MOST_WAVELENGTHS);
    return CGH_OK;
}

double cgh_tilt_cycles(double degrees, double pitch, double wavelength) {
    return pitch * sin(degrees * DEGREE) / wavelength;
}

cgh_status cgh_check_angle(double degrees, double pitch, double wavelength, cgh_error *error) {
    if (fabs(degrees) < 90 && fabs(cgh_tilt_cycles(degrees, pitch, wavelength)) < 0.5)
        return CGH_OK;
    const double largest = asin(fmin(wavelength / (2 * pitch), 1)) / DEGREE;
    return cgh_fail(error, CGH_INVALID,
                    "expected an angle under %.4g\u00B0 either way, the largest that this pitch "
                    "can carry at this wavelength",
                    largest);
}

cgh_status cgh_check_point(const cgh_point *point, double wavelength, cgh_error *error) {
    for (int i = 0; i < 3; i++) {
        CGH_TRY(cgh_check_distance(point->position[i], wavelength, error));
        if (!(point->amplitude[i] >= 0 && point->amplitude[i] <= 1e9))
            return cgh_fail(error, CGH_INVALID, "expected an amplitude from 0 to 1e9");
    }
    if (!isfinite(point->phase))
        return cgh_fail(error, CGH_INVALID, "expected a finite phase");
    if (fabs(point->position[2]) < SMALLEST_SAMPLE)
        return cgh_fail(error, CGH_INVALID,
                        "expected a point off the hologram's plane, not at z = 0");
    return CGH_OK;
}

double cgh_carrier_cycles(const cgh_scene *scene, int colour, int axis) {
    const double *place = scene->reference, wavelength = scene->wavelength[colour];
    if (place[2] == 0)
        return cgh_tilt_cycles(scene->angle[axis], scene->pitch[axis], wavelength);
    return scene->pitch[axis] / wavelength * place[axis] /
           copysign(hypot(hypot(place[0], place[1]), place[2]), place[2]);
}

/* The reference wave is steepest along an axis at the pixel farthest from it on that axis and
 * nearest on the other. */
static void find_steepest_pixel(const cgh_scene *scene, int axis, double *along, double *across) {
    double farthest[2], nearest[2];
    for (int i = 0; i < 2; i++) {
        const int64_t centre = scene->size[i] / 2;
        const double low = -(double)centre * scene->pitch[i] - scene->reference[i];
        const double high = low + (double)(scene->size[i] - 1) * scene->pitch[i];
        farthest[i] = fmax(-low, high);
        nearest[i] = fmax(fmax(low, -high), 0);
    }
    *along = farthest[axis];
    *across = nearest[!axis];
}

double cgh_least_carrier(const cgh_scene *scene) {
    double least = HUGE_VAL;
    for (int colour = 0; colour < scene->colours; colour++)
        least = fmin(least, hypot(cgh_carrier_cycles(scene, colour, CGH_X),
                                  cgh_carrier_cycles(scene, colour, CGH_Y) * scene->pitch[CGH_X] /
                                      scene->pitch[CGH_Y]));
    return least;
}

double cgh_steepest_reference(const cgh_scene *scene, int axis) {
    double along, across;
    find_steepest_pixel(scene, axis, &along, &across);
    return scene->pitch[axis] / cgh_shortest_wavelength(scene) * along /
           hypot(hypot(along, across), scene->reference[2]);
}

cgh_status cgh_check_reference(const cgh_scene *scene, cgh_error *error) {
    const double *place = scene->reference, wavelength = cgh_shortest_wavelength(scene);
    CGH_TRY(cgh_check_point(&(cgh_point){.position = {place[0], place[1], place[2]}}, wavelength,
                            error));
    double steepest = 0, least = 0;
    for (int axis = 0; axis < 2; axis++) {
        double along, across;
        find_steepest_pixel(scene, axis, &along, &across);
        const double range = along * 2 * scene->pitch[axis] / wavelength;
        least = fmax(least, sqrt(fmax(range * range - along * along - across * across, 0)));
        steepest = fmax(steepest, cgh_steepest_reference(scene, axis));
    }
    if (steepest <= 0.5)
        return CGH_OK;
    return cgh_fail(error, CGH_INVALID,
                    "its fringes reach %.3f cycles a pixel at the edge; expected at most 0.5, "
                    "which a distance of %.4g mm or more gives",
                    steepest, least * 1.001e3);
}
