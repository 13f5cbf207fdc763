/* BMP files, which many modulators' programs want. Their rows run from the bottom up. */
#include <stb_image.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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

int64_t cgh_bmp_pitch(int64_t row_bytes) {
    return cgh_divide_up(row_bytes, 4) * 4;
}

cgh_status cgh_lay_out_bmp(cgh_staged_file *file, const cgh_layout *layout, int64_t *page_offsets,
                           int64_t *file_bytes, cgh_error *error) {
    const uint32_t greys = layout->colours > 1 ? 0 : layout->bilevel ? 2 : 256;
    uint32_t palette[256];
    for (uint32_t level = 0; level < greys; level++)
        palette[level] = 0x010101 * (level * 255 / (greys - 1));
    const int64_t palette_bytes = (int64_t)(greys * sizeof *palette);
    const int64_t pixel_bytes = layout->height * cgh_bmp_pitch(cgh_stored_row_bytes(layout));
    *page_offsets = (int64_t)sizeof(bmp_header) + palette_bytes;
    *file_bytes = *page_offsets + pixel_bytes;
    const bmp_header header = {.magic = {'B', 'M'},
                               .file_bytes = (uint32_t)*file_bytes,
                               .pixels_offset = (uint32_t)*page_offsets,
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
    cgh_staged_write(file, 0, &header, sizeof header, 1, 0);
    cgh_staged_write(file, sizeof header, palette, palette_bytes, 1, 0);
    return cgh_staged_check(file, error);
}

/* A black-and-white file holds levels of one bit. */
static void narrow_if_bilevel(cgh_raster *raster, uint8_t *samples) {
    const int64_t count = raster->height * cgh_raster_row_bytes(raster);
    for (int64_t i = 0; i < count; i++)
        if (samples[i] != 0 && samples[i] != 255)
            return;
    for (int64_t i = 0; i < count; i++)
        samples[i] &= 1;
    raster->bits = 1;
}

cgh_status cgh_read_bmp(cgh_reading *reading) {
    FILE *file = reading->file;
    cgh_raster *raster = reading->raster;
    cgh_error *error = reading->error;
    bmp_header header = {0};
    struct stat facts;
    int width, height, channels;
    const bool has_header =
        fread(&header, sizeof header, 1, file) == 1 && fseek(file, 0, SEEK_SET) == 0;
    if (!has_header || header.info_bytes < INFO_BYTES ||
        !stbi_info_from_file(file, &width, &height, &channels))
        return cgh_fail(error, CGH_INVALID, "a damaged, compressed or unusual BMP; save it as PNG");
    raster->width = width;
    raster->height = llabs(height);
    raster->colours = 3;
    raster->has_alpha = channels == 4;
    raster->bits = 8;
    raster->decoder_bytes = cgh_raster_bytes(raster);
    CGH_TRY(cgh_reading_begin(reading));
    /* stb_image would make up what is missing. */
    const int64_t pitch = cgh_bmp_pitch(cgh_divide_up(raster->width * header.bits, 8));
    if (fstat(fileno(file), &facts) != 0 ||
        facts.st_size < header.pixels_offset + pitch * raster->height)
        return cgh_fail(error, CGH_INVALID, "a truncated BMP");
    if (!reading->wants_pixels)
        return CGH_OK;
    stbi_uc *pixels =
        stbi_load_from_file(file, &width, &height, &channels, cgh_raster_channels(raster));
    if (!pixels)
        return cgh_fail(error, CGH_INVALID, "an unusual BMP (%s); save it as PNG",
                        stbi_failure_reason());
    if (header.bits == 1)
        narrow_if_bilevel(raster, pixels);
    cgh_store_write(&raster->pixels, 0, raster->height * raster->pitch, pixels);
    stbi_image_free(pixels);
    return CGH_OK;
}
