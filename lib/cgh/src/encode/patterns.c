#define CGH_DOUBLE
#include "patterns.h"

#include <stdlib.h>

#include "base/sample.h"
#include "ops/formulas/arithmetic.h"

enum { MOST_RADIAL_TERMS = 8 };

/* A Zernike term is a polynomial in the squared radius, times a part of (x + iy)^|m|. */
typedef struct zernike_term {
    int m, count;
    double radial[MOST_RADIAL_TERMS]; /* from the highest power */
} zernike_term;

static zernike_term term_of(int index) {
    int n = 0;
    while ((n + 1) * (n + 2) / 2 <= index)
        n++;
    zernike_term term = {.m = 2 * index - n * (n + 2)};
    const int below = (n - abs(term.m)) / 2, above = n - below;
    term.count = below + 1;
    term.radial[0] = 1;
    for (int k = 1; k <= below; k++)
        term.radial[0] *= (double)(above + k) / k;
    for (int k = 1; k <= below; k++)
        term.radial[k] =
            -term.radial[k - 1] * (above - k + 1) * (below - k + 1) / (k * (n - k + 1));
    return term;
}

static void add_zernike(const cgh_scene *scene, const cgh_pattern *pattern, double y,
                        double *turns) {
    const cgh_zernike *zernike = &pattern->zernike;
    const double centre = pattern->center[CGH_X] + zernike->center[CGH_X],
                 unit = 1 / zernike->radius;
    for (int index = 0; index < CGH_ZERNIKE_TERMS; index++) {
        if (zernike->radians[index] == 0)
            continue;
        const zernike_term term = term_of(index);
        for (int64_t column = 0; column < scene->size[CGH_X]; column++) {
            const complex_value place =
                complex_of((cgh_pixel_place(scene, CGH_X, column) - centre) * unit,
                           (y - zernike->center[CGH_Y]) * unit);
            complex_value power = complex_of(zernike->radians[index] / (2 * M_PI), 0);
            for (int i = 0; i < abs(term.m); i++)
                power = times(power, place);
            turns[column] += polynomial(term.radial, term.count, intensity_of(place)) *
                             (term.m < 0 ? power.im : power.re);
        }
    }
}

void cgh_add_pattern_turns(const cgh_scene *scene, const cgh_pattern *pattern, double wavelength,
                           int64_t row, double *turns) {
    const double y = cgh_pixel_place(scene, CGH_Y, row) - pattern->center[CGH_Y],
                 tilt_x = cgh_tilt_cycles(pattern->grating[CGH_X], 1, wavelength),
                 tilt_y = cgh_tilt_cycles(pattern->grating[CGH_Y], 1, wavelength),
                 cone = -cgh_tilt_cycles(pattern->axicon, 1, wavelength),
                 curve = pattern->lens != 0 ? -1 / (2 * wavelength * pattern->lens) : 0;
    for (int64_t column = 0; column < scene->size[CGH_X]; column++) {
        const double x = cgh_pixel_place(scene, CGH_X, column) - pattern->center[CGH_X],
                     square = x * x + y * y;
        turns[column] += tilt_x * x + tilt_y * y + curve * square +
                         (cone != 0 ? cone * sqrt(square) : 0) +
                         (pattern->vortex != 0 ? pattern->vortex * angle_of(complex_of(x, y)) : 0);
    }
    if (pattern->zernike.radius > 0)
        add_zernike(scene, pattern, y, turns);
}

/* A vortex is steep at its centre whatever its charge, and is left out. */
static void find_smooth_turns(const cgh_scene *scene, int64_t row, double *turns) {
    for (int64_t x = 0; x < scene->size[CGH_X]; x++)
        turns[x] = 0;
    for (int i = 0; i < scene->pattern_count; i++) {
        cgh_pattern smooth = scene->patterns[i];
        smooth.vortex = 0;
        cgh_add_pattern_turns(scene, &smooth, cgh_shortest_wavelength(scene), row, turns);
    }
}

/* It looks along the middle row, and at the two ends of the middle column. */
cgh_status cgh_check_pattern_slopes(const cgh_scene *scene, cgh_caller *caller) {
    const int64_t width = scene->size[CGH_X], height = scene->size[CGH_Y];
    if (scene->pattern_count == 0)
        return CGH_OK;
    double *turns = calloc((size_t)width, sizeof *turns), steepest = 0;
    if (!turns)
        return cgh_out_of_memory(caller->error);
    find_smooth_turns(scene, height / 2, turns);
    for (int64_t x = 1; x < width; x++)
        steepest = fmax(steepest, fabs(turns[x] - turns[x - 1]));
    for (int end = 0; end < 2 && height > 1; end++) {
        find_smooth_turns(scene, end * (height - 2), turns);
        const double above = turns[width / 2];
        find_smooth_turns(scene, end * (height - 2) + 1, turns);
        steepest = fmax(steepest, fabs(turns[width / 2] - above));
    }
    free(turns);
    if (steepest > 0.5)
        cgh_say(caller, CGH_WARNING,
                "%s: patterns: their phase changes by up to %.3g turns a pixel, and aliases above "
                "0.5; make them %.3g times weaker",
                scene->file, steepest, 2 * steepest);
    return CGH_OK;
}

int cgh_fetch_turns(const cgh_scene *scene, cgh_turns_fn *add_turns, const void *context,
                    cgh_span span, void *rows, int64_t stride) {
    const int64_t width = scene->size[CGH_X];
    double *turns = calloc((size_t)width, sizeof *turns);
    if (!turns)
        return 1;
    for (int64_t row = 0; row < span.count; row++) {
        add_turns(context, span.first + row, turns);
        for (int64_t x = 0; x < width; x++) {
            cgh_set_real(cgh_real_sample(scene), (char *)rows + row * stride, 2 * x,
                         fabs(turns[x]) < 0x1p50 ? wrapped(turns[x]) : 0);
            turns[x] = 0;
        }
    }
    free(turns);
    return 0;
}
