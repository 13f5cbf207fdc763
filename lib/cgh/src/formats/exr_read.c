/* OpenEXR files, through that library's core in C. */
#include <stdlib.h>
#include <string.h>

#include "numbers.h"
#include "os/text.h"
#include "readers.h"

static bool sniff(const char *start) {
    return memcmp(start, "v/1\x01", 4) == 0;
}

#ifdef CGH_WITH_EXR
#include <openexr.h>

typedef struct exr_layout {
    os_file file;
    int64_t file_bytes;
    exr_context_t context;
    exr_decode_pipeline_t pipeline;
    int top;
    bool is_tiled;
    int32_t chunk[2]; /* the size of a tile, or of a block of rows */
    int channels[4];  /* the file's index of each of ours */
    float *planes;
} exr_layout;

/* Left alone, the library prints its errors. */
static void stay_quiet(exr_const_context_t context, exr_result_t code, const char *message) {
    (void)context, (void)code, (void)message;
}

static int64_t read_bytes(exr_const_context_t context, void *own, void *buffer, uint64_t bytes,
                          uint64_t offset, exr_stream_error_func_ptr_t report) {
    (void)context, (void)report;
    const exr_layout *layout = own;
    const uint64_t left =
        offset < (uint64_t)layout->file_bytes ? (uint64_t)layout->file_bytes - offset : 0;
    const int64_t count = (int64_t)(bytes < left ? bytes : left);
    return os_read_at(layout->file, (int64_t)offset, buffer, count) == 0 ? count : -1;
}

static int64_t size_of(exr_const_context_t context, void *own) {
    (void)context;
    return ((const exr_layout *)own)->file_bytes;
}

static cgh_status status_of(exr_result_t result, const cgh_reading *reading) {
    if (result == EXR_ERR_SUCCESS)
        return CGH_OK;
    if (result == EXR_ERR_OUT_OF_MEMORY)
        return cgh_out_of_memory(reading->error);
    if (result == EXR_ERR_FEATURE_NOT_IMPLEMENTED)
        return cgh_fail(reading->error, CGH_INVALID,
                        "an EXR whose compression this OpenEXR cannot read; save it with ZIP");
    return cgh_fail(reading->error, CGH_INVALID, "a damaged, truncated or unsupported EXR: %s",
                    exr_get_default_error_message(result));
}

/* Renderers put a layer's name and a dot before the channel's. A bare name is preferred. */
static int find_channel(const exr_attr_chlist_t *list, const char *layer, const char *name) {
    int found = -1;
    for (int i = list->num_channels - 1; i >= 0; i--) {
        const char *whole = list->entries[i].name.str, *dot = strrchr(whole, '.'),
                   *own = dot ? dot + 1 : whole;
        const bool is_in_layer = !layer || strncmp(whole, layer, (size_t)(own - whole)) == 0;
        if (os_strcasecmp(own, name) == 0 && is_in_layer && (found < 0 || !dot))
            found = i;
    }
    return found;
}

/* Returns how many channels to read, or 0. */
static int choose_channels(const exr_attr_chlist_t *list, cgh_use use, int *channels) {
    static const char *const choices[][3] = {{"Z"}, {"depth"}, {"R", "G", "B"},
                                             {"Y"}, {"R"},     {"V"}};
    enum { FIRST_FOR_PICTURES = 2 };
    for (int i = use == CGH_FOR_DEPTH ? 0 : FIRST_FOR_PICTURES; i < CGH_COUNT(choices); i++) {
        if ((channels[0] = find_channel(list, NULL, choices[i][0])) < 0)
            continue;
        const char *layer = list->entries[channels[0]].name.str;
        int count = 1;
        while (count < 3 && choices[i][count] &&
               (channels[count] = find_channel(list, layer, choices[i][count])) >= 0)
            count++;
        if (count < 3 && choices[i][count])
            continue;
        channels[count] = i < FIRST_FOR_PICTURES ? -1 : find_channel(list, layer, "A");
        return count + (channels[count] >= 0);
    }
    *channels = 0;
    return list->num_channels == 1;
}

static cgh_status read_channels(exr_layout *layout, const cgh_reading *reading) {
    const exr_attr_chlist_t *list;
    CGH_TRY(status_of(exr_get_channels(layout->context, 0, &list), reading));
    const int count = choose_channels(list, reading->use, layout->channels);
    cgh_error names = {""};
    bool is_subsampled = false, are_halves = true;
    for (int i = 0; i < list->num_channels; i++) {
        cgh_append_message(&names, "%s%s", i ? ", " : "", list->entries[i].name.str);
        are_halves &= list->entries[i].pixel_type == EXR_PIXEL_HALF;
        is_subsampled |= list->entries[i].x_sampling != 1 || list->entries[i].y_sampling != 1;
    }
    if (!count || is_subsampled)
        return cgh_fail(reading->error, CGH_INVALID,
                        "found the channels %.300s; expected R, G and B, or Y, or Z for a depth, "
                        "all at full resolution",
                        names.message);
    /* OpenEXR 3.1 decodes these to the wrong pixels, and reports nothing. */
    exr_compression_t compression;
    CGH_TRY(status_of(exr_get_compression(layout->context, 0, &compression), reading));
    if (!are_halves && (compression == EXR_COMPRESSION_B44 || compression == EXR_COMPRESSION_B44A))
        return status_of(EXR_ERR_FEATURE_NOT_IMPLEMENTED, reading);
    cgh_set_channels(reading->raster, count);
    /* The planes that we ask for, and the library's packed, unpacked and working copies. */
    reading->raster->decoder_bytes =
        4.0 * (4.0 * list->num_channels) * layout->chunk[CGH_X] * layout->chunk[CGH_Y];
    return CGH_OK;
}

/* The picture is the display window, and the pixels may cover more or less than that. */
static cgh_status read_windows(exr_layout *layout, const cgh_reading *reading) {
    cgh_raster *raster = reading->raster;
    exr_attr_box2i_t data, shown;
    CGH_TRY(status_of(exr_get_data_window(layout->context, 0, &data), reading));
    CGH_TRY(status_of(exr_get_display_window(layout->context, 0, &shown), reading));
    layout->top = data.min.y;
    raster->width = (int64_t)data.max.x - data.min.x + 1;
    raster->height = (int64_t)data.max.y - data.min.y + 1;
    CGH_TRY(cgh_reading_check_size(reading));
    if (memcmp(&data, &shown, sizeof data) == 0)
        return CGH_OK;
    raster->frame = (cgh_frame){
        {(int64_t)shown.max.x - shown.min.x + 1, (int64_t)shown.max.y - shown.min.y + 1},
        {(int64_t)data.min.x - shown.min.x, (int64_t)data.min.y - shown.min.y}};
    return cgh_check_pixels(raster->frame.size[CGH_X], raster->frame.size[CGH_Y], reading->error);
}

static cgh_status read_header(cgh_reading *reading) {
    cgh_raster *raster = reading->raster;
    exr_layout *layout = reading->state;
    layout->file = os_stream_file(reading->file);
    layout->file_bytes = reading->file_bytes;
    exr_context_initializer_t options = EXR_DEFAULT_CONTEXT_INITIALIZER;
    options.error_handler_fn = stay_quiet;
    options.user_data = layout;
    options.read_fn = read_bytes;
    options.size_fn = size_of;
    CGH_TRY(status_of(exr_start_read(&layout->context, "EXR", &options), reading));
    exr_storage_t storage;
    CGH_TRY(status_of(exr_get_count(layout->context, &raster->pages), reading));
    CGH_TRY(status_of(exr_get_storage(layout->context, 0, &storage), reading));
    if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED)
        return cgh_fail(reading->error, CGH_INVALID, "found a deep EXR; expected a flat one");
    CGH_TRY(read_windows(layout, reading));
    layout->is_tiled = storage == EXR_STORAGE_TILED;
    int32_t *chunk = layout->chunk;
    chunk[CGH_X] = (int32_t)raster->width;
    CGH_TRY(
        status_of(layout->is_tiled
                      ? exr_get_tile_sizes(layout->context, 0, 0, 0, &chunk[CGH_X], &chunk[CGH_Y])
                      : exr_get_scanlines_per_chunk(layout->context, 0, &chunk[CGH_Y]),
                  reading));
    raster->sample = CGH_FLOAT32;
    raster->bits = 32;
    CGH_TRY(read_channels(layout, reading));
    raster->premultiplied = raster->has_alpha;
    return CGH_OK;
}

/* Leaves every channel of a chunk as a plane, in its own type. OpenEXR 3.1 has faults in its ways
 * of converting, interleaving and skipping channels. */
static exr_result_t decode_chunk(exr_layout *layout, int64_t top, int64_t left) {
    exr_chunk_info_t chunk;
    exr_decode_pipeline_t *pipeline = &layout->pipeline;
    exr_result_t result =
        layout->is_tiled
            ? exr_read_tile_chunk_info(layout->context, 0, (int)(left / layout->chunk[CGH_X]),
                                       (int)(top / layout->chunk[CGH_Y]), 0, 0, &chunk)
            : exr_read_scanline_chunk_info(layout->context, 0, (int)(layout->top + top), &chunk);
    if (result == EXR_ERR_SUCCESS)
        result = exr_decoding_initialize(layout->context, 0, &chunk, pipeline);
    if (result != EXR_ERR_SUCCESS)
        return result;
    const int64_t count = (int64_t)layout->chunk[CGH_X] * layout->chunk[CGH_Y];
    if (!layout->planes &&
        !(layout->planes = calloc((size_t)(count * pipeline->channel_count), sizeof(float))))
        return EXR_ERR_OUT_OF_MEMORY;
    for (int i = 0; i < pipeline->channel_count; i++) {
        exr_coding_channel_info_t *channel = &pipeline->channels[i];
        channel->decode_to_ptr = (uint8_t *)(layout->planes + i * count);
        channel->user_pixel_stride = (uint8_t)channel->bytes_per_element;
        channel->user_line_stride = channel->width * channel->bytes_per_element;
    }
    result = exr_decoding_choose_default_routines(layout->context, 0, pipeline);
    return result == EXR_ERR_SUCCESS ? exr_decoding_run(layout->context, 0, pipeline) : result;
}

static void keep_chunk(const cgh_reading *reading, int64_t top, int64_t left) {
    cgh_raster *raster = reading->raster;
    const exr_layout *layout = reading->state;
    const int64_t channels = cgh_raster_channels(raster),
                  pixel_bytes = channels * (int64_t)sizeof(float),
                  width = cgh_min(layout->chunk[CGH_X], raster->width - left);
    for (int64_t row = 0; row < cgh_min(layout->chunk[CGH_Y], raster->height - top); row++) {
        for (int64_t i = 0; i < channels; i++) {
            const exr_coding_channel_info_t *channel =
                &layout->pipeline.channels[layout->channels[i]];
            const cgh_number_type type = {.kind = channel->data_type == EXR_PIXEL_UINT ? 'u' : 'f',
                                          .bytes = channel->bytes_per_element};
            const uint8_t *numbers = channel->decode_to_ptr + row * channel->user_line_stride;
            for (int64_t x = 0; x < width; x++)
                cgh_set_real(CGH_FLOAT32, reading->row, x * channels + i,
                             cgh_number_at(type, numbers + x * type.bytes));
        }
        cgh_store_write(&raster->pixels, (top + row) * raster->stride + left * pixel_bytes,
                        width * pixel_bytes, reading->row);
    }
}

static cgh_status decode(cgh_reading *reading) {
    exr_layout *layout = reading->state;
    CGH_TRY(cgh_reading_make_room(reading));
    for (int64_t top = 0; top < reading->raster->height; top += layout->chunk[CGH_Y]) {
        for (int64_t left = 0; left < reading->raster->width; left += layout->chunk[CGH_X]) {
            const exr_result_t result = decode_chunk(layout, top, left);
            if (result == EXR_ERR_SUCCESS)
                keep_chunk(reading, top, left);
            exr_decoding_destroy(layout->context, &layout->pipeline);
            CGH_TRY(status_of(result, reading));
        }
    }
    return CGH_OK;
}

static void release(void *state) {
    exr_layout *layout = state;
    free(layout->planes);
    if (layout->context)
        exr_finish(&layout->context);
}

const cgh_image_reader cgh_exr_reader = {.name = "EXR",
                                         .state_bytes = sizeof(exr_layout),
                                         .sniff = sniff,
                                         .read_header = read_header,
                                         .decode = decode,
                                         .release = release};

#else

static cgh_status refuse(cgh_reading *reading) {
    return cgh_fail(reading->error, CGH_INVALID,
                    "found an EXR, and this build has no OpenEXR 3.1 to read it; save it as a PFM "
                    "or a float TIFF");
}

const cgh_image_reader cgh_exr_reader = {.name = "EXR", .sniff = sniff, .read_header = refuse};

#endif
