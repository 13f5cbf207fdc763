/* Intensities averaged down to a size to look at, and exposed together. */
#ifndef CGH_PICTURE_H
#define CGH_PICTURE_H

#include <hifft.h>

#include "formats/output.h"

typedef struct cgh_pictures cgh_pictures;

/* The size of a picture of `region`, never enlarged. */
void cgh_picture_size(const int64_t region[2], int64_t max_size, int64_t size[2]);
double cgh_pictures_bytes(const int64_t size[2], size_t count, int threads);

/* NULL when there is no memory. */
cgh_pictures *cgh_pictures_create(const int64_t region[2], const int64_t size[2], size_t count,
                                  hifft_precision precision);
void cgh_pictures_destroy(cgh_pictures *pictures);

/* Adds rows of the region to the picture being taken, from any thread. False without memory. */
bool cgh_pictures_add(cgh_pictures *pictures, cgh_span span, const void *rows, int64_t stride);
/* Where that picture is brightest, as shares of its width and height. */
void cgh_pictures_find_peak(const cgh_pictures *pictures, double shares[2]);
/* Keeps that picture at `index`, and begins another. One with glare has nearly all its light in a
 * lamp, which the exposure passes over. */
void cgh_pictures_keep(cgh_pictures *pictures, size_t index, bool has_glare);
double cgh_pictures_intensity(const cgh_pictures *pictures, size_t index, int64_t y, int64_t x);

/* Writes `colours` pictures from `first` as one file of 8-bit sRGB, once all have been taken. */
cgh_status cgh_pictures_write(cgh_pictures *pictures, size_t first, int colours, int threads,
                              cgh_output *output, cgh_error *error);

#endif
