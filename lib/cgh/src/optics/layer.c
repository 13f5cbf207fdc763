#include "layer.h"

#include <stdlib.h>
#include <string.h>

#include "intensity.h"
#include "maps.h"

enum { SHORTEST_GAP = 64, DECODER_BYTES = 1 << 20, MAPS = CGH_PICTURE };

/* Byte offsets in the tables. They begin with a sheet of amplitudes for each wavelength, and then
 * one of opacities if the scene occludes. */
typedef struct table_layout {
    int64_t pitch, sheet_bytes, weight[2], low[2], map[MAPS], lookup[MAPS][2], bytes;
} table_layout;

static int64_t real_bytes(const cgh_layer_image *image) {
    return image->scene->precision == HIFFT_DOUBLE ? 8 : 4;
}

static int sheet_count(const cgh_layer_image *image) {
    return image->scene->colours + image->scene->occludes;
}

static int64_t reserve(table_layout *layout, int64_t count, int64_t size) {
    const int64_t offset = layout->bytes;
    layout->bytes += cgh_divide_up(count * size, 8) * 8;
    return offset;
}

static table_layout layout_of(const cgh_layer_image *image) {
    table_layout layout = {.pitch = cgh_kept_samples(&image->placement[CGH_X])};
    reserve(&layout, (cgh_kept_samples(&image->placement[CGH_Y]) + 2) * layout.pitch + 2,
            real_bytes(image));
    layout.sheet_bytes = layout.bytes;
    layout.bytes *= sheet_count(image);
    for (int map = 0; map < MAPS; map++)
        layout.map[map] = reserve(&layout, image->rasters[map].width * image->rasters[map].height,
                                  real_bytes(image));
    for (int axis = 0; axis < 2; axis++) {
        /* One tap more than is covered, so that an empty axis has one to read. */
        const int64_t taps = image->placement[axis].covered.count + 1;
        layout.weight[axis] = reserve(&layout, taps, real_bytes(image));
        layout.low[axis] = reserve(&layout, taps, sizeof(int32_t));
        for (int map = 0; map < MAPS; map++)
            layout.lookup[map][axis] =
                reserve(&layout, image->rasters[map].width ? taps : 0, sizeof(int32_t));
    }
    return layout;
}

cgh_placed_image cgh_layer_view(const cgh_layer_image *image, const char *tables, int colour) {
    const table_layout layout = layout_of(image);
    cgh_taps taps[2];
    for (int axis = 0; axis < 2; axis++) {
        const cgh_span covered = image->placement[axis].covered;
        taps[axis] =
            (cgh_taps){(int32_t)covered.first, (int32_t)covered.count,
                       (const void *)(tables + layout.low[axis]), tables + layout.weight[axis]};
    }
    cgh_map maps[MAPS] = {0};
    for (int map = 0; map < MAPS; map++)
        if (image->rasters[map].width)
            maps[map] = (cgh_map){tables + layout.map[map], image->rasters[map].width,
                                  (const void *)(tables + layout.lookup[map][CGH_X]),
                                  (const void *)(tables + layout.lookup[map][CGH_Y])};
    return (cgh_placed_image){.amplitude = tables + colour * layout.sheet_bytes,
                              .opacity = image->scene->occludes
                                             ? tables + image->scene->colours * layout.sheet_bytes
                                             : NULL,
                              .pitch = layout.pitch,
                              .x = taps[CGH_X],
                              .y = taps[CGH_Y],
                              .planes = maps[CGH_PLANE_MAP],
                              .phase = maps[CGH_PHASE_MAP]};
}

const cgh_file *cgh_layer_file(const cgh_layer *layer, int which) {
    return which == CGH_PICTURE     ? &layer->image
           : which == CGH_PLANE_MAP ? &layer->depth.file
                                    : &layer->phase_image;
}

static int64_t group_top(int64_t row) {
    return row - row % CGH_DRAW_ROWS;
}

/* A map lies over the picture's rectangle, so it may be finer or coarser but not of another shape.
 */
static cgh_status check_shape(const cgh_raster *map, const cgh_raster *picture, const char *path,
                              cgh_error *error) {
    const double stretch = (double)map->width * (double)picture->height /
                           ((double)map->height * (double)picture->width);
    if (map->width == 0 || fabs(stretch - 1) <= 0.02)
        return CGH_OK;
    return cgh_fail(error, CGH_INVALID,
                    "%s: found %d x %d pixels; expected the shape of the image, which is %d x %d",
                    path, (int)map->width, (int)map->height, (int)picture->width,
                    (int)picture->height);
}

cgh_status cgh_layer_survey(const cgh_scene *scene, cgh_layer *layer, cgh_layer_image *image,
                            int *failed, cgh_error *error) {
    *image = (cgh_layer_image){.scene = scene, .layer = layer};
    const cgh_raster *picture = &image->rasters[CGH_PICTURE];
    for (*failed = CGH_PICTURE; *failed >= 0; --*failed) {
        const char *path = cgh_layer_file(layer, *failed)->path;
        cgh_raster *raster = &image->rasters[*failed];
        if (path)
            CGH_TRY(cgh_raster_read(path, CGH_HEADER_ONLY, raster, error));
        if (cgh_sample_is_complex(raster->sample))
            return cgh_fail(error, CGH_INVALID, "%s: found complex samples; expected real ones",
                            path);
        CGH_TRY(check_shape(raster, picture, path, error));
    }
    if (layer->values == CGH_BY_IMAGE)
        layer->values = cgh_sample_is_integer(picture->sample) ? CGH_SRGB : CGH_INTENSITY;
    for (int axis = 0; axis < 2; axis++)
        image->placement[axis] =
            cgh_place(scene, layer, (int64_t[]){picture->width, picture->height}, axis);
    const cgh_span covered = image->placement[CGH_Y].covered;
    const int64_t top = group_top(covered.first);
    image->rows = covered.count ? (cgh_span){top, cgh_end(covered) - top} : (cgh_span){0, 1};
    image->table_bytes = layout_of(image).bytes;
    return CGH_OK;
}

double cgh_layer_loading_bytes(const cgh_layer_image *image) {
    double most = 0;
    for (int which = 0; which < CGH_LAYER_FILES; which++) {
        const cgh_raster *raster = &image->rasters[which];
        const double rows = which == CGH_PICTURE ? 2 * sheet_count(image) : (double)raster->height;
        most =
            fmax(most, cgh_raster_bytes(raster) + raster->scratch_bytes +
                           rows * (double)raster->width * sizeof(double) + (double)raster->height);
    }
    return most + DECODER_BYTES;
}

cgh_status cgh_layer_allocate(cgh_layer_image *image, cgh_error *error) {
    image->tables = calloc(1, (size_t)image->table_bytes);
    image->plane_rows = calloc((size_t)image->layer->depth.planes + 1, sizeof *image->plane_rows);
    return image->tables && image->plane_rows ? CGH_OK : cgh_out_of_memory(error);
}

static void set_real(const cgh_layer_image *image, char *reals, int64_t index, double value) {
    if (image->scene->precision == HIFFT_DOUBLE)
        ((double *)reals)[index] = value;
    else
        ((float *)reals)[index] = (float)value;
}

/* `work` has room for an image row and a kept row of each sheet. `lit` gets each kept row's flags.
 */
static cgh_status fill_sheets(cgh_layer_image *image, const cgh_decoder *decoder, double *work,
                              bool *lit, cgh_error *error) {
    const cgh_shrink across = cgh_kept_shrink(&image->placement[CGH_X]),
                     down = cgh_kept_shrink(&image->placement[CGH_Y]);
    const table_layout layout = layout_of(image);
    const int64_t width = layout.pitch, own_width = across.fine_count, sheets = sheet_count(image);
    double *fine = work, *kept = work + sheets * own_width;
    for (int64_t row = 0; row < cgh_kept_samples(&image->placement[CGH_Y]); row++) {
        memset(kept, 0, (size_t)(sheets * width) * sizeof *kept);
        const cgh_span span = cgh_shrink_span(down, row);
        for (int64_t image_row = span.first; image_row < cgh_end(span); image_row++) {
            CGH_TRY(cgh_decode_row(decoder, image_row, fine, error));
            for (int64_t sheet = 0; sheet < sheets; sheet++)
                cgh_shrink_add(across, fine + sheet * own_width,
                               cgh_shrink_weight(down, row, image_row), kept + sheet * width,
                               width);
        }
        for (int64_t sheet = 0; sheet < sheets; sheet++) {
            const bool is_light = sheet < image->scene->colours;
            bool any = false;
            for (int64_t column = 0; column < width; column++) {
                const double mean = kept[sheet * width + column];
                const double value = is_light ? image->layer->gain * sqrt(mean) : mean;
                set_real(image, image->tables + sheet * layout.sheet_bytes, row * width + column,
                         value);
                any |= value > 0;
            }
            lit[row] |= any;
        }
    }
    return CGH_OK;
}

static void fill_taps(const cgh_layer_image *image) {
    const table_layout layout = layout_of(image);
    for (int axis = 0; axis < 2; axis++) {
        int32_t *low = (void *)(image->tables + layout.low[axis]);
        for (int64_t i = 0; i < image->placement[axis].covered.count; i++) {
            const double position = cgh_tap_position(&image->placement[axis], i);
            low[i] = (int32_t)position;
            set_real(image, image->tables + layout.weight[axis], i, position - low[i]);
        }
    }
}

static void find_runs(cgh_layer_image *image, const bool *lit) {
    const cgh_placement *down = &image->placement[CGH_Y];
    const int64_t gap = SHORTEST_GAP + image->rows.count / CGH_MOST_RUNS;
    for (int64_t i = 0; i < down->covered.count && image->placement[CGH_X].covered.count; i++) {
        const double position = cgh_tap_position(down, i);
        if (!lit[(int64_t)position] && !lit[(int64_t)ceil(position)])
            continue;
        const int64_t row = down->covered.first + i;
        if (image->run_count == 0 || row - cgh_end(image->runs[image->run_count - 1]) > gap)
            image->runs[image->run_count++].first = group_top(row);
        cgh_span *run = &image->runs[image->run_count - 1];
        run->count = row + 1 - run->first;
    }
    image->is_black = image->run_count == 0;
    if (image->is_black)
        image->runs[image->run_count++] = (cgh_span){image->rows.first, 1};
}

static cgh_status load_picture(cgh_layer_image *image, const cgh_raster *raster, cgh_error *error) {
    cgh_decoder decoder = {.raster = raster,
                           .values = image->layer->values,
                           .colours = image->scene->colours,
                           .wants_opacity = image->scene->occludes,
                           .black_is_opaque = image->layer->depth.planes > 0};
    CGH_TRY(cgh_decoder_begin(&decoder, error));
    /* Averaging can give one sample more than the image has, where it straddles pixels. */
    double *work = calloc((size_t)(sheet_count(image) * (2 * raster->width + 1)), sizeof *work);
    bool *lit = calloc((size_t)raster->height + 1, sizeof *lit);
    const cgh_status status =
        work && lit ? fill_sheets(image, &decoder, work, lit, error) : cgh_out_of_memory(error);
    if (status == CGH_OK) {
        fill_taps(image);
        find_runs(image, lit);
    }
    free(lit);
    free(work);
    cgh_decoder_free(&decoder);
    return status;
}

static void find_plane_rows(cgh_layer_image *image, const double *planes, int64_t width) {
    const cgh_placed_image view = cgh_layer_view(image, image->tables, 0);
    if (view.x.count == 0 || !view.planes.x || !view.planes.y)
        return;
    for (int32_t tap = 0, end; tap < view.y.count; tap = end) {
        for (end = tap + 1; end < view.y.count && view.planes.y[end] == view.planes.y[tap];)
            end++;
        for (int64_t x = view.planes.x[0]; x <= view.planes.x[view.x.count - 1]; x++) {
            cgh_span *rows = &image->plane_rows[(int)planes[view.planes.y[tap] * width + x]];
            rows->first = rows->count ? rows->first : group_top(view.y.first + tap);
            rows->count = view.y.first + end - rows->first;
        }
    }
}

static cgh_status load_map(cgh_layer_image *image, const cgh_raster *raster, int map,
                           cgh_error *error) {
    const table_layout layout = layout_of(image);
    for (int axis = 0; axis < 2; axis++) {
        int32_t *lookup = (void *)(image->tables + layout.lookup[map][axis]);
        for (int64_t i = 0; i < image->placement[axis].covered.count; i++)
            lookup[i] = (int32_t)cgh_pixel_under(&image->placement[axis], i,
                                                 axis == CGH_X ? raster->width : raster->height);
    }
    const int64_t count = raster->width * raster->height;
    double *values = calloc((size_t)count, sizeof *values);
    if (!values)
        return cgh_out_of_memory(error);
    cgh_depth *depth = &image->layer->depth;
    const cgh_status status = map == CGH_PLANE_MAP
                                  ? cgh_planes_of(raster, depth, values, depth->range, error)
                                  : cgh_turns_of(raster, values, error);
    for (int64_t i = 0; status == CGH_OK && i < count; i++)
        set_real(image, image->tables + layout.map[map], i, values[i]);
    if (status == CGH_OK && map == CGH_PLANE_MAP) {
        depth->has_range = true;
        find_plane_rows(image, values, raster->width);
    }
    free(values);
    return status;
}

cgh_status cgh_layer_load(cgh_layer_image *image, int which, cgh_error *error) {
    const char *path = cgh_layer_file(image->layer, which)->path;
    cgh_raster raster = image->rasters[which]; /* a copy: other threads read the headers */
    raster.text = NULL;
    cgh_status status = cgh_raster_read_pixels(path, 0, &raster, error);
    if (status == CGH_OK) {
        status = which == CGH_PICTURE ? load_picture(image, &raster, error)
                                      : load_map(image, &raster, which, error);
        if (status != CGH_OK)
            cgh_add_context(error, "%s", path);
    }
    cgh_raster_free(&raster);
    return status;
}

void cgh_layer_free(cgh_layer_image *image) {
    for (int which = 0; which < CGH_LAYER_FILES; which++)
        cgh_raster_free(&image->rasters[which]);
    free(image->tables);
    free(image->plane_rows);
}
