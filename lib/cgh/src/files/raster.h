/* Image files, read as they are stored: upright, with no scaling and no gamma. */
#ifndef CGH_RASTER_H
#define CGH_RASTER_H

#include <stdio.h>

#include "base.h"
#include "sample.h"

#define CGH_PNG_RECIPE_KEY "cgh-recipe"

typedef struct cgh_raster {
    int64_t width, height;
    int colours; /* 1 or 3 */
    bool has_alpha, premultiplied;
    int page, pages; /* the one that is read, and how many there are; counted up to 4 */
    cgh_sample sample;
    int bits;             /* of an integer sample; its full range is 2^bits - 1 */
    int orientation;      /* as in TIFF and EXIF; 1 once read */
    double scratch_bytes; /* what reading takes beside the pixels */
    char *text;           /* where a recipe would be; may be NULL */
    void *pixels;         /* interleaved, in this machine's byte order */
} cgh_raster;

typedef enum cgh_read_depth { CGH_HEADER_ONLY, CGH_PIXELS_TOO } cgh_read_depth;

/* The format is known by the content. Free the raster whatever the status. */
cgh_status cgh_raster_read(const char *path, cgh_read_depth depth, cgh_raster *raster,
                           cgh_error *error);
/* Adds a page's pixels to a raster whose header was read, and refuses any that differ from it. */
cgh_status cgh_raster_read_pixels(const char *path, int page, cgh_raster *raster, cgh_error *error);
void cgh_raster_free(cgh_raster *raster);

static inline int cgh_raster_channels(const cgh_raster *raster) {
    return raster->colours + raster->has_alpha;
}

static inline int64_t cgh_raster_row_bytes(const cgh_raster *raster) {
    return raster->width * cgh_raster_channels(raster) * cgh_sample_bytes(raster->sample);
}

static inline double cgh_raster_bytes(const cgh_raster *raster) {
    return (double)cgh_raster_row_bytes(raster) * (double)raster->height;
}

/* A real sample, counted along the rows and through the channels. */
static inline double cgh_raster_value(const cgh_raster *raster, int64_t index) {
    switch (raster->sample) {
    case CGH_UINT8:
        return ((const uint8_t *)raster->pixels)[index];
    case CGH_UINT16:
        return ((const uint16_t *)raster->pixels)[index];
    case CGH_UINT32:
        return ((const uint32_t *)raster->pixels)[index];
    case CGH_FLOAT32:
    case CGH_COMPLEX64:
        return (double)((const float *)raster->pixels)[index];
    default:
        return ((const double *)raster->pixels)[index];
    }
}

/* 64 hexadecimal digits and a terminator. */
cgh_status cgh_file_sha256(const char *path, char digest[65], cgh_error *error);

/* ---- For the formats' readers, whose messages leave out the file's name ---- */

/* Checks the size once the header is known, and allocates the pixels if they are wanted. */
cgh_status cgh_raster_begin(cgh_raster *raster, cgh_read_depth depth, cgh_error *error);

typedef cgh_status cgh_raster_reader(FILE *file, cgh_read_depth depth, cgh_raster *raster,
                                     cgh_error *error);
cgh_raster_reader cgh_read_png, cgh_read_tiff, cgh_read_npy, cgh_read_bmp;

#endif
