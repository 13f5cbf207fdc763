#include "raster.h"

#include <errno.h>
#include <inttypes.h>
#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <stdlib.h>
#include <string.h>

#include "scene/scene.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are handled as little-endian");

static const struct {
    const char *name, *magic;
    size_t magic_length;
    cgh_raster_reader *read;
} formats[] = {{"PNG", "\x89PNG", 4, cgh_read_png},
               {"TIFF", "II*\0", 4, cgh_read_tiff},
               {"TIFF", "MM\0*", 4, cgh_read_tiff},
               {"TIFF", "II+\0", 4, cgh_read_tiff},
               {"TIFF", "MM\0+", 4, cgh_read_tiff},
               {".npy", "\x93NUMPY", 6, cgh_read_npy},
               {"JPEG", "\xFF\xD8\xFF", 3, NULL},
               {"BMP", "BM", 2, cgh_read_bmp},
               {"GIF", "GIF8", 4, NULL}};

cgh_status cgh_raster_begin(cgh_raster *raster, cgh_read_depth depth, cgh_error *error) {
    if (raster->width < 1 || raster->width > CGH_LONGEST_SIDE || raster->height < 1 ||
        raster->height > CGH_LONGEST_SIDE)
        return cgh_fail(error, CGH_INVALID,
                        "found %" PRId64 " x %" PRId64 " pixels; expected 1 to %d a side",
                        raster->width, raster->height, CGH_LONGEST_SIDE);
    if (raster->orientation > 1)
        raster->scratch_bytes += cgh_raster_bytes(raster);
    if (depth == CGH_HEADER_ONLY)
        return CGH_OK;
    raster->pixels = calloc((size_t)raster->height, (size_t)cgh_raster_row_bytes(raster));
    if (!raster->pixels)
        return cgh_fail(error, CGH_NO_ROOM, "no memory for its pixels, which take %s",
                        cgh_bytes_text(cgh_raster_bytes(raster)).text);
    return CGH_OK;
}

static cgh_status turn_upright(cgh_raster *raster, cgh_error *error) {
    const int orientation = raster->orientation;
    raster->orientation = 1;
    if (orientation <= 1)
        return CGH_OK;
    const cgh_raster stored = *raster;
    const bool transposed = orientation >= 5;
    const bool mirror_x = orientation % 4 == 2 || orientation % 4 == 3;
    const bool mirror_y = orientation % 4 == 3 || orientation % 4 == 0;
    raster->width = transposed ? stored.height : stored.width;
    raster->height = transposed ? stored.width : stored.height;
    if (!stored.pixels)
        return CGH_OK;
    const int64_t pixel_bytes = cgh_raster_row_bytes(&stored) / stored.width;
    char *upright = calloc((size_t)raster->height, (size_t)cgh_raster_row_bytes(raster));
    if (!upright)
        return cgh_out_of_memory(error);
    for (int64_t row = 0; row < raster->height; row++) {
        for (int64_t column = 0; column < raster->width; column++) {
            const int64_t x = mirror_x ? raster->width - 1 - column : column;
            const int64_t y = mirror_y ? raster->height - 1 - row : row;
            const int64_t index = transposed ? x * stored.width + y : y * stored.width + x;
            memcpy(upright + (row * raster->width + column) * pixel_bytes,
                   (const char *)stored.pixels + index * pixel_bytes, (size_t)pixel_bytes);
        }
    }
    free(stored.pixels);
    raster->pixels = upright;
    return CGH_OK;
}

static cgh_status read_by_content(FILE *file, cgh_read_depth depth, cgh_raster *raster,
                                  cgh_error *error) {
    char start[8] = {0};
    const size_t length = fread(start, 1, sizeof start, file);
    if (ferror(file) || fseek(file, 0, SEEK_SET) != 0)
        return cgh_fail(error, CGH_INVALID, "cannot read: %s", strerror(errno));
    const char *found = length ? "an unknown format" : "an empty file";
    for (int i = 0; i < CGH_COUNT(formats); i++) {
        if (memcmp(start, formats[i].magic, formats[i].magic_length) != 0)
            continue;
        if (formats[i].read) {
            CGH_TRY(formats[i].read(file, depth, raster, error));
            return turn_upright(raster, error);
        }
        found = formats[i].name;
    }
    return cgh_fail(error, CGH_INVALID, "found %s; expected a PNG, TIFF, BMP or .npy image", found);
}

static cgh_status read_page(const char *path, int page, cgh_read_depth depth, cgh_raster *raster,
                            cgh_error *error) {
    *raster = (cgh_raster){.colours = 1, .page = page, .pages = 1, .orientation = 1};
    FILE *file = fopen(path, "rb");
    if (!file)
        return cgh_fail(error, CGH_INVALID, "%s: cannot open: %s", path, strerror(errno));
    const cgh_status status = read_by_content(file, depth, raster, error);
    fclose(file);
    if (status != CGH_OK)
        cgh_add_context(error, "%s", path);
    return status;
}

cgh_status cgh_raster_read(const char *path, cgh_read_depth depth, cgh_raster *raster,
                           cgh_error *error) {
    return read_page(path, 0, depth, raster, error);
}

cgh_status cgh_raster_read_pixels(const char *path, int page, cgh_raster *raster,
                                  cgh_error *error) {
    const cgh_raster header = *raster;
    cgh_raster_free(raster);
    CGH_TRY(read_page(path, page, CGH_PIXELS_TOO, raster, error));
    if (raster->width != header.width || raster->height != header.height ||
        raster->sample != header.sample ||
        cgh_raster_channels(raster) != cgh_raster_channels(&header))
        return cgh_fail(error, CGH_INVALID,
                        "%s: its pages differ, or it changed while it was being read", path);
    return CGH_OK;
}

void cgh_raster_free(cgh_raster *raster) {
    free(raster->pixels);
    free(raster->text);
    raster->pixels = raster->text = NULL;
}

cgh_status cgh_file_sha256(const char *path, char digest[65], cgh_error *error) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return cgh_fail(error, CGH_INVALID, "%s: cannot open: %s", path, strerror(errno));
    struct sha256_ctx hash;
    sha256_init(&hash);
    uint8_t chunk[1 << 16];
    for (size_t length; (length = fread(chunk, 1, sizeof chunk, file)) > 0;)
        sha256_update(&hash, length, chunk);
    const int problem = ferror(file) ? errno : 0;
    fclose(file);
    if (problem)
        return cgh_fail(error, CGH_INVALID, "%s: cannot read: %s", path, strerror(problem));
    sha256_digest(&hash, SHA256_DIGEST_SIZE, chunk);
    base16_encode_update(digest, SHA256_DIGEST_SIZE, chunk);
    digest[BASE16_ENCODE_LENGTH((size_t)SHA256_DIGEST_SIZE)] = '\0';
    return CGH_OK;
}
