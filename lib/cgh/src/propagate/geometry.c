#include "geometry.h"

#include <float.h>
#include <math.h>

/* The field depends on the grid, so these can never change. A multiple of 16 can be folded. */
enum { GUARD_PIXELS = 32, GRID_FACTOR = 16 };

double cgh_longest_path(const cgh_scene *scene) {
    double nearest, farthest;
    cgh_find_distances(scene, &nearest, &farthest);
    if (nearest > farthest)
        return 0;
    return scene->occludes ? farthest - nearest + fabs(nearest) : fmax(farthest, -nearest);
}

int64_t cgh_fast_size(int64_t least) {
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
    double sine = 0;
    for (int colour = 0; colour < scene->colours; colour++)
        sine = fmax(sine, scene->wavelength[colour] / (2 * scene->pitch[axis]));
    const double spread =
        sine < 1 ? ceil(path * sine / sqrt(1 - sine * sine) / scene->pitch[axis]) : (double)size;
    return cgh_fast_size(size + (int64_t)fmin((double)size, spread + GUARD_PIXELS));
}

cgh_bins cgh_all_bins(int64_t length) {
    return (cgh_bins){-(length / 2), (length - 1) / 2};
}

/* The first bin whose frequency plus `shift` is above `edge`, or at it too. It is found by
 * bisection, so that it agrees with that test to the last bit. */
static int64_t first_bin_past(int64_t length, double shift, double edge, bool or_at) {
    int64_t before = -length, past = length;
    while (past - before > 1) {
        const int64_t middle = (before + past) / 2;
        const double u = (double)middle / (double)length + shift;
        *(u > edge || (or_at && u == edge) ? &past : &before) = middle;
    }
    return past;
}

static void narrow(cgh_geometry *geometry, int axis, double shift, double low, bool keeps_low,
                   double high, bool keeps_high) {
    cgh_bins *kept = &geometry->passband[axis];
    kept->low = cgh_max(kept->low, first_bin_past(geometry->grid[axis], shift, low, keeps_low));
    kept->high =
        cgh_min(kept->high, first_bin_past(geometry->grid[axis], shift, high, !keeps_high) - 1);
}

void cgh_keep_within(cgh_geometry *geometry, int axis, double centre, double width) {
    narrow(geometry, axis, -centre, -width / 2, true, width / 2, true);
}

void cgh_keep_sideband(cgh_geometry *geometry, const double carrier[2]) {
    const int axis = fabs(carrier[CGH_X]) > fabs(carrier[CGH_Y]) ? CGH_X : CGH_Y;
    const double low = carrier[axis] < 0 ? -0.5 : 0;
    narrow(geometry, axis, carrier[axis], low, false, low + 0.5, false);
}

void cgh_keep_iris(cgh_geometry *geometry, double diameter) {
    geometry->iris = diameter / (2 * geometry->pitch[CGH_X]);
    for (int axis = 0; axis < 2; axis++)
        cgh_keep_within(geometry, axis, 0,
                        diameter * (geometry->pitch[axis] / geometry->pitch[CGH_X]));
}

void cgh_keep_double_phase_bins(cgh_geometry *geometry) {
    for (int axis = 0; axis < 2; axis++)
        cgh_keep_within(geometry, axis, 0, 0.5);
}

void cgh_keep_off_axis_bins(cgh_geometry *geometry, const cgh_scene *scene, int colour) {
    double carrier[2];
    for (int axis = 0; axis < 2; axis++) {
        carrier[axis] = cgh_carrier_cycles(scene, colour, axis);
        narrow(geometry, axis, carrier[axis], -0.5, true, 0.5, false);
        cgh_keep_within(geometry, axis, 0, scene->bandwidth[axis]);
    }
    if (cgh_is_real(scene->encoding))
        cgh_keep_sideband(geometry, carrier);
    if (scene->iris > 0)
        cgh_keep_iris(geometry, scene->iris);
    else if (scene->encoding == CGH_DOUBLE_PHASE)
        cgh_keep_double_phase_bins(geometry);
}

cgh_geometry cgh_geometry_of(const cgh_scene *scene, int colour, double path) {
    cgh_geometry geometry = {.colour = colour, .wavelength = scene->wavelength[colour]};
    for (int axis = 0; axis < 2; axis++) {
        const int64_t size = geometry.size[axis] = scene->size[axis];
        const int64_t grid = geometry.grid[axis] = grid_size(scene, axis, path);
        const double pitch = geometry.pitch[axis] = scene->pitch[axis], half = (double)grid / 2;
        const double reach = grid > size ? fmin((double)(grid - size), half) : half;
        geometry.reach[axis] = scene->band_limit ? reach * pitch : HUGE_VAL;
        geometry.passband[axis] = cgh_all_bins(grid);
    }
    return geometry;
}

cgh_geometry cgh_unfiltered(const cgh_geometry *geometry) {
    cgh_geometry unfiltered = *geometry;
    for (int axis = 0; axis < 2; axis++)
        unfiltered.passband[axis] = cgh_all_bins(geometry->grid[axis]);
    unfiltered.iris = 0;
    return unfiltered;
}

cgh_geometry cgh_refined(const cgh_geometry *geometry) {
    cgh_geometry fine = *geometry;
    for (int axis = 0; axis < 2; axis++) {
        fine.size[axis] *= 2;
        fine.grid[axis] *= 2;
        fine.pitch[axis] /= 2;
    }
    return fine;
}

cgh_bins cgh_lit_bins(const cgh_geometry *geometry, int axis, double distance) {
    /* The steepest ray that stays within reach, when it has no slope on the other axis. */
    const double sine = 1 / hypot(1, distance / geometry->reach[axis]);
    const double length = (double)geometry->grid[axis];
    const double steepest = sine / geometry->wavelength * length * geometry->pitch[axis];
    const int64_t limit = (int64_t)fmin(steepest * (1 + 1e-9), length);
    const cgh_bins kept = geometry->passband[axis];
    return (cgh_bins){cgh_max(kept.low, -limit), cgh_min(kept.high, limit)};
}

int64_t cgh_lit_columns(const cgh_geometry *geometry, double nearest) {
    const cgh_bins lit = cgh_lit_bins(geometry, CGH_X, nearest);
    return cgh_max(lit.high - lit.low + 1, 1);
}

cgh_transfer_args cgh_transfer_over(const cgh_geometry *geometry, double distance, double path) {
    cgh_transfer_args args = {
        .bin_stride = 1,
        .wave_number_squared = 1 / (geometry->wavelength * geometry->wavelength),
        .distance = distance,
        .path = path,
        .scale = 1 / ((double)geometry->grid[CGH_X] * (double)geometry->grid[CGH_Y])};
    /* Whichever way a device rounds, a grazing wave is dropped and one on the iris's rim is kept.
     */
    const double rounding = 4 * DBL_EPSILON * args.wave_number_squared,
                 at_rim = args.wave_number_squared - geometry->iris * geometry->iris - rounding;
    args.least_fz_squared = geometry->iris > 0 ? fmax(at_rim, rounding) : rounding;
    for (int axis = 0; axis < 2; axis++) {
        args.bin_frequency[axis] = 1 / ((double)geometry->grid[axis] * geometry->pitch[axis]);
        args.reach[axis] = geometry->reach[axis];
        args.passband[axis] = cgh_lit_bins(geometry, axis, path);
    }
    return args;
}

static void swap(double pair[2]) {
    const double first = pair[0];
    pair[0] = pair[1];
    pair[1] = first;
}

cgh_transfer_args cgh_transfer_on_rows(cgh_transfer_args args, int64_t first_bin) {
    const cgh_bins across = args.passband[CGH_X];
    args.passband[CGH_X] = args.passband[CGH_Y];
    args.passband[CGH_Y] = across;
    swap(args.bin_frequency);
    swap(args.reach);
    args.first_bin = first_bin;
    return args;
}

cgh_carrier cgh_carrier_of(const cgh_scene *scene, int colour) {
    const double wavelength = scene->wavelength[colour],
                 screen[3] = {scene->far.center[CGH_X], scene->far.center[CGH_Y],
                              scene->far.distance},
                 *place = scene->far.image.name ? screen : scene->reference;
    cgh_carrier carrier = {.turns_per_metre =
                               place[2] == 0 ? 0 : -copysign(1 / wavelength, place[2]),
                           .source = {0, 0, place[2]}};
    double cycles[2];
    for (int axis = 0; axis < 2; axis++) {
        const int64_t centre = scene->size[axis] / 2;
        cycles[axis] = cgh_tilt_cycles(scene->angle[axis], scene->pitch[axis], wavelength);
        if (place == screen && screen[2] > 0)
            cycles[axis] = -scene->pitch[axis] / wavelength * screen[axis] /
                           hypot(hypot(screen[0], screen[1]), screen[2]);
        carrier.tilt.at_origin -= remainder(cycles[axis] * (double)centre, 1);
        carrier.pitch[axis] = scene->pitch[axis];
        carrier.source[axis] = place[axis] + (double)centre * scene->pitch[axis];
    }
    carrier.tilt.per_column = cycles[CGH_X];
    carrier.tilt.per_row = cycles[CGH_Y];
    return carrier;
}
