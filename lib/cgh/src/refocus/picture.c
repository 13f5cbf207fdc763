#include "picture.h"

#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "ops/ops.h"
#include "os/thread.h"
#include "sources/light.h"

/* White is the level below which this share of the light lies. Speckle then clips a little, and a
 * lone focus, which holds much of the light, not at all. */
static const double UNCLIPPED_LIGHT = 0.95;
/* Where a lamp holds nearly all the light, white is at most so many times the level below which
 * this share of the area lies. That leaves room for an object that covers less than the rest. */
static const double UNCLIPPED_AREA = 0.95, HEADROOM = 3;
enum { BINS_AN_OCTAVE = 32, BINS = 48 * BINS_AN_OCTAVE };

struct cgh_pictures {
    cgh_shrink_args across;
    cgh_shrink down;
    int64_t width, height;
    hifft_precision precision;
    os_mutex lock;
    double *sums; /* of the picture being taken */
    float *taken; /* each scaled to a peak of 1 */

    double white[2]; /* of the pictures without glare, and with it */
    double peaks[];
};

void cgh_picture_size(const int64_t region[2], int64_t max_size, int64_t size[2]) {
    const double scale = fmin(1, (double)max_size / (double)cgh_max(region[CGH_X], region[CGH_Y]));
    for (int axis = 0; axis < 2; axis++)
        size[axis] = cgh_max(1, llround((double)region[axis] * scale));
}

/* A thread holds two rows of the picture, and the shrink op writes whole pairs. */
static int64_t pairs_in(int64_t width) {
    return cgh_divide_up(width, 2);
}

static size_t working_bytes(int64_t width) {
    return 2 * (size_t)pairs_in(width) * sizeof(double[2]);
}

double cgh_pictures_bytes(const int64_t size[2], size_t count, int threads) {
    const double pixels = (double)size[CGH_X] * (double)size[CGH_Y];
    return pixels * (sizeof(double) + (double)count * sizeof(float)) +
           (double)threads * (double)working_bytes(size[CGH_X]);
}

cgh_pictures *cgh_pictures_create(const int64_t region[2], const int64_t size[2], size_t count,
                                  hifft_precision precision) {
    cgh_pictures *pictures = malloc(sizeof *pictures + count * sizeof(double));
    if (!pictures)
        return NULL;
    const size_t pixels = (size_t)(size[CGH_X] * size[CGH_Y]);
    *pictures =
        (cgh_pictures){.across = {(int32_t)region[CGH_X], (int32_t)size[CGH_X]},
                       .down = {0, (double)region[CGH_Y] / (double)size[CGH_Y], region[CGH_Y]},
                       .width = size[CGH_X],
                       .height = size[CGH_Y],
                       .precision = precision,
                       .sums = calloc(pixels, sizeof(double)),
                       .taken = calloc(pixels, count * sizeof(float))};
    if (pictures->sums && pictures->taken)
        return pictures;
    cgh_pictures_destroy(pictures);
    return NULL;
}

void cgh_pictures_destroy(cgh_pictures *pictures) {
    if (!pictures)
        return;
    free(pictures->sums);
    free(pictures->taken);
    free(pictures);
}

/* Adds `weight` times a row's area averages to a row of the picture. */
static void add_row(const cgh_pictures *pictures, const void *line, double weight, double *coarse) {
    const cgh_sample sample = pictures->precision == HIFFT_DOUBLE ? CGH_FLOAT64 : CGH_FLOAT32;
    if (pictures->across.fine > pictures->width) {
        const int64_t pairs = pairs_in(pictures->width);
        const hifft_block block = {
            .buffer = {coarse + 2 * pairs, (void *)line}, .line_count = 1, .length = pairs};
        cgh_shrink_op.cpu[HIFFT_PORTABLE][pictures->precision](&pictures->across, &block);
        line = block.buffer[HIFFT_MAIN];
    }
    for (int64_t i = 0; i < pictures->width; i++)
        coarse[i] += weight * cgh_sample_at(sample, line, i);
}

bool cgh_pictures_add(cgh_pictures *pictures, cgh_span span, const void *rows, int64_t stride) {
    const int64_t width = pictures->width;
    double *coarse = malloc(working_bytes(width));
    if (!coarse)
        return false;
    const int64_t end = (int64_t)ceil((double)cgh_end(span) / pictures->down.step);
    for (int64_t row = (int64_t)((double)span.first / pictures->down.step);
         row < cgh_min(end, pictures->height); row++) {
        const cgh_span under = cgh_overlap(span, cgh_shrink_span(pictures->down, row));
        memset(coarse, 0, (size_t)width * sizeof *coarse);
        for (int64_t fine = under.first; fine < cgh_end(under); fine++)
            add_row(pictures, (const char *)rows + (fine - span.first) * stride,
                    cgh_shrink_weight(pictures->down, row, fine), coarse);
        os_lock(&pictures->lock);
        for (int64_t i = 0; i < width; i++)
            pictures->sums[row * width + i] += coarse[i];
        os_unlock(&pictures->lock);
    }
    free(coarse);
    return true;
}

/* For pixels whose peak is 1. */
static double white_level(const float *pixels, int64_t count, bool by_area) {
    const double clipped = 1 - (by_area ? UNCLIPPED_AREA : UNCLIPPED_LIGHT);
    double light[BINS] = {0}, total = 0;
    for (int64_t i = 0; i < count; i++) {
        if (!(pixels[i] > 0))
            continue;
        const double own = by_area ? 1 : (double)pixels[i];
        light[cgh_min((int64_t)(-log2f(pixels[i]) * BINS_AN_OCTAVE), BINS - 1)] += own;
        total += own;
    }
    int bin = 0;
    for (double brighter = light[0]; bin + 1 < BINS && brighter < clipped * total;)
        brighter += light[++bin];
    return exp2(-(double)bin / BINS_AN_OCTAVE);
}

static int64_t brightest_pixel(const cgh_pictures *pictures) {
    int64_t brightest = 0;
    double peak = 0;
    for (int64_t i = 0; i < pictures->width * pictures->height; i++)
        if (pictures->sums[i] > peak)
            peak = pictures->sums[brightest = i];
    return brightest;
}

void cgh_pictures_find_peak(const cgh_pictures *pictures, double shares[2]) {
    const int64_t brightest = brightest_pixel(pictures), row = brightest / pictures->width;
    shares[CGH_X] = ((double)(brightest % pictures->width) + 0.5) / (double)pictures->width;
    shares[CGH_Y] = ((double)row + 0.5) / (double)pictures->height;
}

void cgh_pictures_keep(cgh_pictures *pictures, size_t index, bool has_glare) {
    const int64_t count = pictures->width * pictures->height;
    float *pixels = pictures->taken + (int64_t)index * count;
    const double peak = fmax(pictures->sums[brightest_pixel(pictures)], 0);
    for (int64_t i = 0; i < count; i++) {
        pixels[i] = peak > 0 ? (float)(pictures->sums[i] / peak) : 0;
        pictures->sums[i] = 0;
    }
    pictures->peaks[index] = peak;
    const double white = fmin(white_level(pixels, count, false),
                              has_glare ? HEADROOM * white_level(pixels, count, true) : 1);
    pictures->white[has_glare] = fmax(pictures->white[has_glare], peak * white);
}

double cgh_pictures_intensity(const cgh_pictures *pictures, size_t index, int64_t y, int64_t x) {
    return pictures->peaks[index] *
           (double)pictures->taken[((int64_t)index * pictures->height + y) * pictures->width + x];
}

typedef struct development {
    const cgh_pictures *pictures;
    size_t first;
    double exposure;
} development;

/* The rows go through each colour in turn. Their bytes go in the sums, which are idle by now. */
static cgh_status develop(void *context, cgh_span rows, cgh_error *error) {
    (void)error;
    const development *own = context;
    const cgh_pictures *pictures = own->pictures;
    uint8_t *next = (uint8_t *)pictures->sums + rows.first * pictures->width;
    for (int64_t row = rows.first; row < cgh_end(rows); row++) {
        const size_t index = own->first + (size_t)(row / pictures->height);
        for (int64_t x = 0; x < pictures->width; x++) {
            const double light = cgh_pictures_intensity(pictures, index, row % pictures->height, x);
            *next++ = (uint8_t)(255 * cgh_linear_to_srgb(fmin(light * own->exposure, 1)) + 0.5);
        }
    }
    return CGH_OK;
}

cgh_status cgh_pictures_write(cgh_pictures *pictures, size_t first, int colours, int threads,
                              cgh_output *output, cgh_error *error) {
    const double white = pictures->white[pictures->white[0] == 0];
    CGH_TRY(cgh_for_rows(threads, colours * pictures->height, develop,
                         &(development){pictures, first, white > 0 ? 1 / white : 0}, error));
    cgh_store store = {.memory = (char *)pictures->sums};
    return cgh_output_fill(
        output,
        &(cgh_assembly){&store, 0, pictures->width, pictures->width * pictures->height, NULL},
        error);
}
