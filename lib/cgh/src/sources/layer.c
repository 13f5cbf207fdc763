#include "layer.h"

#include <stdlib.h>
#include <string.h>

#include "holes.h"
#include "maps.h"
#include "os/text.h"
#include "scales.h"

enum { DECODER_BYTES = 2 << 20, MAPS = CGH_PICTURE };

static int64_t real_bytes(const cgh_layer_image *image) {
    return cgh_sample_bytes(cgh_real_sample(image->scene));
}

static int64_t reserve(cgh_layer_image *image, int64_t count, int64_t size) {
    const int64_t offset = image->table_bytes;
    image->table_bytes += cgh_divide_up(count * size, 8) * 8;
    return offset;
}

static void lay_out_tables(cgh_layer_image *image) {
    cgh_table_layout *layout = &image->layout;
    for (int axis = 0; axis < 2; axis++) {
        /* One tap more than is covered, so that an empty axis has one to read. */
        const int64_t taps = image->placement[axis].covered.count + 1;
        layout->weight[axis] = reserve(image, taps, real_bytes(image));
        layout->low[axis] = reserve(image, taps, sizeof(int32_t));
        for (int map = 0; map < MAPS; map++)
            layout->lookup[map][axis] =
                reserve(image, image->rasters[map].width ? taps : 0, sizeof(int32_t));
    }
    layout->index_bytes = image->table_bytes;
    layout->stride = cgh_kept_samples(&image->placement[CGH_X]);
    reserve(image, (cgh_kept_samples(&image->placement[CGH_Y]) + 2) * layout->stride + 2,
            real_bytes(image));
    layout->sheet_bytes = image->table_bytes - layout->index_bytes;
    reserve(image, cgh_sheet_count(image) - 1, layout->sheet_bytes);
    /* A map keeps only the pixels that some tap looks up. */
    for (int map = 0; map < MAPS; map++) {
        const cgh_raster *raster = &image->rasters[map];
        layout->map_stride[map] = cgh_min(raster->width, image->placement[CGH_X].covered.count);
        layout->map[map] =
            reserve(image,
                    layout->map_stride[map] *
                        cgh_min(raster->height, image->placement[CGH_Y].covered.count),
                    real_bytes(image));
    }
}

static int64_t sheet_offset(const cgh_layer_image *image, int sheet) {
    return image->layout.index_bytes + sheet * image->layout.sheet_bytes;
}

cgh_span cgh_layer_part(const cgh_layer_image *image, int which) {
    const cgh_table_layout *layout = &image->layout;
    const int64_t first = which == CGH_PICTURE ? layout->index_bytes : layout->map[which],
                  end = which == CGH_PHASE_MAP ? image->table_bytes
                                               : layout->map[(which + 1) % CGH_LAYER_FILES];
    return (cgh_span){first, end - first};
}

cgh_placed_image cgh_layer_view(const cgh_layer_image *image, const char *tables, int colour) {
    const cgh_table_layout layout = image->layout;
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
            maps[map] = (cgh_map){.values = tables + layout.map[map],
                                  .stride = layout.map_stride[map],
                                  .x = (const void *)(tables + layout.lookup[map][CGH_X]),
                                  .y = (const void *)(tables + layout.lookup[map][CGH_Y])};
    return (cgh_placed_image){.amplitude = tables + sheet_offset(image, colour),
                              .opacity = image->scene->occludes
                                             ? tables + sheet_offset(image, image->scene->colours)
                                             : NULL,
                              .stride = layout.stride,
                              .x = taps[CGH_X],
                              .y = taps[CGH_Y],
                              .planes = maps[CGH_PLANE_MAP],
                              .phase = maps[CGH_PHASE_MAP]};
}

/* Taps never skip a kept row, so a block of rows needs no more of them than this. */
static int64_t window_bytes(const cgh_layer_image *image, int64_t rows) {
    const cgh_table_layout *layout = &image->layout;
    return ((rows + 2) * layout->stride + 2) * (1 + image->scene->occludes) * real_bytes(image) +
           rows * (layout->map_stride[0] + layout->map_stride[1]) * real_bytes(image);
}

double cgh_layer_window_bytes(const cgh_layer_image *image) {
    const int64_t margin = image->layer->depth.planes ? CGH_BACKDROP_REACH + 1 : 0;
    return (double)window_bytes(image, 2 * (CGH_DRAW_ROWS + margin));
}

static const void *read_reals(cgh_layer_image *image, int64_t offset, int64_t first, int64_t count,
                              char **next) {
    const int64_t bytes = count * real_bytes(image);
    *next += bytes;
    return cgh_store_read(&image->store, offset + first * real_bytes(image), bytes, *next - bytes);
}

void *cgh_layer_window(cgh_layer_image *image, int colour, cgh_span rows, cgh_placed_image *view) {
    const int64_t first = cgh_max(rows.first - view->y.first, 0),
                  last = cgh_min(cgh_end(rows) - view->y.first, view->y.count) - 1;
    if (first > last)
        return malloc(1);
    int64_t kept_rows = view->y.low[last] - view->y.low[first];
    for (int which = 0; which < MAPS; which++) {
        const cgh_map *map = which == CGH_PLANE_MAP ? &view->planes : &view->phase;
        kept_rows = map->values ? cgh_max(kept_rows, map->y[last] - map->y[first]) : kept_rows;
    }
    char *window = malloc((size_t)window_bytes(image, kept_rows + 1)), *next = window;
    if (!window)
        return NULL;
    view->top = view->y.low[first];
    const int64_t start = view->top * view->stride,
                  count = (view->y.low[last] - view->top + 2) * view->stride + 2;
    view->amplitude = read_reals(image, sheet_offset(image, colour), start, count, &next);
    if (view->opacity)
        view->opacity =
            read_reals(image, sheet_offset(image, image->scene->colours), start, count, &next);
    for (int which = 0; which < MAPS; which++) {
        cgh_map *map = which == CGH_PLANE_MAP ? &view->planes : &view->phase;
        if (!map->values)
            continue;
        map->top = map->y[first];
        map->values = read_reals(image, image->layout.map[which], map->top * map->stride,
                                 (map->y[last] + 1 - map->top) * map->stride, &next);
    }
    return window;
}

const cgh_file *cgh_layer_file(const cgh_layer *layer, int which) {
    return which == CGH_PICTURE     ? &layer->image
           : which == CGH_PLANE_MAP ? &layer->depth.file
                                    : &layer->phase_image.file;
}

/* A map lies over the picture's rectangle, so it may be finer or coarser but not of another shape.
 */
static cgh_status check_shape(const cgh_raster *map, const cgh_raster *picture, const char *path,
                              const char *advice, cgh_error *error) {
    const double stretch = (double)map->width * (double)picture->height /
                           ((double)map->height * (double)picture->width);
    if (map->width == 0 || fabs(stretch - 1) <= 0.02)
        return CGH_OK;
    return cgh_fail(error, CGH_INVALID,
                    "%s: found %d x %d pixels; expected the shape of the image, which is %d x %d%s",
                    path, (int)map->width, (int)map->height, (int)picture->width,
                    (int)picture->height, advice);
}

/* A complex picture is an amplitude and, unless the scene gives another, a phase. */
static cgh_status adopt_field(cgh_layer_image *image, cgh_error *error) {
    cgh_layer *layer = image->layer;
    const cgh_raster *picture = &image->rasters[CGH_PICTURE];
    if (cgh_raster_channels(picture) > 1 ||
        (layer->values != CGH_BY_IMAGE && layer->values != CGH_AMPLITUDE))
        return cgh_fail(
            error, CGH_INVALID,
            "%s: found complex samples; expected one channel, and \"amplitude\" as its `values`",
            layer->image.path);
    layer->values = CGH_AMPLITUDE;
    layer->phase = layer->has_phase ? layer->phase : CGH_ZERO;
    image->has_own_phase = layer->phase != CGH_RANDOM && !layer->phase_image.file.path;
    if (image->has_own_phase)
        image->rasters[CGH_PHASE_MAP] =
            (cgh_raster){.width = picture->width, .height = picture->height};
    return CGH_OK;
}

cgh_status cgh_layer_survey(const cgh_scene *scene, cgh_layer *layer, cgh_layer_image *image,
                            int *failed, cgh_error *error) {
    *image = (cgh_layer_image){.scene = scene, .layer = layer};
    const cgh_raster *picture = &image->rasters[CGH_PICTURE];
    for (*failed = CGH_PICTURE; *failed >= 0; --*failed) {
        const cgh_file *file = cgh_layer_file(layer, *failed);
        const char *path = file->path;
        cgh_raster *raster = &image->rasters[*failed];
        if (!path)
            continue;
        if (*failed == CGH_PHASE_MAP && layer->phase_image.has_offset) {
            layer->phase_image.file.frame.size[CGH_X] = picture->width;
            layer->phase_image.file.frame.size[CGH_Y] = picture->height;
        }
        CGH_TRY(cgh_raster_survey(file, raster, error));
        if (*failed == CGH_PICTURE && cgh_sample_is_complex(raster->sample))
            CGH_TRY(adopt_field(image, error));
        CGH_TRY(check_shape(raster, picture, path,
                            *failed == CGH_PHASE_MAP ? ", or an `offset` that places it" : "",
                            error));
    }
    if (layer->values == CGH_BY_IMAGE)
        layer->values = cgh_usual_values(picture);
    for (int axis = 0; axis < 2; axis++)
        image->placement[axis] =
            cgh_place(scene, layer, (int64_t[]){picture->width, picture->height}, axis);
    const cgh_span covered = image->placement[CGH_Y].covered;
    const int64_t top = cgh_group_top(covered.first);
    image->rows = covered.count ? (cgh_span){top, cgh_end(covered) - top} : (cgh_span){0, 1};
    lay_out_tables(image);
    return CGH_OK;
}

double cgh_layer_loading_bytes(const cgh_layer_image *image, bool spills) {
    double most = 0;
    for (const cgh_raster *raster = image->rasters; raster < image->rasters + CGH_LAYER_FILES;
         raster++)
        most = fmax(most, cgh_raster_memory(raster, spills) +
                              9 * (double)(raster->width + raster->height));
    return most + DECODER_BYTES +
           (image->layer->depth.fills_holes ? cgh_holes_bytes(&image->rasters[CGH_PLANE_MAP]) : 0);
}

double cgh_layer_thread_bytes(const cgh_layer_image *image) {
    double most = 0;
    for (const cgh_raster *raster = image->rasters; raster < image->rasters + CGH_LAYER_FILES;
         raster++)
        most = fmax(most, (double)cgh_raster_row_bytes(raster) + (2 * cgh_sheet_count(image) + 1) *
                                                                     (double)raster->width *
                                                                     sizeof(double));
    return most;
}

static cgh_spare_tables shape_of(const cgh_layer_image *image) {
    return (cgh_spare_tables){
        .layout = image->layout,
        .table_bytes = image->table_bytes,
        .real_bytes = real_bytes(image),
        .covered = {image->placement[CGH_X].covered.count, image->placement[CGH_Y].covered.count}};
}

void cgh_layer_spare(cgh_layer_image *image, cgh_spare_tables *spare) {
    if (!image->store.memory || image->table_bytes > CGH_LARGEST_SPARE)
        return;
    *spare = shape_of(image);
    spare->store = image->store;
    image->store = (cgh_store){0};
}

/* Tables of one shape write the same places, so the zeros between them stay. */
void cgh_layer_reuse(cgh_layer_image *image, cgh_spare_tables *spare) {
    const cgh_spare_tables shape = shape_of(image);
    image->is_reused = memcmp(spare, &shape, offsetof(cgh_spare_tables, store)) == 0;
    if (!image->is_reused)
        return;
    image->store = spare->store;
    spare->store = (cgh_store){0};
}

cgh_status cgh_layer_allocate(cgh_layer_image *image, const char *scratch, cgh_error *error) {
    image->scratch = scratch;
    if (!image->is_reused)
        CGH_TRY(cgh_store_create(&image->store, image->table_bytes, scratch, error));
    image->tables = scratch ? calloc(1, (size_t)image->layout.index_bytes) : image->store.memory;
    image->plane_rows = calloc((size_t)image->layer->depth.planes + 1, sizeof *image->plane_rows);
    return image->tables && image->plane_rows ? CGH_OK : cgh_out_of_memory(error);
}

cgh_status cgh_keep_doubt(cgh_layer_image *image, int which, const cgh_error *doubt,
                          cgh_error *error) {
    return *doubt->message && !(image->doubts[which] = os_strdup(doubt->message))
               ? cgh_out_of_memory(error)
               : CGH_OK;
}

static cgh_status use_raster(cgh_layer_image *image, cgh_raster *raster, int which, int threads,
                             cgh_error *error) {
    const cgh_layer *layer = image->layer;
    cgh_error doubt = {""};
    if (which == CGH_PICTURE) {
        CGH_TRY(cgh_settle_white(raster, layer->white, &doubt, error));
        CGH_TRY(cgh_fill_sheets(image, raster, threads, error));
    }
    if (which == CGH_PLANE_MAP && !layer->depth.has_range) {
        cgh_extremes extent;
        CGH_TRY(cgh_depth_extent(raster, &layer->depth, threads, &extent, error));
        CGH_TRY(cgh_set_depth_range(&image->layer->depth, &extent, error));
        cgh_find_outliers(&extent, layer->depth.values, &doubt);
    }
    const int map = which == CGH_PICTURE && image->has_own_phase ? CGH_PHASE_MAP : which;
    if (map == CGH_PHASE_MAP)
        CGH_TRY(cgh_settle_turn(&layer->phase_image, raster, 256, &image->turn, &doubt, error));
    if (map != CGH_PICTURE)
        CGH_TRY(cgh_fill_map(image, raster, map, threads, error));
    CGH_TRY(cgh_keep_doubt(image, which, &doubt, error));
    return cgh_raster_check(raster, error);
}

cgh_status cgh_layer_load(cgh_layer_image *image, int which, int threads, cgh_error *error) {
    const cgh_file *file = cgh_layer_file(image->layer, which);
    cgh_raster raster = image->rasters[which]; /* a copy: other threads read the headers */
    raster.text = NULL;
    cgh_status status = cgh_raster_load(file, 0, image->scratch, &raster, error);
    if (status == CGH_OK) {
        status = use_raster(image, &raster, which, threads, error);
        if (status != CGH_OK)
            cgh_add_context(error, "%s", file->path);
    }
    cgh_raster_free(&raster);
    return status == CGH_OK ? cgh_store_check(&image->store, error) : status;
}

bool cgh_plane_is_used(const cgh_layer_image *image, int plane) {
    const bool is_outside =
        !image->placement[CGH_X].covered.count || !image->placement[CGH_Y].covered.count;
    return !image->layer->depth.planes || is_outside ? plane == 0
                                                     : image->plane_rows[plane].count > 0;
}

int32_t cgh_backdrop_step(const cgh_layer_image *image, int plane) {
    if (!image->scene->occludes || plane == 0 || plane != image->farthest_plane)
        return 0;
    int64_t samples = 1;
    for (int which = 0; which < CGH_LAYER_FILES; which++)
        samples = cgh_max(samples, image->rasters[which].height);
    return (int32_t)cgh_max(image->placement[CGH_Y].covered.count / samples, 1);
}

void cgh_layer_free(cgh_layer_image *image) {
    for (int which = 0; which < CGH_LAYER_FILES; which++) {
        cgh_raster_free(&image->rasters[which]);
        free(image->doubts[which]);
    }
    if (image->scratch)
        free(image->tables);
    cgh_store_free(&image->store);
    free(image->plane_rows);
}
