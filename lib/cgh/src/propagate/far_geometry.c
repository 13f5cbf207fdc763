#define CGH_DOUBLE
#include "far_geometry.h"

#include "ops/formulas/far.h"

/* A Gaussian's spots are as wide as those of an opening of this many waists. */
static const double OPENING_WAISTS = 2.4;

double cgh_sine_to(const cgh_scene *scene, const double place[3], int axis) {
    return place[axis] / (scene->far.distance > 0 ? hypot(hypot(place[CGH_X], place[CGH_Y]),
                                                          scene->far.distance + place[2])
                                                  : scene->far.focal_length);
}

double cgh_spot_turns(const cgh_scene *scene, double wavelength, const double spot[3], double x,
                      double y) {
    const double length = cgh_far_length(scene), square = x * x + y * y,
                 product = spot[CGH_X] * x + spot[CGH_Y] * y, z = length + spot[2];
    if (scene->far.distance == 0)
        return length > 0 ? (product + spot[2] * square / (2 * length)) / (wavelength * length) : 0;
    const double central = spot[CGH_X] * spot[CGH_X] + spot[CGH_Y] * spot[CGH_Y] + z * z;
    return (2 * product - square) / (sqrt(central - 2 * product + square) + sqrt(central)) /
           wavelength;
}

double cgh_steering(const cgh_scene *scene, int axis) {
    double sine = 0;
    for (int i = 0; i < scene->pattern_count; i++)
        sine += cgh_tilt_cycles(scene->patterns[i].grating[axis], 1, 1);
    return sine;
}

double cgh_curved_turns(const cgh_scene *scene, double wavelength, const double spot[3], double x,
                        double y) {
    return cgh_spot_turns(scene, wavelength, spot, x, y) -
           (cgh_sine_to(scene, spot, CGH_X) * x + cgh_sine_to(scene, spot, CGH_Y) * y) / wavelength;
}

double cgh_screen_error(const cgh_scene *scene, const cgh_bounds *bounds) {
    const double wavelength = cgh_shortest_wavelength(scene);
    double centre[3] = {0}, half[2], worst = 0;
    for (int axis = 0; axis < 2; axis++) {
        centre[axis] = (bounds->low[axis] + bounds->high[axis]) / 2;
        half[axis] =
            wavelength * cgh_far_length(scene) / cgh_lit_spot_width(scene, wavelength, axis) / 2;
    }
    for (int i = 0; i < 16 && scene->far.distance > 0; i++) {
        const double place[3] = {(i & 1 ? bounds->high : bounds->low)[CGH_X],
                                 (i & 2 ? bounds->high : bounds->low)[CGH_Y]},
                     x = i & 4 ? half[CGH_X] : -half[CGH_X], y = i & 8 ? half[CGH_Y] : -half[CGH_Y];
        worst = fmax(worst, fabs(cgh_curved_turns(scene, wavelength, place, x, y) -
                                 cgh_curved_turns(scene, wavelength, centre, x, y)));
    }
    return worst;
}

double cgh_far_reach(const cgh_scene *scene, int axis) {
    const double sine = fmin(cgh_shortest_wavelength(scene) / (2 * scene->pitch[axis]), 1);
    return cgh_far_length(scene) * (scene->far.distance > 0 ? sine / sqrt(1 - sine * sine) : sine);
}

double cgh_spot_width(const cgh_scene *scene, double wavelength, int axis) {
    return wavelength * cgh_far_length(scene) / cgh_side_length(scene, axis);
}

double cgh_lit_spot_width(const cgh_scene *scene, double wavelength, int axis) {
    const double waist = scene->beam.waist[axis];
    return fmax(cgh_spot_width(scene, wavelength, axis),
                waist > 0 ? wavelength * cgh_far_length(scene) / (OPENING_WAISTS * waist) : 0);
}

double cgh_fill_factor(const cgh_far_optics *optics, double sine_x, double sine_y) {
    const double amplitude = envelope(optics, sine_x, sine_y);
    return amplitude * amplitude;
}

/* On a screen, an edge of the rectangle is steepest at its ends or where it is nearest the axis. */
static void widen_to(cgh_bins *bins, const cgh_scene *scene, const cgh_bounds *bounds, double dz,
                     int axis, double bins_a_sine) {
    const double others[] = {bounds->low[!axis], bounds->high[!axis],
                             cgh_clamp(0, bounds->low[!axis], bounds->high[!axis])};
    for (int i = 0; i < 2 * CGH_COUNT(others); i++) {
        double place[3] = {0, 0, dz};
        place[axis] = i % 2 ? bounds->high[axis] : bounds->low[axis];
        place[!axis] = others[i / 2];
        const double bin = cgh_clamp(cgh_sine_to(scene, place, axis), -1, 1) * bins_a_sine;
        *bins = (cgh_bins){cgh_min(bins->low, (int64_t)floor(bin)),
                           cgh_max(bins->high, (int64_t)ceil(bin))};
    }
}

cgh_geometry cgh_far_geometry(const cgh_scene *scene, int colour, const int64_t least[2],
                              const cgh_bounds *bounds, const double dz[2], int spare) {
    cgh_geometry geometry = {.colour = colour,
                             .wavelength = scene->wavelength[colour],
                             .optics.is_screen = scene->far.distance > 0};
    for (int axis = 0; axis < 2; axis++) {
        const int64_t grid = geometry.grid[axis] = cgh_fast_size(least[axis]);
        const double pitch = geometry.pitch[axis] = scene->pitch[axis], span = (double)grid * pitch;
        geometry.size[axis] = scene->size[axis];
        geometry.reach[axis] = HUGE_VAL;
        geometry.optics.bins_a_sine[axis] = span / geometry.wavelength;
        geometry.optics.lit_width[axis] = (float)(scene->far.fill * pitch / geometry.wavelength);
        geometry.optics.steering[axis] = (float)cgh_steering(scene, axis);
        cgh_bins bins = {INT64_MAX, INT64_MIN};
        for (int any = 0; any < 2 * scene->colours; any++)
            widen_to(&bins, scene, bounds, dz[any % 2], axis, span / scene->wavelength[any / 2]);
        /* A spectrum repeats, so what reaches past one end of it comes in at the other. */
        const cgh_bins all = cgh_all_bins(grid);
        bins = (cgh_bins){bins.low - spare, bins.high + spare};
        geometry.passband[axis] = bins.low < all.low || bins.high > all.high ? all : bins;
    }
    return geometry;
}
