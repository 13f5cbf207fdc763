#include <stdlib.h>
#include <string.h>

#include "bmp.h"
#include "readers.h"

enum { FILE_HEADER_BYTES = 14, UNCOMPRESSED = 0, WITH_MASKS = 3, ALPHA = 3 };

typedef struct bmp_layout {
    bmp_header header;
    int64_t stride;
    uint32_t masks[4];       /* of red, green, blue and alpha, in a pixel of 16 bits or more */
    uint8_t palette[256][4]; /* blue first */
    uint32_t palette_size;
    uint8_t *stored; /* a row */
} bmp_layout;

static cgh_status refuse(const cgh_reading *reading, const char *kind) {
    return cgh_fail(reading->error, CGH_INVALID, "%s BMP; save it as PNG", kind);
}

static cgh_status truncated(const cgh_reading *reading) {
    return cgh_fail(reading->error, CGH_INVALID, "a truncated BMP");
}

/* Grey stays one channel, and a one-bit picture in black and white stays 0 and 1. */
static cgh_status read_palette(bmp_layout *layout, const cgh_reading *reading) {
    cgh_raster *raster = reading->raster;
    const bmp_header *header = &layout->header;
    const int64_t start = FILE_HEADER_BYTES + (int64_t)header->info_bytes;
    const int64_t count =
        cgh_min(cgh_min(header->palette_size ? header->palette_size : 256, 1 << header->bits),
                (header->pixels_offset - start) / 4);
    if (count < 1 ||
        os_read_at(os_stream_file(reading->file), start, layout->palette, 4 * count) != 0)
        return refuse(reading, "a damaged");
    layout->palette_size = (uint32_t)count;
    bool is_bilevel = header->bits == 1;
    for (int64_t i = 0; i < count; i++) {
        const uint8_t *entry = layout->palette[i];
        raster->colours = entry[0] != entry[1] || entry[0] != entry[2] ? 3 : raster->colours;
        is_bilevel &= raster->colours == 1 && (*entry == 0 || *entry == 255);
    }
    raster->bits = is_bilevel ? 1 : 8;
    return CGH_OK;
}

static cgh_status read_masks(bmp_layout *layout, const cgh_reading *reading) {
    static const uint32_t short_masks[] = {0x7C00, 0x3E0, 0x1F, 0},
                          long_masks[] = {0xFF0000, 0xFF00, 0xFF, 0xFF000000};
    const bmp_header *header = &layout->header;
    const bool has_masks = header->compression == WITH_MASKS;
    const size_t count =
        (has_masks ? header->info_bytes >= INFO_BYTES + 16 : header->bits == 32) ? 4 : 3;
    memcpy(layout->masks, header->bits == 16 ? short_masks : long_masks, count * sizeof(uint32_t));
    if (has_masks && fread(layout->masks, sizeof(uint32_t), count, reading->file) != count)
        return truncated(reading);
    cgh_set_channels(reading->raster, layout->masks[ALPHA] ? 4 : 3);
    reading->raster->bits = 8;
    return layout->masks[0] && layout->masks[1] && layout->masks[2] ? CGH_OK
                                                                    : refuse(reading, "a damaged");
}

static bool sniff(const char *start) {
    return memcmp(start, "BM", 2) == 0;
}

static cgh_status read_header(cgh_reading *reading) {
    cgh_raster *raster = reading->raster;
    bmp_layout *layout = reading->state;
    const bmp_header *header = &layout->header;
    if (fread(&layout->header, sizeof *header, 1, reading->file) != 1)
        return truncated(reading);
    const int bits = header->bits;
    if (header->info_bytes < INFO_BYTES || header->planes != 1 ||
        header->pixels_offset < FILE_HEADER_BYTES + (int64_t)header->info_bytes ||
        (bits != 24 && (bits < 1 || bits > 32 || (bits & (bits - 1)))))
        return refuse(reading, "a damaged or unusual");
    if (header->compression != UNCOMPRESSED && (header->compression != WITH_MASKS || bits < 16))
        return refuse(reading, "a compressed");
    raster->width = header->width;
    raster->height = llabs(header->height);
    CGH_TRY(cgh_reading_check_size(reading));
    layout->stride = padded(cgh_divide_up(raster->width * bits, 8));
    raster->decoder_bytes = (double)layout->stride;
    if (reading->file_bytes < header->pixels_offset + layout->stride * raster->height)
        return truncated(reading);
    return (bits <= 8 ? read_palette : read_masks)(layout, reading);
}

static cgh_status read_row(const cgh_reading *reading, int64_t row) {
    const bmp_layout *layout = reading->state;
    const int64_t place = layout->header.height < 0 ? row : reading->raster->height - 1 - row;
    return os_read_at(os_stream_file(reading->file),
                      layout->header.pixels_offset + place * layout->stride, layout->stored,
                      layout->stride) == 0
               ? CGH_OK
               : truncated(reading);
}

static uint32_t pixel_at(const bmp_layout *layout, int64_t x) {
    const int bits = layout->header.bits;
    const uint8_t *bytes = layout->stored + x * bits / 8;
    if (bits <= 8)
        return (uint32_t)(*bytes >> (8 - bits - x * bits % 8) & ((1 << bits) - 1));
    uint32_t pixel = 0;
    for (int i = 0; i < bits / 8; i++)
        pixel |= (uint32_t)bytes[i] << 8 * i;
    return pixel;
}

static bool look_up_row(const bmp_layout *layout, const cgh_raster *raster, uint8_t *samples) {
    for (int64_t x = 0; x < raster->width; x++) {
        const uint32_t index = pixel_at(layout, x);
        if (index >= layout->palette_size)
            return false;
        for (int colour = 0; colour < raster->colours; colour++)
            *samples++ = (uint8_t)(layout->palette[index][2 - colour] >> (8 - raster->bits));
    }
    return true;
}

/* A channel with no mask is full. */
static void unmask_row(const bmp_layout *layout, const cgh_raster *raster, uint8_t *samples) {
    const int channels = cgh_raster_channels(raster);
    for (int64_t x = 0; x < raster->width; x++) {
        const uint32_t pixel = pixel_at(layout, x);
        for (const uint32_t *mask = layout->masks; mask < layout->masks + channels; mask++)
            *samples++ =
                (uint8_t)(*mask ? (UINT64_C(255) * (pixel & *mask) + *mask / 2) / *mask : 255);
    }
}

/* Many programs leave the fourth byte at 0 throughout, and mean an opaque picture. */
static cgh_status drop_unused_alpha(const cgh_reading *reading) {
    bmp_layout *layout = reading->state;
    for (int64_t row = 0; row < reading->raster->height; row++) {
        CGH_TRY(read_row(reading, row));
        for (int64_t x = 0; x < reading->raster->width; x++)
            if (pixel_at(layout, x) & layout->masks[ALPHA])
                return CGH_OK;
    }
    layout->masks[ALPHA] = 0;
    return CGH_OK;
}

static cgh_status decode(cgh_reading *reading) {
    const cgh_raster *raster = reading->raster;
    bmp_layout *layout = reading->state;
    CGH_TRY(cgh_reading_make_room(reading));
    if (!(layout->stored = calloc((size_t)layout->stride, 1)))
        return cgh_out_of_memory(reading->error);
    if (raster->has_alpha)
        CGH_TRY(drop_unused_alpha(reading));
    for (int64_t row = 0; row < raster->height; row++) {
        CGH_TRY(read_row(reading, row));
        if (!layout->palette_size)
            unmask_row(layout, raster, cgh_reading_row(reading, row));
        else if (!look_up_row(layout, raster, cgh_reading_row(reading, row)))
            return cgh_fail(reading->error, CGH_INVALID,
                            "a damaged BMP: a pixel is not in its palette");
        cgh_reading_keep_row(reading, row);
    }
    return CGH_OK;
}

static void release(void *state) {
    free(((bmp_layout *)state)->stored);
}

const cgh_image_reader cgh_bmp_reader = {.name = "BMP",
                                         .state_bytes = sizeof(bmp_layout),
                                         .sniff = sniff,
                                         .read_header = read_header,
                                         .decode = decode,
                                         .release = release};
