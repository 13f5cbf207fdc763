/* Numbers as other programs store them, and the samples that we hold them in. */
#ifndef CGH_NUMBERS_H
#define CGH_NUMBERS_H

#include "raster.h"

typedef struct cgh_number_type {
    char kind; /* NumPy's letter: b, u, i, f or c */
    int bytes;
    bool is_big_endian;
} cgh_number_type;

/* Gives the raster a sample that holds such numbers, or returns false if there is none. Integers
 * that are signed or have 64 bits become floats with no `white`. */
bool cgh_choose_sample(cgh_number_type type, cgh_raster *raster);
/* Whether that sample is the number itself, byte for byte. */
bool cgh_is_own_sample(cgh_number_type type);

/* A real number, at any alignment. */
double cgh_number_at(cgh_number_type type, const void *place);
/* Converts `count` adjacent numbers to their `sample`, and puts those `stride` bytes apart. */
void cgh_convert_numbers(cgh_number_type type, const void *numbers, int64_t count,
                         cgh_sample sample, void *samples, int64_t stride);

#endif
