/* The fuzz targets for the image decoders that are our own. */
#include <string.h>
#include <zlib.h>

#include "formats/raster.h"
#include "helpers.h"
#include "targets.h"

static bool load(cgh_use use, const char *scratch, cgh_raster *raster) {
    const cgh_file file = {.path = "image", .use = use};
    cgh_error error = {""};
    return is_accepted(cgh_raster_survey(&file, raster, &error), &error) &&
           is_accepted(cgh_raster_load(&file, 0, scratch, raster, &error), &error);
}

/* Loads the file into memory and with a scratch folder, which must give the same verdict and the
 * same rows. Of the first raster it leaves the description. */
static bool load_both_ways(cgh_use use, cgh_raster *whole) {
    cgh_raster spilled;
    const bool accepted = load(use, NULL, whole);
    require(load(use, ".", &spilled) == accepted);
    const size_t row_bytes = accepted ? (size_t)cgh_raster_row_bytes(whole) : 0;
    char *buffer = malloc(row_bytes + 1);
    require(buffer);
    for (int64_t row = 0; accepted && row < whole->height; row++)
        require(memcmp(cgh_raster_row(whole, row, NULL), cgh_raster_row(&spilled, row, buffer),
                       row_bytes) == 0);
    free(buffer);
    cgh_raster_free(whole);
    cgh_raster_free(&spilled);
    return accepted;
}

/* The magic keeps the bytes from the libraries' decoders, which have fuzzers of their own. */
static bool load_if_it_starts_with(const char *magic, const char *bytes, size_t count) {
    if (count < strlen(magic) || memcmp(bytes, magic, strlen(magic)) != 0)
        return false;
    save("image", bytes, count);
    cgh_raster raster;
    load_both_ways(CGH_FOR_HOLOGRAM, &raster);
    const bool accepted = load_both_ways(CGH_FOR_DEPTH, &raster);
    require(accepted || !raster.plain_offset); /* plain rows that pass the survey must load */
    return accepted;
}

bool fuzz_npy(const char *bytes, size_t count) {
    return load_if_it_starts_with("\x93NUMPY", bytes, count);
}

bool fuzz_bmp(const char *bytes, size_t count) {
    return load_if_it_starts_with("BM", bytes, count);
}

bool fuzz_pnm(const char *bytes, size_t count) {
    return load_if_it_starts_with("P", bytes, count);
}

bool fuzz_grid(const char *bytes, size_t count) {
    return load_if_it_starts_with(",", bytes, count) || load_if_it_starts_with("0", bytes, count);
}

/* Random damage to a PNG never gets past its checksums. So the fuzzed bytes are this plan, one
 * extra chunk's type and data, and then the filtered rows. The target builds the file from them. */
typedef struct png_plan {
    uint8_t width, height, colour_type;
    uint8_t idat_bytes;   /* of each chunk of image data, less one */
    uint8_t cut_bytes;    /* taken off the end of the file */
    uint8_t extra_place;  /* how many chunks of image data come before the extra one */
    uint8_t extra_bytes;  /* with under 4 there is no extra chunk */
    uint8_t extra_excess; /* added to the length that it claims */
} png_plan;

enum { TYPE_BYTES = 4, CHUNK_FRAME_BYTES = 12, OTHER_BYTES = 512 };

static uint8_t *put_bytes(uint8_t *to, const void *bytes, size_t count) {
    return (uint8_t *)memcpy(to, bytes, count) + count;
}

static uint8_t *put_number(uint8_t *to, size_t number) {
    for (int shift = 24; shift >= 0; shift -= 8)
        *to++ = (uint8_t)(number >> shift);
    return to;
}

static uint8_t *put_chunk(uint8_t *to, const char *type, const void *data, size_t count) {
    uint8_t *start = put_number(to, count);
    uint8_t *end = put_bytes(put_bytes(start, type, TYPE_BYTES), data, count);
    return put_number(end, crc32(0, start, (uInt)(end - start)));
}

static uint8_t *put_image_data(uint8_t *to, png_plan plan, const uint8_t *data, size_t count) {
    const size_t most = plan.idat_bytes + 1U;
    for (size_t at = 0; at < count; at += most)
        to = put_chunk(to, "IDAT", data + at, count - at < most ? count - at : most);
    return to;
}

static void save_png(png_plan plan, const char *extra, const char *rows, size_t rows_bytes) {
    uLongf count = compressBound((uLong)rows_bytes);
    uint8_t *data = malloc(count), *file = malloc(count * (1 + CHUNK_FRAME_BYTES) + OTHER_BYTES);
    require(data && file && compress(data, &count, (const Bytef *)rows, (uLong)rows_bytes) == Z_OK);
    const uint8_t header[13] = {[3] = plan.width, [7] = plan.height, 8, plan.colour_type};
    const size_t before =
        (size_t)cgh_min((int64_t)count, plan.extra_place * (plan.idat_bytes + INT64_C(1)));
    uint8_t *end = put_bytes(file, "\x89PNG\r\n\x1A\n", 8);
    end = put_chunk(end, "IHDR", header, sizeof header);
    end = put_image_data(end, plan, data, before);
    if (plan.extra_bytes >= TYPE_BYTES) {
        const size_t length = plan.extra_bytes - (size_t)TYPE_BYTES;
        uint8_t *start = end;
        end = put_chunk(start, extra, extra + TYPE_BYTES, length);
        put_number(start, length + plan.extra_excess);
    }
    end = put_image_data(end, plan, data + before, count - before);
    end = put_chunk(end, "IEND", "", 0);
    save("image", file, (size_t)cgh_max(end - file - plan.cut_bytes, 0));
    free(data);
    free(file);
}

/* Our decoder reads into memory, and libpng reads with a scratch folder. */
bool fuzz_png(const char *bytes, size_t count) {
    png_plan plan;
    if (count < sizeof plan)
        return false;
    memcpy(&plan, bytes, sizeof plan);
    const size_t rows_offset = sizeof plan + plan.extra_bytes;
    if (count < rows_offset)
        return false;
    save_png(plan, bytes + sizeof plan, bytes + rows_offset, count - rows_offset);
    cgh_raster raster;
    if (!load_both_ways(CGH_FOR_PICTURE, &raster))
        return false;
    /* A plain file must not fall back on libpng. Only our decoder keeps each row's filter byte. */
    const int64_t filtered_row_bytes = cgh_raster_row_bytes(&raster) + 1;
    if (!plan.extra_bytes && (int64_t)(count - rows_offset) == raster.height * filtered_row_bytes)
        require(raster.stride == filtered_row_bytes);
    return true;
}
