/* What raster.c shares with each format's reader. Messages leave out the file's name. */
#ifndef CGH_READERS_H
#define CGH_READERS_H

#include <stdio.h>

#include "raster.h"

typedef struct cgh_reading {
    FILE *file;
    cgh_bytes embedded; /* what is left to read, where there is no file */
    int64_t file_bytes;
    const char *path, *scratch;
    cgh_use use;
    cgh_raster *raster;
    void *state; /* the reader's own: `state_bytes` of zeros at first */
    char *row;   /* a buffer for one row, once there is room for the pixels */
    cgh_error *error;
} cgh_reading;

enum { CGH_SNIFFED_BYTES = 12 };

/* An image format. Its own file defines it, and the table in raster.c lists it. */
typedef struct cgh_image_reader {
    const char *name;
    size_t state_bytes;
    bool reads_embedded;
    /* Whether a file is of this format, from its first CGH_SNIFFED_BYTES, padded with zeros. */
    bool (*sniff)(const char *start);
    /* Describes the raster's page, as it is stored. */
    cgh_status (*read_header)(cgh_reading *reading);
    /* Makes room for the pixels and fills it. A survey ends without this. */
    cgh_status (*decode)(cgh_reading *reading);
    /* Frees what the state refers to, however far the reading came. It may be NULL. */
    void (*release)(void *state);
} cgh_image_reader;

/* This follows every `read_header`. One that computes with the size calls it first. */
cgh_status cgh_reading_check_size(const cgh_reading *reading);
cgh_status cgh_reading_make_room(cgh_reading *reading);
/* Gives a raster with no pixels yet 1 to 4 channels: grey or RGB, and then perhaps alpha. */
void cgh_set_channels(cgh_raster *raster, int64_t channels);

/* Where to decode a row. cgh_reading_keep_row then stores it. */
static inline void *cgh_reading_row(const cgh_reading *reading, int64_t row) {
    return cgh_store_place(&reading->raster->pixels, row * reading->raster->stride, reading->row);
}

static inline void cgh_reading_keep_row(const cgh_reading *reading, int64_t row) {
    cgh_raster *raster = reading->raster;
    cgh_store_write(&raster->pixels, row * raster->stride, raster->stride,
                    cgh_reading_row(reading, row));
}

/* Describes an array that cgh_take_array has checked, and takes the raster's page of it. */
cgh_status cgh_read_array(const cgh_array *array, bool wants_pixels, cgh_reading *reading);

/* Decodes a PNG of 8-bit samples that has no palette, transparent colour or interlacing. If it
 * returns false, the raster has no pixels and libpng must read the file. */
bool cgh_read_png_quickly(cgh_reading *reading);

/* The orientation in EXIF data that begin with "Exif", as in a JPEG; 1 if they have none. */
int cgh_exif_orientation(const void *data, size_t bytes);
/* Applies the raster's orientation to its size, and to its pixels if it has any. */
cgh_status cgh_make_upright(cgh_raster *raster, const char *scratch, cgh_error *error);
/* The same for a frame, if it has a size. */
cgh_status cgh_put_in_frame(cgh_raster *raster, cgh_frame frame, const char *scratch,
                            cgh_error *error);
/* The memory that making it upright takes beside the upright pixels. */
double cgh_upright_work_bytes(const cgh_raster *raster);

#endif
