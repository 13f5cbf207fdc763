#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "npy.h"
#include "raster.h"

enum { LONGEST_HEADER = 4096, TRANSPOSED = 5 };

/* What follows a key in the header, which is a Python dictionary. */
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
    if (*shape != '(' || *next != ')' || (axes != 2 && !has_pages))
        return cgh_fail(error, CGH_INVALID, "found the shape %.*s); expected (height, width)",
                        (int)strcspn(shape, ")"), shape);
    const int64_t *sides = all + has_pages;
    raster->pages = has_pages ? 3 : 1;
    raster->height = sides[by_columns];
    raster->width = sides[!by_columns];
    raster->orientation = by_columns ? TRANSPOSED : 1;
    return CGH_OK;
}

cgh_status cgh_read_npy(FILE *file, cgh_read_depth depth, cgh_raster *raster, cgh_error *error) {
    uint8_t start[8];
    uint32_t length = 0;
    char header[LONGEST_HEADER + 1] = "";
    if (fread(start, sizeof start, 1, file) != 1 ||
        fread(&length, start[6] == 1 ? 2 : 4, 1, file) != 1 || length > LONGEST_HEADER ||
        fread(header, length, 1, file) != 1)
        return cgh_fail(error, CGH_INVALID, "a damaged or truncated .npy header");
    CGH_TRY(parse_header(header, raster, error));
    CGH_TRY(cgh_raster_begin(raster, depth, error));
    struct stat facts;
    if (fstat(fileno(file), &facts) != 0 ||
        (double)(facts.st_size - ftello(file)) < cgh_raster_bytes(raster) * raster->pages ||
        fseeko(file, raster->page * raster->height * cgh_raster_row_bytes(raster), SEEK_CUR) != 0 ||
        (raster->pixels && fread(raster->pixels, (size_t)cgh_raster_row_bytes(raster),
                                 (size_t)raster->height, file) != (size_t)raster->height))
        return cgh_fail(error, CGH_INVALID, "a truncated .npy file: its shape needs %s",
                        cgh_bytes_text(cgh_raster_bytes(raster)).text);
    return CGH_OK;
}
