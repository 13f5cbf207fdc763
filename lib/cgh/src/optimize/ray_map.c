/* The rays are those of optimal transport, which never cross. Sinkhorn's iteration finds them, and
 * its potential is the phase. Both grids are taken to span -1 to 1. */
#define CGH_DOUBLE
#include "ray_map.h"

#include <stdlib.h>

#include "base/sample.h"
#include "ops/formulas/arithmetic.h"

enum { CELLS = CGH_RAY_CELLS, ITERATIONS = 300 };
/* The squared distance over which the transport is blurred. Much less would overflow a double. */
static const double BLUR = 0.006;
/* Every cell has at least this share of the mean power, and fainter light lies outside the grid. */
static const double FAINT = 1e-4;

typedef double cell_grid[CELLS][CELLS];

typedef struct transport {
    cgh_power_cells beam, picture;
    double weights[2]; /* of each axis's squared distances */
    cell_grid kernels[2], scalings[2], halfway, spread;
} transport;

static double place_of(int cell) {
    return (2 * cell + 1.0) / CELLS - 1;
}

void cgh_add_to_cells(cgh_power_cells *cells, double x, double y, double power) {
    const double place[2] = {x, y};
    int low[2];
    double beyond[2];
    for (int axis = 0; axis < 2; axis++) {
        const double cell = cgh_clamp(
            ((place[axis] - cells->centre[axis]) / cells->half[axis] + 1) * CELLS / 2 - 0.5, 0,
            CELLS - 1);
        low[axis] = (int)cgh_min((int64_t)cell, CELLS - 2);
        beyond[axis] = cell - low[axis];
    }
    for (int corner = 0; corner < 4; corner++)
        cells->power[low[CGH_Y] + corner / 2][low[CGH_X] + corner % 2] +=
            power * (corner % 2 ? beyond[CGH_X] : 1 - beyond[CGH_X]) *
            (corner / 2 ? beyond[CGH_Y] : 1 - beyond[CGH_Y]);
}

static void normalise(cell_grid power) {
    double total = 0;
    for (int i = 0; i < CELLS * CELLS; i++)
        total += power[i / CELLS][i % CELLS];
    for (int i = 0; i < CELLS * CELLS; i++)
        power[i / CELLS][i % CELLS] =
            FAINT + (total > 0 ? power[i / CELLS][i % CELLS] * CELLS * CELLS / total : 1);
}

static void gather_beam(const cgh_beam *beam, cgh_power_cells *cells) {
    const cgh_scene *scene = beam->scene;
    for (int axis = 0; axis < 2; axis++) {
        const double last = (double)scene->size[axis] - 0.5,
                     centre = (scene->beam.center[axis] - cgh_pixel_place(scene, axis, 0)) /
                              scene->pitch[axis],
                     reach =
                         scene->beam.waist[axis] > 0
                             ? scene->beam.waist[axis] / scene->pitch[axis] * sqrt(-log(FAINT) / 2)
                             : HUGE_VAL,
                     low = cgh_clamp(centre - reach, -0.5, last - 1),
                     high = cgh_clamp(centre + reach, low + 1, last);
        cells->centre[axis] = (low + high) / 2;
        cells->half[axis] = (high - low) / 2;
    }
    for (int64_t row = 0; row < scene->size[CGH_Y]; row++)
        for (int64_t x = 0; x < scene->size[CGH_X]; x++) {
            const double amplitude = cgh_beam_at(beam, row, x);
            cgh_add_to_cells(cells, (double)x, (double)row, amplitude * amplitude);
        }
}

static double kernel_at(const transport *own, int axis, double place, int cell) {
    const double exponent =
        -own->weights[axis] * (place - place_of(cell)) * (place - place_of(cell)) / BLUR;
    return exponent > -600 ? exp(exponent) : 0;
}

/* Adds `factor` times a row of cells to another. */
static void add_row(double *restrict sums, double factor, const double *restrict row) {
    for (int i = 0; factor != 0 && i < CELLS; i++)
        sums[i] += factor * row[i];
}

static void multiply(cell_grid left, cell_grid right, cell_grid product) {
    for (int row = 0; row < CELLS; row++) {
        for (int i = 0; i < CELLS; i++)
            product[row][i] = 0;
        for (int i = 0; i < CELLS; i++)
            add_row(product[row], left[row][i], right[i]);
    }
}

static void balance_scalings(transport *own) {
    for (int i = 0; i < CELLS * CELLS; i++) {
        own->scalings[1][i / CELLS][i % CELLS] = 1;
        for (int axis = 0; axis < 2; axis++)
            own->kernels[axis][i / CELLS][i % CELLS] =
                kernel_at(own, axis, place_of(i / CELLS), i % CELLS);
    }
    for (int step = 0; step < 2 * ITERATIONS; step++) {
        const int side = step % 2;
        multiply(own->kernels[CGH_Y], own->scalings[!side], own->halfway);
        multiply(own->halfway, own->kernels[CGH_X], own->spread);
        for (int y = 0; y < CELLS; y++)
            for (int x = 0; x < CELLS; x++)
                own->scalings[side][y][x] = cgh_clamp(
                    (side ? &own->picture : &own->beam)->power[y][x] / (own->spread[y][x] + 1e-300),
                    1e-280, 1e280);
    }
}

/* There is next to no light beyond the grid, so the map need not go far past it. */
static double on_grid(const transport *own, int axis, int64_t pixel) {
    return cgh_clamp(((double)pixel - own->beam.centre[axis]) / own->beam.half[axis], -1.3, 1.3);
}

static void fill_field(const transport *own, const cgh_scene *scene, double turns_a_unit,
                       double (*across)[CELLS], void *field) {
    const int64_t width = scene->size[CGH_X];
    for (int64_t x = 0; x < width; x++)
        for (int cell = 0; cell < CELLS; cell++)
            across[x][cell] = kernel_at(own, CGH_X, on_grid(own, CGH_X, x), cell);
    for (int64_t row = 0; row < scene->size[CGH_Y]; row++) {
        const double down = on_grid(own, CGH_Y, row);
        double sums[CELLS] = {0};
        for (int cell = 0; cell < CELLS; cell++)
            add_row(sums, kernel_at(own, CGH_Y, down, cell), own->scalings[1][cell]);
        for (int64_t x = 0; x < width; x++) {
            const double along = on_grid(own, CGH_X, x);
            double sum = 1e-300;
            for (int cell = 0; cell < CELLS; cell++)
                sum += across[x][cell] * sums[cell];
            const double potential = (BLUR * log(sum) + own->weights[CGH_X] * along * along +
                                      own->weights[CGH_Y] * down * down) /
                                     2;
            const complex_value light =
                phasor(turns_a_unit * potential + own->picture.centre[CGH_X] * (double)x +
                       own->picture.centre[CGH_Y] * (double)row);
            cgh_set_real(cgh_real_sample(scene), field, 2 * (row * width + x), light.re);
            cgh_set_real(cgh_real_sample(scene), field, 2 * (row * width + x) + 1, light.im);
        }
    }
}

double cgh_ray_map_bytes(const cgh_scene *scene) {
    return sizeof(transport) + (double)scene->size[CGH_X] * CELLS * sizeof(double);
}

cgh_status cgh_map_rays(const cgh_beam *beam, const cgh_power_cells *picture, void *field,
                        cgh_error *error) {
    transport *own = calloc(1, (size_t)cgh_ray_map_bytes(beam->scene));
    if (!own)
        return cgh_out_of_memory(error);
    own->picture = *picture;
    gather_beam(beam, &own->beam);
    normalise(own->beam.power);
    normalise(own->picture.power);
    const double turns[2] = {own->beam.half[CGH_X] * picture->half[CGH_X],
                             own->beam.half[CGH_Y] * picture->half[CGH_Y]},
                 most = fmax(turns[CGH_X], turns[CGH_Y]);
    for (int axis = 0; axis < 2; axis++)
        own->weights[axis] = turns[axis] / most;
    balance_scalings(own);
    fill_field(own, beam->scene, most, (void *)(own + 1), field);
    free(own);
    return CGH_OK;
}
