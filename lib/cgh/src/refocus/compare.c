#include "compare.h"

#include <stdlib.h>

#include "sources/layer.h"

/* SSIM as Wang, Bovik, Sheikh and Simoncelli define it, on flat windows. */
enum { WINDOW = 7 };
static const double MEAN_FLOOR = 0.01 * 0.01, VARIANCE_FLOOR = 0.03 * 0.03;

typedef struct comparison {
    const cgh_pictures *found, *wanted;
    size_t first;
    cgh_span box[2];
    double gain;
} comparison;

static cgh_layer layer_like(const cgh_scene *scene, double distance, const char *path) {
    cgh_layer layer = {.values = CGH_BY_IMAGE};
    double least = HUGE_VAL;
    for (const cgh_layer *own = scene->layers; own < scene->layers + scene->layer_count; own++) {
        const double place = own->depth.planes
                                 ? cgh_clamp(distance, own->depth.near, own->depth.far)
                                 : own->distance;
        if (fabs(place - distance) < least) {
            least = fabs(place - distance);
            layer = *own;
        }
    }
    layer.image = (cgh_file){.name = (char *)path, .path = (char *)path};
    layer.phase_image = (cgh_phase_image){0};
    layer.white = 0;
    layer.depth = (cgh_depth){0};
    layer.gain = 1;
    return layer;
}

/* The layer op places the image, so that it lies exactly where the layer did. */
static bool take_picture(const cgh_layer_image *image, const int64_t region[4], int colour,
                         cgh_pictures *pictures) {
    const cgh_layer_args args = {.on_host = cgh_layer_view(image, image->tables, colour),
                                 .fold = 1};
    const int64_t length = region[0] + region[2];
    double *line = malloc((size_t)length * 2 * sizeof *line);
    bool taken = line != NULL;
    for (int64_t row = 0; taken && row < region[3]; row++) {
        const hifft_block block = {
            .buffer = {line}, .first_line = region[1] + row, .line_count = 1, .length = length};
        cgh_layer_op.cpu[HIFFT_PORTABLE][HIFFT_DOUBLE](&args, &block);
        for (int64_t x = 0; x < region[2]; x++)
            line[x] = line[2 * (region[0] + x)] * line[2 * (region[0] + x)];
        taken = cgh_pictures_add(pictures, (cgh_span){row, 1}, line, 0);
    }
    cgh_pictures_keep(pictures, (size_t)colour);
    free(line);
    return taken;
}

static void amplitudes_at(const comparison *pair, int colour, int64_t y, int64_t x, double *found,
                          double *wanted) {
    y += pair->box[CGH_Y].first;
    x += pair->box[CGH_X].first;
    *found =
        pair->gain * sqrt(cgh_pictures_intensity(pair->found, pair->first + (size_t)colour, y, x));
    *wanted = sqrt(cgh_pictures_intensity(pair->wanted, (size_t)colour, y, x));
}

typedef struct moments {
    double a, b, aa, ab, bb;
} moments;

static moments moments_of(const comparison *pair, int colour, int64_t top, int64_t left,
                          int64_t rows, int64_t columns, moments sum) {
    for (int64_t y = top; y < top + rows; y++) {
        for (int64_t x = left; x < left + columns; x++) {
            double a, b;
            amplitudes_at(pair, colour, y, x, &a, &b);
            sum = (moments){sum.a + a, sum.b + b, sum.aa + a * a, sum.ab + a * b, sum.bb + b * b};
        }
    }
    return sum;
}

static double similarity(moments sum) {
    const double n = WINDOW * WINDOW, a = sum.a / n, b = sum.b / n;
    const double covariance = (sum.ab - n * a * b) / (n - 1),
                 variances = (sum.aa + sum.bb - n * (a * a + b * b)) / (n - 1);
    return (2 * a * b + MEAN_FLOOR) * (2 * covariance + VARIANCE_FLOOR) /
           ((a * a + b * b + MEAN_FLOOR) * (variances + VARIANCE_FLOOR));
}

static cgh_likeness likeness_of(comparison pair, int colours) {
    const int64_t width = pair.box[CGH_X].count, height = pair.box[CGH_Y].count;
    moments whole = {0};
    for (int colour = 0; colour < colours; colour++)
        whole = moments_of(&pair, colour, 0, 0, height, width, whole);
    pair.gain = whole.aa > 0 ? whole.ab / whole.aa : 0;
    const double squared_error =
        fmax(whole.bb - pair.gain * whole.ab, 0) / (double)(colours * width * height);
    double total = 0;
    for (int colour = 0; colour < colours; colour++)
        for (int64_t y = 0; y + WINDOW <= height; y++)
            for (int64_t x = 0; x + WINDOW <= width; x++)
                total += similarity(moments_of(&pair, colour, y, x, WINDOW, WINDOW, (moments){0}));
    return (cgh_likeness){-10 * log10(squared_error),
                          total / (double)(colours * (width - WINDOW + 1) * (height - WINDOW + 1))};
}

static cgh_status compare_image(cgh_layer_image *image, const cgh_view *view, comparison pair,
                                cgh_likeness *likeness, cgh_error *error) {
    int64_t size[2];
    cgh_picture_size(view->region + 2, view->max_size, size);
    for (int axis = 0; axis < 2; axis++) {
        const cgh_span covered = image->placement[axis].covered;
        const int64_t start = view->region[axis], pixels = view->region[2 + axis];
        const int64_t first = cgh_divide_up(cgh_max(covered.first - start, 0) * size[axis], pixels);
        pair.box[axis] = (cgh_span){
            first, cgh_min(cgh_end(covered) - start, pixels) * size[axis] / pixels - first};
        if (pair.box[axis].count < WINDOW)
            return cgh_fail(error, CGH_INVALID,
                            "%s: expected at least %d x %d of its pixels in the view",
                            view->compare, WINDOW, WINDOW);
    }
    CGH_TRY(cgh_layer_allocate(image, NULL, error));
    CGH_TRY(cgh_layer_load(image, CGH_PICTURE, 1, error));
    const int colours = image->scene->colours;
    cgh_pictures *wanted =
        cgh_pictures_create(view->region + 2, size, (size_t)colours, HIFFT_DOUBLE);
    bool taken = wanted != NULL;
    for (int colour = 0; taken && colour < colours; colour++)
        taken = take_picture(image, view->region, colour, wanted);
    pair.wanted = wanted;
    if (taken)
        *likeness = likeness_of(pair, colours);
    cgh_pictures_destroy(wanted);
    return taken ? CGH_OK : cgh_out_of_memory(error);
}

cgh_status cgh_compare(const cgh_scene *scene, const cgh_view *view, double distance,
                       const cgh_pictures *pictures, size_t first, cgh_likeness *likeness,
                       cgh_error *error) {
    cgh_scene plain = *scene;
    plain.occludes = false;
    plain.precision = HIFFT_DOUBLE;
    cgh_layer layer = layer_like(scene, distance, view->compare);
    cgh_layer_image image;
    int which;
    cgh_status status = cgh_layer_survey(&plain, &layer, &image, &which, error);
    if (status == CGH_OK)
        status =
            compare_image(&image, view, (comparison){.found = pictures, .first = first, .gain = 1},
                          likeness, error);
    cgh_layer_free(&image);
    return status;
}
