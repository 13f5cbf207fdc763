/* Numbers as other programs store them, and the samples that we hold them in. */
#ifndef CGH_NUMBERS_H
#define CGH_NUMBERS_H

#include "raster.h"

typedef struct cgh_number_type {
    char kind; /* NumPy's letter: b, u, i, f or c */
    int bytes;
    bool is_big_endian;
} cgh_number_type;

/* From NumPy's text for it, such as "<f4", which more may follow. */
cgh_number_type cgh_parse_dtype(const char *text);
cgh_status cgh_refuse_dtype(const char *text, cgh_error *error);

/* Of the number, or of each half of a complex one. */
static inline int cgh_part_bytes(cgh_number_type type) {
    return type.kind == 'c' ? type.bytes / 2 : type.bytes;
}

static inline bool cgh_is_aligned(cgh_number_type type, uintptr_t address) {
    return !(address & (uintptr_t)(cgh_part_bytes(type) - 1));
}

/* Gives the raster a sample that holds such numbers, or returns false if there is none. Integers
 * that are signed or have 64 bits become floats with no `white`. */
bool cgh_choose_sample(cgh_number_type type, cgh_raster *raster);
/* Whether that sample is the number itself, byte for byte. */
bool cgh_is_own_sample(cgh_number_type type);

/* A real number, at any alignment. */
double cgh_number_at(cgh_number_type type, const void *place);
/* Converts `count` numbers that lie `spacing` bytes apart to their `sample`, and puts those
 * `stride` bytes apart. */
void cgh_convert_spaced_numbers(cgh_number_type type, const void *numbers, int64_t spacing,
                                int64_t count, cgh_sample sample, void *samples, int64_t stride);

static inline void cgh_convert_numbers(cgh_number_type type, const void *numbers, int64_t count,
                                       cgh_sample sample, void *samples, int64_t stride) {
    cgh_convert_spaced_numbers(type, numbers, type.bytes, count, sample, samples, stride);
}

#endif
