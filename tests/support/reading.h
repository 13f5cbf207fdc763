/* Checks what a layer makes of the file "image". */
#ifndef TEST_READING_H
#define TEST_READING_H

#include "scenes.h"

/* Its intensities, both in memory and spilled. */
void assert_reads_near(array expected, double tolerance);
void assert_reads_as(array expected);

/* Stores a number as NumPy's `type` says, such as ">i2", and returns its bytes. */
size_t put_number(const char *type, double value, void *place);
/* A .npy in C order, of `count` values. */
void write_numbers(const char *path, const char *type, const char *shape, const double *values,
                   int count);
/* A .npy of a list of values. */
#define WRITE_NUMBERS(path, type, shape, ...) \
    write_numbers(path, type, shape, (double[]){__VA_ARGS__}, COUNT(((double[]){__VA_ARGS__})))
/* A grey PNG, or with `is_rgba` an opaque RGBA one. */
void write_png(const char *path, array levels, int bits, bool is_rgba);

#define assert_no_warnings() assert_string_equal(warnings, "")

#endif
