#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "npy.h"
#include "readers.h"

enum { LONGEST_HEADER = 4096, TRANSPOSED = 5 };

/* The header is a Python dictionary. This returns the text after one of its keys. */
static const char *value_of(const char *header, const char *quoted_key) {
    const char *key = strstr(header, quoted_key);
    if (!key)
        return "";
    key += strlen(quoted_key);
    return key + strspn(key, ": ");
}

static cgh_status parse_type(const char *text, cgh_raster *raster, cgh_error *error) {
    char order = 0, type[8] = "";
    sscanf(text, "'%c%7[a-zA-Z0-9]", &order, type);
    const bool boolean = strcmp(type, "b1") == 0;
    for (int sample = 0; sample < CGH_COUNT(cgh_npy_types) && order != '>'; sample++) {
        if (boolean || strcmp(type, cgh_npy_types[sample]) == 0) {
            raster->sample = (cgh_sample)sample;
            raster->bits = boolean ? 1 : 8 * (int)cgh_sample_bytes(raster->sample);
            return CGH_OK;
        }
    }
    return cgh_fail(error, CGH_INVALID,
                    "found the dtype '%c%s'; expected little-endian floats, or unsigned integers "
                    "of up to 32 bits, whose full range is white",
                    order ? order : '?', type);
}

static cgh_status parse_header(const char *header, cgh_raster *raster, cgh_error *error) {
    CGH_TRY(parse_type(value_of(header, "'descr'"), raster, error));
    const char *shape = value_of(header, "'shape'");
    int64_t all[3] = {0};
    int axes = 0;
    char *next = (char *)shape + (*shape == '(');
    for (; axes < 3 && *next >= '0' && *next <= '9'; next += strspn(next, "L, "))
        all[axes++] = strtoll(next, &next, 10);
    const bool by_columns = *value_of(header, "'fortran_order'") == 'T';
    const bool has_pages = axes == 3 && all[0] == 3 && !by_columns;
    const bool has_channels = axes == 3 && !has_pages && all[2] >= 1 && all[2] <= 4 && !by_columns;
    if (*shape != '(' || *next != ')' || (axes != 2 && !has_pages && !has_channels))
        return cgh_fail(error, CGH_INVALID,
                        "found the shape %.*s); expected (height, width), or (height, width, "
                        "channels) in C order",
                        (int)strcspn(shape, ")"), shape);
    const int64_t *sides = all + has_pages;
    raster->pages = has_pages ? 3 : 1;
    raster->pages_are_channels = has_pages;
    raster->colours = has_channels && all[2] >= 3 ? 3 : 1;
    raster->has_alpha = has_channels && all[2] % 2 == 0;
    raster->height = sides[by_columns];
    raster->width = sides[!by_columns];
    raster->orientation = by_columns ? TRANSPOSED : 1;
    return CGH_OK;
}

static cgh_status truncated(const cgh_reading *reading) {
    return cgh_fail(reading->error, CGH_INVALID, "a truncated .npy file: its shape needs %s",
                    cgh_bytes_text(cgh_raster_bytes(reading->raster)).text);
}

static bool sniff(const char *start) {
    return memcmp(start, "\x93NUMPY", 6) == 0;
}

static cgh_status read_header(cgh_reading *reading) {
    FILE *file = reading->file;
    cgh_raster *raster = reading->raster;
    uint8_t start[8];
    uint32_t length = 0;
    char header[LONGEST_HEADER + 1] = "";
    if (fread(start, sizeof start, 1, file) != 1 ||
        fread(&length, start[6] == 1 ? 2 : 4, 1, file) != 1 || length > LONGEST_HEADER ||
        fread(header, length, 1, file) != 1)
        return cgh_fail(reading->error, CGH_INVALID, "a damaged or truncated .npy header");
    CGH_TRY(parse_header(header, raster, reading->error));
    CGH_TRY(cgh_reading_check_size(reading));
    const int64_t header_end = os_stream_offset(file);
    if ((double)(reading->file_bytes - header_end) < cgh_raster_bytes(raster) * raster->pages)
        return truncated(reading);
    raster->stride = cgh_raster_row_bytes(raster);
    raster->plain_offset = header_end + raster->page * raster->height * raster->stride;
    return CGH_OK;
}

/* With a scratch folder the rows stay in the file, so this only ever fills memory. */
static cgh_status decode(cgh_reading *reading) {
    const cgh_raster *raster = reading->raster;
    CGH_TRY(cgh_reading_make_room(reading));
    if (os_read_at(os_stream_file(reading->file), raster->plain_offset, raster->pixels.memory,
                   raster->height * raster->stride) != 0)
        return truncated(reading);
    return CGH_OK;
}

const cgh_image_reader cgh_npy_reader = {
    .name = ".npy", .sniff = sniff, .read_header = read_header, .decode = decode};
