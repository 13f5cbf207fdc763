#include "model.h"

#include <Random123/philox.h>

double model_drawn_turns(uint64_t seed, uint32_t layer, uint32_t colour, int64_t row,
                         int64_t column) {
    const philox4x32_ctr_t draw =
        philox4x32_R(10, (philox4x32_ctr_t){{(uint32_t)column, (uint32_t)(row / 8), layer, colour}},
                     (philox4x32_key_t){{(uint32_t)seed, (uint32_t)(seed >> 32)}});
    uint16_t halves[8];
    memcpy(halves, draw.v, sizeof halves);
    return halves[row % 8] / 65536.0;
}

double model_random_turns(uint64_t seed, uint32_t layer, int64_t row, int64_t column) {
    return model_drawn_turns(seed, layer, 0, row, column);
}

static double carrier(const model *optics, int axis) {
    return optics->pitch[axis] * sin(optics->angle[axis] * M_PI / 180) / optics->wavelength;
}

static double cycles(const model *optics, int axis, int64_t index) {
    const int64_t grid = optics->grid[axis];
    return (double)(index - (2 * index >= grid ? grid : 0)) / (double)grid;
}

static double complex transfer(const model *optics, const int64_t index[2], double distance,
                               double path) {
    double frequency[2], fz_squared = pow(optics->wavelength, -2);
    for (int axis = 0; axis < 2; axis++) {
        frequency[axis] = cycles(optics, axis, index[axis]) / optics->pitch[axis];
        fz_squared -= frequency[axis] * frequency[axis];
    }
    if (fz_squared <= 0)
        return 0;
    for (int axis = 0; axis < 2 && optics->band_limit; axis++) {
        const double padding = (double)(optics->grid[axis] - optics->size[axis]),
                     half = (double)optics->grid[axis] / 2;
        const double reach = (padding > 0 ? fmin(padding, half) : half) * optics->pitch[axis];
        if (fabs(path * frequency[axis]) > reach * sqrt(fz_squared))
            return 0;
    }
    return turn(distance * sqrt(fz_squared));
}

static bool passes_filter(const model *optics, const int64_t index[2]) {
    const int steeper = fabs(carrier(optics, 0)) > fabs(carrier(optics, 1)) ? 0 : 1;
    for (int axis = 0; axis < 2; axis++) {
        const double u = cycles(optics, axis, index[axis]), shifted = u + carrier(optics, axis);
        const double outwards = carrier(optics, axis) < 0 ? -shifted : shifted;
        if (shifted < -0.5 || shifted >= 0.5 || fabs(u) > optics->bandwidth[axis] / 2 ||
            (optics->one_sideband && axis == steeper && !(outwards > 0 && outwards < 0.5)))
            return false;
    }
    return optics->iris == 0 ||
           hypot(cycles(optics, 0, index[0]), cycles(optics, 1, index[1]) * optics->pitch[0] /
                                                  optics->pitch[1]) <= optics->iris / 2 + 1e-12;
}

/* Lays a layer over a field on the grid, and leaves the spectrum that it has after `distance`. */
static void cover_and_propagate(const model *optics, array field, array layer,
                                const array *transmission, double distance, double path) {
    for (int64_t y = 0; y < layer.height; y++)
        for (int64_t x = 0; x < layer.width; x++)
            *at(field, y, x) =
                *at(field, y, x) * (transmission ? *at(*transmission, y, x) : 1) + *at(layer, y, x);
    direct_dft(field.values, field.width, field.height, -1);
    for (int64_t y = 0; y < field.height; y++)
        for (int64_t x = 0; x < field.width; x++)
            *at(field, y, x) *= transfer(optics, (int64_t[]){x, y}, distance, path) /
                                (double)(field.width * field.height);
}

static array hologram_of(const model *optics, array spectrum) {
    for (int64_t y = 0; y < spectrum.height; y++)
        for (int64_t x = 0; x < spectrum.width; x++)
            *at(spectrum, y, x) *= passes_filter(optics, (int64_t[]){x, y});
    direct_dft(spectrum.values, spectrum.width, spectrum.height, 1);
    const array field = new_array(optics->size[0], optics->size[1]);
    const int64_t centre_x = field.width / 2, centre_y = field.height / 2;
    for (int64_t y = 0; y < field.height; y++)
        for (int64_t x = 0; x < field.width; x++)
            *at(field, y, x) =
                *at(spectrum, y, x) * turn(carrier(optics, 0) * (double)(x - centre_x) +
                                           carrier(optics, 1) * (double)(y - centre_y));
    return field;
}

array model_hologram(const model *optics, const array *layers, const double *distances, int count) {
    const array sum = new_array(optics->grid[0], optics->grid[1]);
    for (int layer = 0; layer < count; layer++) {
        const array own = new_array(sum.width, sum.height);
        cover_and_propagate(optics, own, layers[layer], NULL, distances[layer], distances[layer]);
        for (int64_t i = 0; i < sum.width * sum.height; i++)
            sum.values[i] += own.values[i];
    }
    return hologram_of(optics, sum);
}

array model_silhouette(const model *optics, const array *layers, const array *transmissions,
                       const double *distances, int count) {
    const array field = new_array(optics->grid[0], optics->grid[1]);
    for (int layer = 0; layer < count; layer++) {
        const double step = distances[layer] - (layer + 1 < count ? distances[layer + 1] : 0);
        direct_dft(field.values, field.width, field.height, 1);
        cover_and_propagate(optics, field, layers[layer], &transmissions[layer], step,
                            fmax(fabs(step), fabs(distances[layer])));
    }
    return hologram_of(optics, field);
}

array model_camera(const model *optics, array light, double distance) {
    const array spectrum = new_array(optics->grid[0], optics->grid[1]),
                fine = new_array(2 * spectrum.width, 2 * spectrum.height),
                seen = new_array(2 * light.width, 2 * light.height);
    cover_and_propagate(optics, spectrum, light, NULL, -distance, distance);
    for (int64_t y = 0; y < spectrum.height; y++)
        for (int64_t x = 0; x < spectrum.width; x++)
            *at(fine, y + (2 * y >= spectrum.height) * spectrum.height,
                x + (2 * x >= spectrum.width) * spectrum.width) =
                *at(spectrum, y, x) * passes_filter(optics, (int64_t[]){x, y});
    direct_dft(fine.values, fine.width, fine.height, 1);
    for (int64_t y = 0; y < seen.height; y++)
        for (int64_t x = 0; x < seen.width; x++)
            *at(seen, y, x) = power(*at(fine, y, x));
    return seen;
}
