#include "geometry.h"

#include <math.h>

/* Fields depend on the grid, so these never change. The factor leaves ways to fold. */
enum { GUARD_PIXELS = 32, GRID_FACTOR = 16 };

double cgh_longest_path(const cgh_scene *scene) {
    double path = 0;
    for (int i = 0; i < scene->layer_count; i++)
        path = fmax(path, fabs(scene->layers[i].distance));
    return path;
}

static int64_t fast_size(int64_t least) {
    static const int primes[] = {2, 3, 5, 7};
    for (int64_t multiple = cgh_divide_up(least, GRID_FACTOR);; multiple++) {
        int64_t rest = multiple;
        for (int i = 0; i < CGH_COUNT(primes); i++)
            while (rest % primes[i] == 0)
                rest /= primes[i];
        if (rest == 1)
            return multiple * GRID_FACTOR;
    }
}

static int64_t grid_size(const cgh_scene *scene, int axis, double path) {
    const int64_t size = scene->size[axis];
    if (scene->padding != CGH_PAD_AUTO)
        return scene->padding == CGH_PAD_FULL ? 2 * size : size;
    const double sine = scene->wavelength / (2 * scene->pitch[axis]);
    const double spread =
        sine < 1 ? ceil(path * sine / sqrt(1 - sine * sine) / scene->pitch[axis]) : (double)size;
    return fast_size(size + (int64_t)fmin((double)size, spread + GUARD_PIXELS));
}

cgh_band cgh_whole_band(int64_t length) {
    return (cgh_band){-(length / 2), (length - 1) / 2};
}

static bool passes_filter(int64_t bin, int64_t length, double carrier, double bandwidth) {
    const double u = (double)bin / (double)length;
    return u + carrier >= -0.5 && u + carrier < 0.5 && fabs(u) <= bandwidth / 2;
}

/* The bins that pass are a range around 0, so its end is found by bisection. */
static int64_t last_to_pass(int64_t end, int64_t length, double carrier, double bandwidth) {
    int64_t passing = 0, failing = end + (end < 0 ? -1 : 1);
    while (failing - passing > 1 || passing - failing > 1) {
        const int64_t middle = (passing + failing) / 2;
        *(passes_filter(middle, length, carrier, bandwidth) ? &passing : &failing) = middle;
    }
    return passing;
}

cgh_geometry cgh_geometry_of(const cgh_scene *scene, double path, bool filtered) {
    cgh_geometry geometry = {.wavelength = scene->wavelength};
    for (int axis = 0; axis < 2; axis++) {
        const int64_t size = geometry.size[axis] = scene->size[axis];
        const int64_t grid = geometry.grid[axis] = grid_size(scene, axis, path);
        const double pitch = geometry.pitch[axis] = scene->pitch[axis];
        const double half = (double)grid / 2;
        const double reach = grid > size ? fmin((double)(grid - size), half) : half;
        geometry.reach[axis] = scene->band_limit ? reach * pitch : HUGE_VAL;

        cgh_band *band = &geometry.band[axis];
        *band = cgh_whole_band(grid);
        if (!filtered)
            continue;
        const double carrier = cgh_carrier_cycles(scene->angle[axis], pitch, scene->wavelength);
        band->low = last_to_pass(band->low, grid, carrier, scene->bandwidth[axis]);
        band->high = last_to_pass(band->high, grid, carrier, scene->bandwidth[axis]);
    }
    return geometry;
}

cgh_band cgh_lit_band(const cgh_geometry *geometry, int axis, double distance) {
    /* The steepest ray that stays within reach, when it has no slope on the other axis. */
    const double sine = 1 / hypot(1, distance / geometry->reach[axis]);
    const double length = (double)geometry->grid[axis];
    const double steepest = sine / geometry->wavelength * length * geometry->pitch[axis];
    const int64_t limit = (int64_t)fmin(steepest * (1 + 1e-9), length);
    const cgh_band band = geometry->band[axis];
    return (cgh_band){cgh_max(band.low, -limit), cgh_min(band.high, limit)};
}

cgh_transfer_step cgh_transfer_over(const cgh_geometry *geometry, double distance) {
    cgh_transfer_step step = {
        .bin_stride = 1,
        .wave_number_squared = 1 / (geometry->wavelength * geometry->wavelength),
        .distance = distance,
        .scale = 1 / ((double)geometry->grid[CGH_X] * (double)geometry->grid[CGH_Y])};
    for (int axis = 0; axis < 2; axis++) {
        step.bin_frequency[axis] = 1 / ((double)geometry->grid[axis] * geometry->pitch[axis]);
        step.reach[axis] = geometry->reach[axis];
        step.band[axis] = cgh_lit_band(geometry, axis, distance);
    }
    return step;
}

cgh_tilt cgh_carrier(const cgh_scene *scene) {
    double cycles[2], at_origin = 0;
    for (int axis = 0; axis < 2; axis++) {
        const int64_t centre = scene->size[axis] / 2;
        cycles[axis] =
            cgh_carrier_cycles(scene->angle[axis], scene->pitch[axis], scene->wavelength);
        at_origin -= remainder(cycles[axis] * (double)centre, 1);
    }
    return (cgh_tilt){at_origin, cycles[CGH_X], cycles[CGH_Y]};
}
