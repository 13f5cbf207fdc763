#include "model.h"

#include <Random123/philox.h>

double model_random_turns(uint64_t seed, uint32_t layer, int64_t row, int64_t column) {
    const philox4x32_ctr_t draw =
        philox4x32_R(10, (philox4x32_ctr_t){{(uint32_t)column, (uint32_t)(row / 8), layer, 0}},
                     (philox4x32_key_t){{(uint32_t)seed, (uint32_t)(seed >> 32)}});
    uint16_t halves[8];
    memcpy(halves, draw.v, sizeof halves);
    return halves[row % 8] / 65536.0;
}

static double carrier(const model *optics, int axis) {
    return optics->pitch[axis] * sin(optics->angle[axis] * M_PI / 180) / optics->wavelength;
}

static double complex filter(const model *optics, const int64_t index[2], double distance) {
    double frequency[2], fz_squared = pow(optics->wavelength, -2);
    for (int axis = 0; axis < 2; axis++) {
        const int64_t grid = optics->grid[axis];
        const double u =
            (double)(index[axis] - (2 * index[axis] >= grid ? grid : 0)) / (double)grid;
        const double shifted = u + carrier(optics, axis);
        if (shifted < -0.5 || shifted >= 0.5 || fabs(u) > optics->bandwidth[axis] / 2)
            return 0;
        frequency[axis] = u / optics->pitch[axis];
        fz_squared -= frequency[axis] * frequency[axis];
    }
    if (fz_squared <= 0)
        return 0;
    for (int axis = 0; axis < 2 && optics->band_limit; axis++) {
        const double padding = (double)(optics->grid[axis] - optics->size[axis]);
        const double half = (double)optics->grid[axis] / 2;
        const double reach = (padding > 0 ? fmin(padding, half) : half) * optics->pitch[axis];
        if (fabs(distance * frequency[axis]) > reach * sqrt(fz_squared))
            return 0;
    }
    return turn(distance * sqrt(fz_squared));
}

array model_hologram(const model *optics, const array *layers, const double *distances, int count) {
    const int64_t width = optics->size[0], height = optics->size[1], *grid = optics->grid;
    const array sum = new_array(grid[0], grid[1]), field = new_array(width, height);
    for (int layer = 0; layer < count; layer++) {
        const array spectrum = new_array(grid[0], grid[1]);
        for (int64_t y = 0; y < height; y++)
            for (int64_t x = 0; x < width; x++)
                *at(spectrum, y, x) = *at(layers[layer], y, x);
        direct_dft(spectrum.values, grid[0], grid[1], -1);
        for (int64_t y = 0; y < grid[1]; y++)
            for (int64_t x = 0; x < grid[0]; x++)
                *at(sum, y, x) +=
                    *at(spectrum, y, x) * filter(optics, (int64_t[]){x, y}, distances[layer]);
    }
    direct_dft(sum.values, grid[0], grid[1], 1);
    const int64_t centre_x = width / 2, centre_y = height / 2;
    for (int64_t y = 0; y < height; y++)
        for (int64_t x = 0; x < width; x++)
            *at(field, y, x) = *at(sum, y, x) / (double)(grid[0] * grid[1]) *
                               turn(carrier(optics, 0) * (double)(x - centre_x) +
                                    carrier(optics, 1) * (double)(y - centre_y));
    return field;
}
