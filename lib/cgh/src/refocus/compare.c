#include "compare.h"

#include <stdlib.h>

#include "base/likeness.h"
#include "sources/layer.h"

/* SSIM as Wang, Bovik, Sheikh and Simoncelli define it, on flat windows. */
enum { WINDOW = 7 };
static const double MEAN_FLOOR = 0.01 * 0.01, VARIANCE_FLOOR = 0.03 * 0.03;

typedef struct view_result {
    cgh_likeness likeness;
    cgh_span box[2]; /* in the pictures' pixels */
} view_result;

struct cgh_comparison {
    cgh_scene scene; /* a shallow copy, for placing the image */
    cgh_sample found_sample;
    const char *path;
    int64_t region[4], size[2];
    cgh_pictures *wanted;

    /* The image, as it was last placed. */
    const cgh_layer *model;
    cgh_layer layer;
    cgh_layer_image image;
    cgh_span judged[2], box[2]; /* in the region's samples, and in the pictures' pixels */

    cgh_likeness *rows; /* kept apart, so that the totals do not depend on the workers */
    view_result results[];
};

cgh_status cgh_comparison_create(const cgh_scene *scene, const char *path, const int64_t region[4],
                                 const int64_t size[2], size_t views, cgh_comparison **comparison,
                                 cgh_error *error) {
    cgh_comparison *own = *comparison = calloc(1, sizeof *own + views * sizeof *own->results);
    if (!own)
        return cgh_out_of_memory(error);
    *own = (cgh_comparison){*scene,
                            cgh_real_sample(scene),
                            path,
                            {region[0], region[1], region[2], region[3]},
                            {size[CGH_X], size[CGH_Y]},
                            .wanted = cgh_pictures_create(
                                region + 2, size, views * (size_t)scene->colours, HIFFT_DOUBLE),
                            .rows = calloc((size_t)region[3], sizeof *own->rows)};
    own->scene.occludes = false;
    own->scene.is_fine = true;
    own->scene.precision = HIFFT_DOUBLE;
    return own->wanted && own->rows ? CGH_OK : cgh_out_of_memory(error);
}

void cgh_comparison_destroy(cgh_comparison *comparison) {
    if (!comparison)
        return;
    cgh_layer_free(&comparison->image);
    cgh_pictures_destroy(comparison->wanted);
    free(comparison->rows);
    free(comparison);
}

/* ---- Placing the image ---- */

static const cgh_layer *layer_nearest(const cgh_scene *scene, double distance) {
    static const cgh_layer defaults = {.values = CGH_BY_IMAGE};
    const cgh_layer *nearest = &defaults;
    double least = HUGE_VAL;
    for (int i = 0; i < scene->layer_count; i++) {
        const cgh_layer *own = &scene->layers[i];
        const double place = own->depth.planes
                                 ? cgh_clamp(distance, own->depth.near, own->depth.far)
                                 : own->distance;
        if (fabs(place - distance) < least) {
            least = fabs(place - distance);
            nearest = own;
        }
    }
    return nearest;
}

static cgh_status find_box(cgh_comparison *own, int axis, cgh_error *error) {
    const cgh_span region = {own->region[axis], own->region[2 + axis]},
                   judged =
                       cgh_overlap(cgh_judged_span(own->image.placement[axis].covered), region);
    own->judged[axis] = (cgh_span){judged.first - region.first, judged.count};
    const int64_t first = cgh_divide_up(own->judged[axis].first * own->size[axis], region.count);
    own->box[axis] =
        (cgh_span){first, cgh_end(own->judged[axis]) * own->size[axis] / region.count - first};
    if (own->box[axis].count < WINDOW)
        return cgh_fail(error, CGH_INVALID,
                        "%s: expected at least %d x %d of its pixels in the view, inside its rim",
                        own->path, WINDOW, WINDOW);
    return CGH_OK;
}

cgh_status cgh_comparison_place(cgh_comparison *comparison, double distance, cgh_error *error) {
    const cgh_layer *model = layer_nearest(&comparison->scene, distance);
    if (model == comparison->model)
        return CGH_OK;
    comparison->model = model;
    cgh_layer_image *image = &comparison->image;
    cgh_layer_free(image);
    comparison->layer =
        (cgh_layer){.image = {.name = (char *)comparison->path, .path = (char *)comparison->path},
                    .center = {model->center[CGH_X], model->center[CGH_Y]},
                    .gain = 1,
                    .width = model->width,
                    .sizing = model->sizing,
                    .resample = model->resample,
                    .values = model->values,
                    .phase = CGH_RANDOM,
                    .has_phase = true};
    int which;
    CGH_TRY(cgh_layer_survey(&comparison->scene, &comparison->layer, image, &which, error));
    for (int axis = 0; axis < 2; axis++)
        CGH_TRY(find_box(comparison, axis, error));
    CGH_TRY(cgh_layer_allocate(image, NULL, error));
    return cgh_layer_load(image, CGH_PICTURE, 1, error);
}

/* ---- Every sample ---- */

/* The layer op places the image, so that it lies exactly where the layer did. */
bool cgh_comparison_add(cgh_comparison *comparison, int colour, cgh_span span, const void *rows,
                        int64_t stride) {
    const cgh_layer_args args = {
        .on_host = cgh_layer_view(&comparison->image, comparison->image.tables, colour), .fold = 1};
    const int64_t *region = comparison->region, length = region[0] + region[2];
    const cgh_span *judged = comparison->judged;
    double *line = malloc((size_t)length * 2 * sizeof *line);
    bool taken = line != NULL;
    for (int64_t row = span.first; taken && row < cgh_end(span); row++) {
        const hifft_block block = {
            .buffer = {line}, .first_line = region[1] + row, .line_count = 1, .length = length};
        cgh_layer_op.cpu[HIFFT_PORTABLE][HIFFT_DOUBLE](&args, &block);
        for (int64_t x = 0; x < region[2]; x++)
            line[x] = line[2 * (region[0] + x)] * line[2 * (region[0] + x)];
        taken = cgh_pictures_add(comparison->wanted, (cgh_span){row, 1}, line, 0);
        const char *found = (const char *)rows + (row - span.first) * stride;
        cgh_likeness sum = {0};
        for (int64_t x = judged[CGH_X].first; x < cgh_end(judged[CGH_X]); x++)
            cgh_likeness_add(
                &sum, cgh_likeness_of(cgh_sample_at(comparison->found_sample, found, x), line[x]));
        comparison->rows[row] = sum;
    }
    free(line);
    return taken;
}

void cgh_comparison_keep(cgh_comparison *comparison, size_t view, int colour) {
    view_result *result = &comparison->results[view];
    for (int64_t row = comparison->judged[CGH_Y].first; row < cgh_end(comparison->judged[CGH_Y]);
         row++)
        cgh_likeness_add(&result->likeness, comparison->rows[row]);
    for (int axis = 0; axis < 2; axis++)
        result->box[axis] = comparison->box[axis];
    cgh_pictures_keep(comparison->wanted, view * (size_t)comparison->scene.colours + (size_t)colour,
                      false);
}

cgh_text cgh_comparison_text(const cgh_comparison *comparison, size_t view) {
    return cgh_likeness_text(comparison->results[view].likeness, 1);
}

/* ---- The pictures ---- */

typedef struct picture_pair {
    const cgh_pictures *found, *wanted;
    size_t index;
    double gain;
} picture_pair;

typedef struct moments {
    double a, b, aa, ab, bb;
} moments;

static moments window_moments(const picture_pair *pair, int64_t top, int64_t left) {
    moments sum = {0};
    for (int64_t y = top; y < top + WINDOW; y++) {
        for (int64_t x = left; x < left + WINDOW; x++) {
            const double a = pair->gain *
                             sqrt(cgh_pictures_intensity(pair->found, pair->index, y, x)),
                         b = sqrt(cgh_pictures_intensity(pair->wanted, pair->index, y, x));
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

double cgh_comparison_ssim(const cgh_comparison *comparison, const cgh_pictures *found,
                           size_t view) {
    const view_result *result = &comparison->results[view];
    const size_t colours = (size_t)comparison->scene.colours;
    const cgh_span *box = result->box;
    picture_pair pair = {
        found, comparison->wanted,
        .gain = result->likeness.found > 0 ? result->likeness.overlap / result->likeness.found : 0};
    double total = 0, count = 0;
    for (pair.index = view * colours; pair.index < (view + 1) * colours; pair.index++) {
        for (int64_t y = box[CGH_Y].first; y + WINDOW <= cgh_end(box[CGH_Y]); y++) {
            for (int64_t x = box[CGH_X].first; x + WINDOW <= cgh_end(box[CGH_X]); x++) {
                total += similarity(window_moments(&pair, y, x));
                count++;
            }
        }
    }
    return total / count;
}
