#include "layer_passes.h"

#include <stdlib.h>
#include <string.h>

#include "intensity.h"
#include "maps.h"
#include "ops/image_ops.h"

/* Room for the largest table of amplitudes or of bounds. */
enum { SMALL_TABLE_BYTES = 8 << 16 };
enum { MOST_SPARSE = 4 };

static bool is_looked_up(const cgh_layer_image *image) {
    const cgh_raster *picture = &image->rasters[CGH_PICTURE];
    return picture->sample != CGH_FLOAT32 && picture->colours <= image->scene->colours;
}

/* From the lowest sample to the end of the highest, counted from the first. */
static cgh_span bytes_reached(const cgh_raster *raster) {
    const int64_t reaches[] = {raster->lent.row * (raster->height - 1),
                               raster->lent.column * (raster->width - 1),
                               raster->lent.channel * (raster->colours - 1)};
    cgh_span bytes = {0, cgh_sample_bytes(raster->sample)};
    for (int i = 0; i < CGH_COUNT(reaches); i++) {
        bytes.first += cgh_min(reaches[i], 0);
        bytes.count += llabs(reaches[i]);
    }
    return bytes;
}

bool cgh_passes_can_load(const cgh_layer_image *image, int which) {
    const cgh_raster *raster = &image->rasters[which];
    const int64_t size[2] = {raster->width, raster->height};
    bool can = which != CGH_PHASE_MAP && raster->lent.start && !raster->has_alpha &&
               (raster->sample <= CGH_UINT16 || raster->sample == CGH_FLOAT32);
    for (int axis = 0; axis < 2; axis++) {
        const cgh_placement *placement = &image->placement[axis];
        can = can && !placement->shrinks && !placement->is_cut &&
              size[axis] <= placement->covered.count;
    }
    /* The gaps between samples on the host go up too, and must not outweigh the tables. */
    can = can && (raster->lent.on_gpu ||
                  (double)bytes_reached(raster).count <= MOST_SPARSE * cgh_raster_bytes(raster));
    if (which == CGH_PLANE_MAP)
        return can && raster->colours == 1 && !image->layer->depth.fills_holes;
    /* An array on the host must give what its file gives, to the last bit. */
    return can && (raster->lent.on_gpu || is_looked_up(image));
}

int64_t cgh_loading_pass_bytes(const cgh_layer_image *image, int which) {
    const cgh_raster *raster = &image->rasters[which];
    return SMALL_TABLE_BYTES + (raster->lent.on_gpu ? 0 : bytes_reached(raster).count);
}

typedef struct loading {
    cgh_layer_image *image;
    cgh_raster raster;
    char *tables, *room;
    const cgh_runtime *runtime;
    cgh_image_samples samples;
    void *small_table; /* whose copy begins the room */
    char *summaries;   /* of the rows, from the last pass */
    bool is_done;
} loading;

static cgh_status upload(const loading *own, const void *data, int64_t bytes, char *place) {
    hifft_error cause;
    const hifft_status status = own->runtime->has_gpu
                                    ? hifft_update(own->runtime->engine, data, bytes, place, &cause)
                                    : HIFFT_OK;
    return cgh_engine_status(own->runtime->caller, status, &cause);
}

typedef struct kept_rows {
    char *data;
    int64_t stride;
} kept_rows;

static int keep_summaries(void *context, int64_t first, int64_t count, void *bytes,
                          int64_t stride) {
    const kept_rows *kept = context;
    for (int64_t i = 0; i < count; i++)
        memcpy(kept->data + (first + i) * kept->stride, (char *)bytes + i * stride,
               (size_t)kept->stride);
    return 0;
}

/* Runs an op on `width` values of so many rows, and keeps the first `bytes` that it gives for each.
 */
static cgh_status summarise(loading *own, const hifft_op *op, const void *args, int64_t width,
                            int64_t rows, int64_t bytes) {
    const cgh_runtime *runtime = own->runtime;
    const hifft_precision precision = own->image->scene->precision;
    const int64_t values = cgh_divide_up(bytes, cgh_value_bytes(precision));
    free(own->summaries);
    own->summaries = calloc((size_t)rows, (size_t)bytes);
    kept_rows kept = {own->summaries, bytes};
    if (!own->summaries)
        return cgh_out_of_memory(runtime->caller->error);
    const hifft_pass_options options = {sizeof options,
                                        precision,
                                        cgh_max(width, values),
                                        .line_count = rows,
                                        .gpu_block_bytes = runtime->gpu_block_bytes,
                                        .gpu_only = runtime->has_gpu,
                                        .fuses = true};
    hifft_pass *pass;
    hifft_error cause;
    hifft_status status = hifft_pass_create(runtime->engine, &options, &pass, &cause);
    if (status == HIFFT_OK) {
        hifft_pass_clear(pass, HIFFT_SECOND, 0, values);
        hifft_pass_apply(pass, op, args, precision);
        hifft_pass_emit(pass, HIFFT_SECOND, bytes, keep_summaries, &kept);
        status = hifft_pass_run(pass, NULL, NULL, &cause);
        hifft_pass_destroy(pass);
    }
    return cgh_engine_status(runtime->caller, status, &cause);
}

/* ---- The picture ---- */

static cgh_status tabulate_amplitudes(loading *own) {
    cgh_error *error = own->runtime->caller->error;
    cgh_decoder decoder = {&own->raster, .values = own->image->layer->values};
    CGH_TRY(cgh_decoder_begin(&decoder, error));
    own->small_table = cgh_amplitude_table(own->image, &decoder);
    cgh_decoder_free(&decoder);
    const int64_t bytes =
        decoder.table_count * cgh_sample_bytes(cgh_real_sample(own->image->scene));
    return own->small_table ? upload(own, own->small_table, bytes, own->room)
                            : cgh_out_of_memory(error);
}

static cgh_status load_picture(loading *own) {
    cgh_layer_image *image = own->image;
    const cgh_scene *scene = image->scene;
    cgh_raster *raster = &own->raster;
    raster->white = image->layer->white != 0 ? image->layer->white : raster->white;
    if (is_looked_up(image))
        CGH_TRY(tabulate_amplitudes(own));
    char *sheets = own->tables + image->layout.index_bytes;
    const cgh_develop_args args = {own->samples,
                                   sheets,
                                   sheets,
                                   own->small_table,
                                   own->small_table ? own->room : NULL,
                                   .sheet_reals = image->layout.sheet_bytes /
                                                  cgh_sample_bytes(cgh_real_sample(scene)),
                                   .colours = scene->colours,
                                   .values = image->layer->values,
                                   .white = raster->white,
                                   .gain = image->layer->gain,
                                   .largest = (float)(CGH_LARGEST_SAMPLE * raster->white),
                                   .occludes = scene->occludes,
                                   .black_is_opaque = image->layer->depth.planes > 0};
    CGH_TRY(summarise(own, &cgh_develop_op, &args, raster->width + 2, raster->height + 2,
                      CGH_ROW_FLAGS));
    bool *flags = (bool *)own->summaries;
    own->is_done = true;
    for (int64_t row = 0; row < raster->height; row++) {
        own->is_done &= !flags[CGH_ROW_FLAGS * row + CGH_IS_NOT_LIGHT];
        flags[row] = flags[CGH_ROW_FLAGS * row + CGH_IS_LIT];
    }
    if (own->is_done)
        cgh_index_sheets(image, flags);
    return CGH_OK;
}

/* ---- The depths ---- */

static cgh_status find_range(loading *own, const cgh_depth_args *args) {
    enum { BOTH = 2 * CGH_MOST_EXTREMES, ROW_BYTES = sizeof(float[BOTH]) };
    CGH_TRY(summarise(own, &cgh_extremes_op, args, 2, own->raster.height, ROW_BYTES));
    cgh_extremes extent = {0};
    for (int64_t row = 0; row < own->raster.height; row++) {
        const char *summary = own->summaries + row * ROW_BYTES;
        if (row > 0 && memcmp(summary, summary - ROW_BYTES, ROW_BYTES) == 0)
            continue;
        const float *found = (const float *)summary;
        double depths[BOTH];
        for (int i = 0; i < BOTH; i++)
            depths[i] = (double)(isfinite(found[i]) ? found[i] : NAN);
        cgh_extremes_add(&extent, depths, BOTH);
    }
    cgh_error doubt = {""}, *error = own->runtime->caller->error;
    CGH_TRY(cgh_set_depth_range(&own->image->layer->depth, &extent, error));
    cgh_find_outliers(&extent, own->image->layer->depth.values, &doubt);
    return cgh_keep_doubt(own->image, CGH_PLANE_MAP, &doubt, error);
}

static cgh_status load_depths(loading *own) {
    cgh_layer_image *image = own->image;
    const cgh_depth *depth = &image->layer->depth;
    cgh_error *error = own->runtime->caller->error;
    char *map = own->tables + image->layout.map[CGH_PLANE_MAP];
    const float invalid = (float)depth->invalid;
    const bool can_be_invalid = depth->has_invalid && (own->raster.sample == CGH_FLOAT32 ||
                                                       (double)invalid == depth->invalid);
    cgh_depth_args args = {own->samples, map, map, .planes = depth->planes,
                           .invalid = can_be_invalid ? invalid : INFINITY};
    if (!depth->has_range)
        CGH_TRY(find_range(own, &args));
    const int64_t bytes = depth->planes * (int64_t)sizeof(float);
    if (!(args.bounds_on_host = own->small_table = malloc((size_t)bytes)))
        return cgh_out_of_memory(error);
    args.bounds_on_gpu = (const float *)own->room;
    args.sign = cgh_find_plane_bounds(depth, own->small_table);
    CGH_TRY(upload(own, own->small_table, bytes, own->room));
    CGH_TRY(summarise(own, &cgh_quantise_op, &args, own->raster.width, own->raster.height,
                      depth->planes));
    bool is_done = false;
    CGH_TRY(cgh_index_planes(image, (const bool *)own->summaries, &is_done, error));
    own->is_done = is_done;
    return CGH_OK;
}

static cgh_status reach_samples(loading *own) {
    const cgh_raster *raster = &own->raster;
    const cgh_lent_pixels *lent = &raster->lent;
    own->samples = (cgh_image_samples){lent->start,
                                       lent->start,
                                       lent->row,
                                       lent->column,
                                       lent->channel,
                                       (int32_t)raster->width,
                                       (int32_t)raster->height,
                                       raster->colours,
                                       raster->sample};
    if (!own->runtime->has_gpu)
        return CGH_OK;
    if (lent->on_gpu) {
        hifft_error cause;
        const hifft_status status =
            hifft_await_array(own->runtime->engine, lent->start, lent->stream, &cause);
        return cgh_engine_status(own->runtime->caller, status, &cause);
    }
    const cgh_span bytes = bytes_reached(raster);
    own->samples.on_gpu = own->room + SMALL_TABLE_BYTES - bytes.first;
    return upload(own, lent->start + bytes.first, bytes.count, own->room + SMALL_TABLE_BYTES);
}

cgh_status cgh_load_by_passes(cgh_layer_image *image, int which, char *tables, char *room,
                              const cgh_runtime *runtime, bool *is_done) {
    loading own = {image, image->rasters[which], .runtime = runtime};
    own.tables = tables;
    own.room = room;
    cgh_status status = reach_samples(&own);
    if (status == CGH_OK)
        status = (which == CGH_PICTURE ? load_picture : load_depths)(&own);
    if (status != CGH_OK)
        cgh_add_context(runtime->caller->error, "%s", cgh_layer_file(image->layer, which)->path);
    free(own.small_table);
    free(own.summaries);
    *is_done = own.is_done;
    return status;
}
