#include "far.h"

void write_far_scene(rig bench, const char *target, const char *changes) {
    write_scene(
        format("'size': [%d, %d], 'pitch': %.17g, 'wavelength': %.17g, 'encoding': 'phase', "
               "'layers': null, 'beam': %s, 'far_field': {'%s': %.17g, 'fill': %g, %s}%s%s",
               bench.width, bench.height, bench.pitch, bench.wavelength,
               bench.waist > 0 ? format("{'waist': %.17g}", bench.waist) : "null",
               bench.distance > 0 ? "distance" : "focal_length",
               bench.distance + bench.focal_length, bench.fill, target, *changes ? ", " : "",
               changes),
        "");
}

array light_of_levels(const char *path, int bits) {
    const array light = read_npy(path);
    for (int64_t i = 0; i < light.width * light.height * light.pages; i++)
        light.values[i] = turn(ldexp(creal(light.values[i]), -bits));
    return light;
}

static double place_of(rig bench, int index, int count) {
    const int centre = count / 2;
    return (index - centre) * bench.pitch;
}

double complex spot_wave(rig bench, const double place[3], int row, int column) {
    const double x = place_of(bench, column, bench.width), y = place_of(bench, row, bench.height),
                 f = bench.focal_length;
    if (f > 0)
        return turn(((place[0] * x + place[1] * y) / f + place[2] * (x * x + y * y) / (2 * f * f)) /
                    bench.wavelength);
    return turn(-hypot(hypot(place[0] - x, place[1] - y), bench.distance + place[2]) /
                bench.wavelength);
}

double spot_intensity(rig bench, array light, const double place[3]) {
    double complex sum = 0;
    double total = 0;
    for (int row = 0; row < bench.height; row++)
        for (int column = 0; column < bench.width; column++) {
            const double radius = hypot(place_of(bench, column, bench.width),
                                        place_of(bench, row, bench.height)),
                         beam = bench.waist > 0 ? exp(-pow(radius / bench.waist, 2)) : 1;
            sum += beam * *at(light, row, column) * conj(spot_wave(bench, place, row, column));
            total += beam;
        }
    const double range = bench.focal_length > 0
                             ? bench.focal_length
                             : hypot(hypot(place[0], place[1]), bench.distance + place[2]);
    for (int axis = 0; axis < 2; axis++) {
        const double angle =
            M_PI * bench.fill * bench.pitch * place[axis] / range / bench.wavelength;
        sum *= angle != 0 ? sin(angle) / angle : 1;
    }
    return power(sum / total);
}

void view_place(const char *path, int64_t row, int64_t column, double place[2]) {
    const char *facts = read_bytes(format("%s.json", path), NULL);
    for (int axis = 0; axis < 2; axis++)
        place[axis] =
            json_number_in(facts, format("origin.%d", axis)) +
            json_number_in(facts, format("pitch.%d", axis)) * (double)(axis ? row : column);
}
