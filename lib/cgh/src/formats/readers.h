/* What raster.c and each format's reader need of one another. Messages leave out the file's name.
 */
#ifndef CGH_READERS_H
#define CGH_READERS_H

#include <stdio.h>

#include "raster.h"

typedef struct cgh_reading {
    FILE *file;
    const char *path, *scratch;
    bool wants_pixels; /* after cgh_reading_begin: the reader has to decode them */
    cgh_raster *raster;
    char *row; /* room for one, if the pixels are wanted */
    cgh_error *error;
} cgh_reading;

/* Checks the size once the header is known, and makes room for the pixels if they are wanted. */
cgh_status cgh_reading_begin(cgh_reading *reading);

/* Where to decode a row; and then it is stored. */
static inline void *cgh_reading_row(const cgh_reading *reading, int64_t row) {
    return cgh_store_place(&reading->raster->pixels, row * reading->raster->pitch, reading->row);
}

static inline void cgh_reading_keep_row(const cgh_reading *reading, int64_t row) {
    cgh_raster *raster = reading->raster;
    cgh_store_write(&raster->pixels, row * raster->pitch, raster->pitch,
                    cgh_reading_row(reading, row));
}

typedef cgh_status cgh_format_reader(cgh_reading *reading);
cgh_format_reader cgh_read_png, cgh_read_tiff, cgh_read_jpeg, cgh_read_npy, cgh_read_bmp;

/* For a PNG of 8-bit samples with no palette, key or interlace. False leaves it to libpng. */
bool cgh_read_png_quickly(cgh_reading *reading, int64_t file_bytes);

/* From EXIF data that begin "Exif", as in a JPEG; 1 if they have none. */
int cgh_exif_orientation(const void *data, size_t bytes);
/* Turns the size, and the pixels if there are any, by the raster's orientation. */
cgh_status cgh_turn_upright(cgh_raster *raster, const char *scratch, cgh_error *error);
/* What that takes beside the turned pixels. */
double cgh_turning_bytes(const cgh_raster *raster);

#endif
