#include <stdlib.h>
#include <string.h>

#include "numbers.h"
#include "os/text.h"
#include "readers.h"
#include "tiff_open.h"

/* As in libtiff, a strile is a strip or a tile. It holds all samples, or those of one plane. */
enum { MOST_COUNTED_PAGES = 1024 }; /* more than any hologram has */

typedef struct tiff_layout {
    cgh_tiff_file at;
    os_file file;
    TIFF *tiff;
    cgh_number_type
        type; /* its kind is 0 for unsigned integers, which may have any number of bits */
    uint16_t bits, samples, photometric;
    bool planar, tiled;
    bool pages_are_planes; /* a real and an imaginary part */
    uint32_t strile_width, strile_height;
    uint16_t *palette[3];
} tiff_layout;

static cgh_status damaged(const tiff_layout *layout, cgh_error *error) {
    const char *problem = layout->at.problem.message;
    return cgh_fail(error, CGH_INVALID, "a damaged or truncated TIFF: %s",
                    *problem ? problem : "its data ends early");
}

/* With no mapping of the file, which would count as resident memory. */
static tmsize_t read_bytes(thandle_t handle, void *data, tmsize_t bytes) {
    tiff_layout *layout = handle;
    const int64_t count =
        layout->at.position < 0 ? 0 : cgh_min(bytes, layout->at.size - layout->at.position);
    if (count <= 0 || os_read_at(layout->file, layout->at.position, data, count) != 0)
        return 0;
    layout->at.position += count;
    return count;
}

static uint16_t short_tag(TIFF *tiff, uint32_t tag, uint16_t otherwise) {
    TIFFGetFieldDefaulted(tiff, tag, &otherwise);
    return otherwise;
}

static cgh_status read_sample_type(tiff_layout *layout, cgh_raster *raster, cgh_error *error) {
    const int format = short_tag(layout->tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    const int bits = raster->bits = layout->bits;
    const bool is_unsigned = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
    if (is_unsigned && bits >= 1 && bits <= 32) {
        raster->sample = bits <= 8 ? CGH_UINT8 : bits <= 16 ? CGH_UINT16 : CGH_UINT32;
        return CGH_OK;
    }
    const char *kind = is_unsigned                            ? "unsigned"
                       : format == SAMPLEFORMAT_INT           ? "integer"
                       : format == SAMPLEFORMAT_IEEEFP        ? "float"
                       : format == SAMPLEFORMAT_COMPLEXIEEEFP ? "complex"
                                                              : "other";
    /* NumPy's letter for each kind is the first of its name. */
    layout->type = (cgh_number_type){.kind = *kind, .bytes = bits / 8};
    if (bits % 8 == 0 && cgh_choose_sample(layout->type, raster))
        return CGH_OK;
    return cgh_fail(error, CGH_INVALID,
                    "found %d-bit %s samples; expected integers of 8, 16, 32 or 64 bits, unsigned "
                    "ones of up to 32, or floats of 16, 32 or 64",
                    bits, kind);
}

static cgh_status read_colour_model(tiff_layout *layout, cgh_use use, cgh_raster *raster,
                                    cgh_error *error) {
    TIFF *tiff = layout->tiff;
    if (layout->photometric == PHOTOMETRIC_YCBCR && !layout->planar &&
        short_tag(tiff, TIFFTAG_COMPRESSION, 0) == COMPRESSION_JPEG &&
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        layout->photometric = PHOTOMETRIC_RGB;
    if (layout->photometric > PHOTOMETRIC_PALETTE)
        return cgh_fail(error, CGH_INVALID,
                        "found %s colour (photometric %d); expected grey, RGB or a palette",
                        layout->photometric == PHOTOMETRIC_SEPARATED ? "CMYK" : "another kind of",
                        layout->photometric);
    if (layout->photometric == PHOTOMETRIC_MINISWHITE && !cgh_sample_is_integer(raster->sample))
        return cgh_fail(error, CGH_INVALID,
                        "found min-is-white floats or signed integers; expected min-is-black");

    raster->colours = layout->photometric == PHOTOMETRIC_RGB ? 3 : 1;
    uint16_t extra_count = 0, *extras = NULL;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    raster->has_alpha = extra_count > 0 && extras[0] != EXTRASAMPLE_UNSPECIFIED;
    raster->premultiplied = extra_count > 0 && extras[0] == EXTRASAMPLE_ASSOCALPHA;
    /* A hologram's two reals are one complex number. */
    raster->has_alpha |=
        use == CGH_FOR_HOLOGRAM && layout->samples == 2 && layout->type.kind == 'f';
    /* RGB is often padded to four samples, but further grey samples are other pictures. */
    const int channels = cgh_raster_channels(raster);
    if (layout->samples < channels || (raster->colours == 1 && layout->samples > channels))
        return cgh_fail(error, CGH_INVALID,
                        "found %d samples a pixel; expected grey or RGB, with or without alpha",
                        layout->samples);
    if (layout->photometric != PHOTOMETRIC_PALETTE)
        return CGH_OK;

    uint16_t **palette = layout->palette;
    if (raster->has_alpha || layout->bits > 16 || layout->type.kind ||
        !TIFFGetField(tiff, TIFFTAG_COLORMAP, &palette[0], &palette[1], &palette[2]))
        return cgh_fail(error, CGH_INVALID, "found a palette with alpha or with no colour map");
    /* Programs widen 8-bit colours to 16 bits by a factor of 256, of 257 or not at all. With 256,
     * white would be dim, so those palettes are rescaled. */
    uint16_t used_bits = 0;
    for (int colour = 0; colour < 3; colour++)
        for (int index = 0; index < 1 << layout->bits; index++)
            used_bits |= palette[colour][index];
    for (int colour = 0; colour < 3 && !(used_bits & 0xFF); colour++)
        for (int index = 0; index < 1 << layout->bits; index++)
            palette[colour][index] |= palette[colour][index] >> 8;
    raster->colours = 3;
    raster->sample = CGH_UINT16;
    raster->bits = used_bits < 256 ? 8 : 16;
    return CGH_OK;
}

/* Finds out whether the rows lie in the file one after another, just as the raster holds them. */
static void find_plain_rows(const tiff_layout *layout, cgh_raster *raster) {
    TIFF *tiff = layout->tiff;
    const bool is_bilevel =
        layout->bits == 1 && layout->samples == 1 && raster->orientation == 1 && raster->width > 1;
    if (layout->tiled || (layout->planar && layout->samples > 1) ||
        short_tag(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE) != COMPRESSION_NONE ||
        short_tag(tiff, TIFFTAG_FILLORDER, FILLORDER_MSB2LSB) != FILLORDER_MSB2LSB ||
        layout->photometric == PHOTOMETRIC_MINISWHITE || layout->palette[0] ||
        (layout->type.kind && !cgh_is_own_sample(layout->type)) ||
        layout->samples != cgh_raster_channels(raster) ||
        (!is_bilevel && layout->bits != 8 * cgh_sample_bytes(raster->sample)) ||
        (layout->bits > 8 && TIFFIsByteSwapped(tiff)))
        return;
    const uint64_t first = TIFFGetStrileOffset(tiff, 0), stride = TIFFScanlineSize64(tiff),
                   size = (uint64_t)layout->at.size;
    if (first > size || (size - first) / stride < (uint64_t)raster->height)
        return;
    for (uint32_t strip = 1; strip < TIFFNumberOfStrips(tiff); strip++)
        if (TIFFGetStrileOffset(tiff, strip) != first + stride * strip * layout->strile_height)
            return;
    raster->plain_offset = (int64_t)first;
    raster->stride = (int64_t)stride;
}

static cgh_status describe(tiff_layout *layout, cgh_use use, cgh_raster *raster, cgh_error *error) {
    TIFF *tiff = layout->tiff;
    uint32_t width = 0, height = 0;
    uint32_t kind = 0;
    if (TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind) && (kind & FILETYPE_REDUCEDIMAGE))
        return cgh_fail(error, CGH_INVALID,
                        "found a thumbnail first; expected the full image alone");
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    raster->width = width;
    raster->height = height;
    raster->orientation = short_tag(tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);

    layout->bits = short_tag(tiff, TIFFTAG_BITSPERSAMPLE, 1);
    layout->samples = short_tag(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
    layout->photometric = short_tag(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    layout->planar = short_tag(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
    layout->tiled = TIFFIsTiled(tiff);
    CGH_TRY(read_sample_type(layout, raster, error));
    CGH_TRY(read_colour_model(layout, use, raster, error));

    layout->strile_width = width;
    if (layout->tiled)
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &layout->strile_width);
    TIFFGetFieldDefaulted(tiff, layout->tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP,
                          &layout->strile_height);
    const uint64_t strile_bytes = layout->tiled ? TIFFTileSize64(tiff) : TIFFStripSize64(tiff);
    if (!layout->strile_width || !layout->strile_height || !strile_bytes)
        return damaged(layout, error);
    /* Decoding holds one strile both coded and decoded, and one unpacked row. */
    raster->decoder_bytes = 2 * (double)strile_bytes + (double)cgh_raster_row_bytes(raster);

    find_plain_rows(layout, raster);

    const char *description;
    if (TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &description) &&
        !(raster->text = os_strdup(description)))
        return cgh_out_of_memory(error);
    return CGH_OK;
}

/* libtiff leaves whole bytes in this machine's order, and other widths packed high bit first. */
static uint32_t integer_at(const uint8_t *row, int64_t index, int bits) {
    uint32_t value = 0;
    if (bits % 8 == 0) {
        memcpy(&value, row + index * (bits / 8), (size_t)bits / 8);
        return value;
    }
    for (int64_t bit = index * bits; bit < (index + 1) * bits; bit++)
        value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
    return value;
}

/* Converts one row of a strile. `to` is the place of its first pixel in the raster. */
static void unpack_row(const tiff_layout *layout, const cgh_raster *raster, const uint8_t *row,
                       int64_t pixels, int plane, char *to) {
    const int64_t bytes = cgh_sample_bytes(raster->sample), channels = cgh_raster_channels(raster);
    const int64_t stored = layout->planar ? 1 : layout->samples;
    const bool inverted = layout->photometric == PHOTOMETRIC_MINISWHITE;
    if (stored == channels && layout->bits == 8 * bytes && !raster->has_no_white && !inverted &&
        !layout->palette[0]) {
        memcpy(to, row, (size_t)(pixels * channels * bytes));
        return;
    }
    for (int64_t pixel = 0; pixel < pixels; pixel++) {
        for (int64_t sample = 0; sample < cgh_min(stored, channels); sample++) {
            const int64_t index = pixel * stored + sample, channel = plane + sample;
            char *target = to + (pixel * channels + channel) * bytes;
            if (layout->type.kind) {
                cgh_convert_numbers(layout->type, row + index * layout->type.bytes, 1,
                                    raster->sample, target, 0);
                continue;
            }
            uint32_t value = integer_at(row, index, layout->bits);
            if (inverted && channel == 0)
                value = (uint32_t)((UINT64_C(1) << layout->bits) - 1) - value;
            if (!layout->palette[0])
                memcpy(target, &value, (size_t)bytes);
            for (int64_t colour = 0; layout->palette[0] && colour < 3; colour++)
                memcpy(target + colour * bytes, &layout->palette[colour][value], (size_t)bytes);
        }
    }
}

static cgh_status read_plane(const tiff_layout *layout, const cgh_reading *reading, uint16_t plane,
                             uint8_t *strile) {
    cgh_raster *raster = reading->raster;
    TIFF *tiff = layout->tiff;
    const int64_t stride = layout->tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff);
    const int64_t row_bytes = cgh_raster_row_bytes(raster), pixel_bytes = row_bytes / raster->width;
    const uint16_t in_page = layout->pages_are_planes ? 0 : plane;
    for (int64_t top = 0; top < raster->height; top += layout->strile_height) {
        for (int64_t left = 0; left < raster->width; left += layout->strile_width) {
            const int64_t rows = cgh_min(layout->strile_height, raster->height - top);
            const tmsize_t decoded =
                layout->tiled
                    ? TIFFReadTile(tiff, strile, (uint32_t)left, (uint32_t)top, 0, in_page)
                    : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, (uint32_t)top, in_page),
                                           strile, -1);
            if (decoded < rows * stride || *layout->at.problem.message)
                return damaged(layout, reading->error);
            const int64_t pixels = cgh_min(layout->strile_width, raster->width - left);
            for (int64_t row = 0; row < rows; row++) {
                const int64_t offset = (top + row) * row_bytes + left * pixel_bytes;
                char *to = plane ? cgh_store_read(&raster->pixels, offset, pixels * pixel_bytes,
                                                  reading->row)
                                 : cgh_store_place(&raster->pixels, offset, reading->row);
                unpack_row(layout, raster, strile + row * stride, pixels, plane, to);
                cgh_store_write(&raster->pixels, offset, pixels * pixel_bytes, to);
            }
        }
    }
    return CGH_OK;
}

static bool sniff(const char *start) {
    static const char magics[][5] = {"II*\0", "MM\0*", "II+\0", "MM\0+"};
    for (int i = 0; i < CGH_COUNT(magics); i++)
        if (memcmp(start, magics[i], 4) == 0)
            return true;
    return false;
}

/* tifffile saves an array of the shape (2, H, W) so. */
static cgh_status join_two_pages(tiff_layout *layout, const cgh_reading *reading) {
    cgh_raster *raster = reading->raster, second = {0};
    tiff_layout other = *layout;
    const cgh_status status = TIFFSetDirectory(layout->tiff, 1)
                                  ? describe(&other, reading->use, &second, reading->error)
                                  : damaged(layout, reading->error);
    free(second.text);
    CGH_TRY(status);
    if (second.width != raster->width || second.height != raster->height || other.samples != 1 ||
        other.type.kind != 'f' || other.bits != layout->bits || other.tiled != layout->tiled ||
        other.strile_width != layout->strile_width || other.strile_height != layout->strile_height)
        return cgh_fail(reading->error, CGH_INVALID, "its two pages differ");
    layout->pages_are_planes = layout->planar = raster->has_alpha = true;
    layout->samples = 2;
    raster->pages = 1;
    raster->plain_offset = 0;
    return CGH_OK;
}

static cgh_status read_header(cgh_reading *reading) {
    cgh_raster *raster = reading->raster;
    tiff_layout *layout = reading->state;
    layout->file = os_stream_file(reading->file);
    layout->at.size = reading->file_bytes;
    TIFF *tiff = layout->tiff = cgh_tiff_open(&layout->at, "rm", read_bytes, read_bytes);
    if (!tiff)
        return damaged(layout, reading->error);
    const int most_pages = reading->use == CGH_FOR_HOLOGRAM ? MOST_COUNTED_PAGES : 2;
    while (raster->pages < most_pages && !TIFFLastDirectory(tiff) && TIFFReadDirectory(tiff))
        raster->pages++;
    if (raster->pages > 1 ? !TIFFSetDirectory(tiff, (uint16_t)raster->page) : raster->page > 0)
        return damaged(layout, reading->error);
    CGH_TRY(describe(layout, reading->use, raster, reading->error));
    const bool is_two_reals = reading->use == CGH_FOR_HOLOGRAM && raster->pages == 2 &&
                              layout->samples == 1 && layout->type.kind == 'f';
    return is_two_reals ? join_two_pages(layout, reading) : CGH_OK;
}

static cgh_status decode(cgh_reading *reading) {
    tiff_layout *layout = reading->state;
    CGH_TRY(cgh_reading_make_room(reading));
    uint8_t *strile =
        malloc((size_t)(layout->tiled ? TIFFTileSize(layout->tiff) : TIFFStripSize(layout->tiff)));
    cgh_status status = strile ? CGH_OK : cgh_out_of_memory(reading->error);
    const int64_t planes =
        layout->planar ? cgh_min(layout->samples, cgh_raster_channels(reading->raster)) : 1;
    for (uint16_t plane = 0; status == CGH_OK && plane < planes; plane++) {
        const bool is_there = !layout->pages_are_planes || TIFFSetDirectory(layout->tiff, plane);
        *layout->at.problem.message = '\0'; /* a tag that libtiff could not use spoils no pixels */
        status =
            is_there ? read_plane(layout, reading, plane, strile) : damaged(layout, reading->error);
    }
    free(strile);
    return status;
}

static void release(void *state) {
    cgh_tiff_close(((tiff_layout *)state)->tiff);
}

const cgh_image_reader cgh_tiff_reader = {.name = "TIFF",
                                          .state_bytes = sizeof(tiff_layout),
                                          .sniff = sniff,
                                          .read_header = read_header,
                                          .decode = decode,
                                          .release = release};
