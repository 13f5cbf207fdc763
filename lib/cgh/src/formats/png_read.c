#include <stdlib.h>
#include <string.h>

#include "os/text.h"
#include "png_errors.h"
#include "readers.h"

enum { LARGEST_QUICK_BYTES = 128 << 20 };

typedef struct png_reader {
    png_structp png;
    png_infop info;
} png_reader;

static cgh_status keep_recipe(png_structp png, png_infop info, cgh_raster *raster,
                              cgh_error *error) {
    png_textp texts;
    for (int i = png_get_text(png, info, &texts, NULL) - 1; i >= 0 && !raster->text; i--)
        if (strcmp(texts[i].key, CGH_PNG_RECIPE_KEY) == 0 &&
            !(raster->text = os_strdup(texts[i].text)))
            return cgh_out_of_memory(error);
    return CGH_OK;
}

static cgh_status find_orientation(png_structp png, png_infop info, cgh_reading *reading) {
    static const char prefix[] = "Exif\0";
    png_uint_32 bytes = 0;
    png_bytep exif;
    if (!png_get_eXIf_1(png, info, &bytes, &exif))
        return CGH_OK;
    char *as_in_jpeg = malloc(sizeof prefix + bytes);
    if (!as_in_jpeg)
        return cgh_out_of_memory(reading->error);
    memcpy(as_in_jpeg, prefix, sizeof prefix);
    memcpy(as_in_jpeg + sizeof prefix, exif, bytes);
    reading->raster->orientation = cgh_exif_orientation(as_in_jpeg, sizeof prefix + bytes);
    free(as_in_jpeg);
    return CGH_OK;
}

static bool has_last_chunk(FILE *file, int64_t bytes) {
    char end[8];
    return os_read_at(os_stream_file(file), bytes - (int64_t)sizeof end, end, sizeof end) == 0 &&
           memcmp(end, "IEND", 4) == 0;
}

static cgh_status describe(png_structp png, png_infop info, cgh_reading *reading) {
    cgh_raster *raster = reading->raster;
    /* By default libpng drops a damaged optional chunk, even one that gives transparency. */
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_chunk_malloc_max(png, (size_t)CGH_LARGEST_RECIPE_MIB << 20);
    png_read_info(png, info);
    raster->width = png_get_image_width(png, info);
    raster->height = png_get_image_height(png, info);
    raster->bits = png_get_bit_depth(png, info);
    const int type = png_get_color_type(png, info);
    const bool keyed = png_get_valid(png, info, PNG_INFO_tRNS);
    if (keyed || type == PNG_COLOR_TYPE_PALETTE) {
        png_set_expand(png);
        raster->bits = raster->bits == 16 ? 16 : 8;
    }
    raster->colours = type & PNG_COLOR_MASK_COLOR ? 3 : 1;
    raster->has_alpha = keyed || (type & PNG_COLOR_MASK_ALPHA);
    raster->sample = raster->bits == 16 ? CGH_UINT16 : CGH_UINT8;
    raster->decoder_bytes = 2 * (double)cgh_raster_row_bytes(raster);
    CGH_TRY(keep_recipe(png, info, raster, reading->error));
    raster->is_cut_short = reading->file && !has_last_chunk(reading->file, reading->file_bytes);
    CGH_TRY(find_orientation(png, info, reading));
    const bool is_plain =
        reading->file && png_get_bit_depth(png, info) == 8 && !keyed &&
        type != PNG_COLOR_TYPE_PALETTE && png_get_interlace_type(png, info) == PNG_INTERLACE_NONE &&
        cgh_raster_bytes(raster) + (double)reading->file_bytes <= LARGEST_QUICK_BYTES;
    raster->quick_bytes = is_plain ? (double)(reading->file_bytes + raster->height) : 0;
    return CGH_OK;
}

static cgh_status read_rows(png_structp png, png_infop info, cgh_reading *reading) {
    cgh_raster *raster = reading->raster;
    CGH_TRY(cgh_reading_make_room(reading));
    png_set_packing(png);
    png_set_swap(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    const int64_t row_bytes = cgh_raster_row_bytes(raster);
    if (png_get_rowbytes(png, info) != (size_t)row_bytes)
        png_error(png, "its rows do not match its header");
    for (int pass = 0; pass < passes; pass++) {
        for (int64_t row = 0; row < raster->height; row++) {
            /* A pass of an interlaced file adds to the rows of the one before. */
            png_read_row(
                png,
                pass ? cgh_store_read(&raster->pixels, row * row_bytes, row_bytes, reading->row)
                     : cgh_reading_row(reading, row),
                NULL);
            cgh_reading_keep_row(reading, row);
        }
    }
    png_read_end(png, NULL);
    return CGH_OK;
}

/* libpng reports an error by jumping back here. */
static cgh_status guarded(cgh_status (*work)(png_structp, png_infop, cgh_reading *),
                          cgh_reading *reading) {
    const png_reader *reader = reading->state;
    if (setjmp(png_jmpbuf(reader->png))) {
        cgh_add_context(reading->error, "a damaged or truncated PNG");
        return CGH_INVALID;
    }
    return work(reader->png, reader->info, reading);
}

static bool sniff(const char *start) {
    return memcmp(start, "\x89PNG", 4) == 0;
}

static void take_embedded(png_structp png, png_bytep bytes, size_t count) {
    cgh_bytes *left = png_get_io_ptr(png);
    if (count > (size_t)left->count)
        png_error(png, "it ends early");
    memcpy(bytes, left->data, count);
    *left = (cgh_bytes){left->data + count, left->count - (int64_t)count};
}

static cgh_status read_header(cgh_reading *reading) {
    png_reader *reader = reading->state;
    reader->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, reading->error, cgh_png_error,
                                         cgh_png_warning);
    reader->info = png_create_info_struct(reader->png);
    if (reading->file)
        png_init_io(reader->png, reading->file);
    else
        png_set_read_fn(reader->png, &reading->embedded, take_embedded);
    return reader->info ? guarded(describe, reading) : cgh_out_of_memory(reading->error);
}

static cgh_status decode(cgh_reading *reading) {
    if (reading->raster->quick_bytes > 0 && !reading->scratch && cgh_read_png_quickly(reading))
        return CGH_OK;
    return guarded(read_rows, reading);
}

static void release(void *state) {
    png_reader *reader = state;
    png_destroy_read_struct(&reader->png, &reader->info, NULL);
}

const cgh_image_reader cgh_png_reader = {.name = "PNG",
                                         .state_bytes = sizeof(png_reader),
                                         .reads_embedded = true,
                                         .sniff = sniff,
                                         .read_header = read_header,
                                         .decode = decode,
                                         .release = release};
