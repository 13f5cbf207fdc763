/* BMP files, which the software of many modulators needs. Their rows run from the bottom up. */
#include <stb_image.h>
#include <stdlib.h>
#include <string.h>

#include "readers.h"
#include "writers.h"

typedef struct __attribute__((packed)) bmp_header {
    char magic[2];
    uint32_t file_bytes, reserved, pixels_offset, info_bytes;
    int32_t width, height;
    uint16_t planes, bits;
    uint32_t compression, pixel_bytes, per_metre[2], palette_size, important;
} bmp_header;

enum { INFO_BYTES = 40 };

static int64_t padded(int64_t row_bytes) {
    return cgh_divide_up(row_bytes, 4) * 4;
}

/* The header gives the file's size in 32 bits. Leave room for it and for the rows' padding. */
static cgh_status check_size(const cgh_layout *layout, cgh_error *error) {
    cgh_layout widened = *layout;
    widened.width += 32;
    if (cgh_layout_bytes(&widened) > 0x1p32 - 0x1p11)
        return cgh_fail(error, CGH_INVALID, "a BMP holds under 4 GiB");
    return CGH_OK;
}

static cgh_status begin(cgh_output *output, cgh_error *error) {
    const cgh_layout *layout = &output->layout;
    const uint32_t greys = layout->colours > 1 ? 0 : layout->bilevel ? 2 : 256;
    uint32_t palette[256];
    for (uint32_t level = 0; level < greys; level++)
        palette[level] = 0x010101 * (level * 255 / (greys - 1));
    const int64_t palette_bytes = (int64_t)(greys * sizeof *palette);
    const int64_t pixel_bytes = layout->height * padded(cgh_stored_row_bytes(layout));
    *output->page_offsets = (int64_t)sizeof(bmp_header) + palette_bytes;
    output->file_bytes = *output->page_offsets + pixel_bytes;
    const bmp_header header = {.magic = {'B', 'M'},
                               .file_bytes = (uint32_t)output->file_bytes,
                               .pixels_offset = (uint32_t)*output->page_offsets,
                               .info_bytes = INFO_BYTES,
                               .width = (int32_t)layout->width,
                               .height = (int32_t)layout->height,
                               .planes = 1,
                               .bits = layout->colours > 1 ? 24
                                       : layout->bilevel   ? 1
                                                           : 8,
                               .pixel_bytes = (uint32_t)pixel_bytes,
                               .per_metre = {cgh_pixels_per_metre(layout->pitch[CGH_X]),
                                             cgh_pixels_per_metre(layout->pitch[CGH_Y])},
                               .palette_size = greys};
    cgh_staged_write(output->file, 0, &header, sizeof header, 1, 0);
    cgh_staged_write(output->file, sizeof header, palette, palette_bytes, 1, 0);
    return cgh_staged_check(output->file, error);
}

static bool write_rows(cgh_output *output, int64_t page, cgh_span span, const char *rows,
                       int64_t stride) {
    const int64_t row_bytes = cgh_stored_row_bytes(&output->layout);
    for (int64_t row = 0; row < span.count; row++) {
        const int64_t from_bottom = output->layout.height - 1 - span.first - row;
        if (!cgh_staged_write(output->file,
                              output->page_offsets[page] + from_bottom * padded(row_bytes),
                              rows + row * stride, row_bytes, 1, 0))
            return false;
    }
    return true;
}

const cgh_writer cgh_bmp_writer = {.name = "BMP",
                                   .extensions = {"bmp"},
                                   .size_is_known = true,
                                   .interleaves = true,
                                   .blue_first = true,
                                   .has_sidecar = true,
                                   .holds_bits = true,
                                   .most_bits = 8,
                                   .check_size = check_size,
                                   .begin = begin,
                                   .write = write_rows};

/* stb_image expands one-bit pixels to bytes. If all are black or white, make them 0 and 1. */
static void narrow_if_bilevel(cgh_raster *raster, uint8_t *samples) {
    const int64_t count = raster->height * cgh_raster_row_bytes(raster);
    for (int64_t i = 0; i < count; i++)
        if (samples[i] != 0 && samples[i] != 255)
            return;
    for (int64_t i = 0; i < count; i++)
        samples[i] &= 1;
    raster->bits = 1;
}

static bool sniff(const char *start) {
    return memcmp(start, "BM", 2) == 0;
}

static cgh_status read_header(cgh_reading *reading) {
    FILE *file = reading->file;
    cgh_raster *raster = reading->raster;
    bmp_header *header = reading->state;
    int width, height, channels;
    const bool has_header =
        fread(header, sizeof *header, 1, file) == 1 && fseek(file, 0, SEEK_SET) == 0;
    if (!has_header || header->info_bytes < INFO_BYTES ||
        !stbi_info_from_file(file, &width, &height, &channels))
        return cgh_fail(reading->error, CGH_INVALID,
                        "a damaged, compressed or unusual BMP; save it as PNG");
    raster->width = width;
    raster->height = llabs(height);
    raster->colours = 3;
    raster->has_alpha = channels == 4;
    raster->bits = 8;
    raster->decoder_bytes = cgh_raster_bytes(raster);
    CGH_TRY(cgh_reading_check_size(reading));
    /* stb_image would make up the rows that are missing. */
    const int64_t stride = padded(cgh_divide_up(raster->width * header->bits, 8));
    if (reading->file_bytes < header->pixels_offset + stride * raster->height)
        return cgh_fail(reading->error, CGH_INVALID, "a truncated BMP");
    return CGH_OK;
}

static cgh_status decode(cgh_reading *reading) {
    cgh_raster *raster = reading->raster;
    const bmp_header *header = reading->state;
    CGH_TRY(cgh_reading_make_room(reading));
    int width, height, channels;
    stbi_uc *pixels =
        stbi_load_from_file(reading->file, &width, &height, &channels, cgh_raster_channels(raster));
    if (!pixels)
        return cgh_fail(reading->error, CGH_INVALID, "an unusual BMP (%s); save it as PNG",
                        stbi_failure_reason());
    if (header->bits == 1)
        narrow_if_bilevel(raster, pixels);
    cgh_store_write(&raster->pixels, 0, raster->height * raster->stride, pixels);
    stbi_image_free(pixels);
    return CGH_OK;
}

const cgh_image_reader cgh_bmp_reader = {.name = "BMP",
                                         .state_bytes = sizeof(bmp_header),
                                         .sniff = sniff,
                                         .read_header = read_header,
                                         .decode = decode};
