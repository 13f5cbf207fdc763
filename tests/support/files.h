/* Reads and writes test files without the project's own readers and writers. */
#ifndef TEST_FILES_H
#define TEST_FILES_H

#include <jansson.h>

#include "check.h"

typedef struct array {
    int64_t width, height, pages;
    double complex *values;
} array;

array new_array(int64_t width, int64_t height);

static inline double complex *at(array values, int64_t row, int64_t column) {
    return &values.values[row * values.width + column];
}

static inline double power(double complex value) {
    return creal(value) * creal(value) + cimag(value) * cimag(value);
}

void write_bytes(const char *path, const void *bytes, size_t count);
void write_text(const char *path, const char *text);
/* Ends in a zero byte. `size` may be NULL. */
char *read_bytes(const char *path, size_t *size);
bool same_bytes(const char *path, const char *other);
bool exists(const char *path);
/* The entries of the working folder that match a shell pattern. */
int count_files(const char *pattern);

/* The number at a dotted key of a JSON file, or of JSON text. */
double json_number_in(const char *text, const char *key);
double report_number(const char *path, const char *key);

void write_npy(const char *path, const char *dictionary, const void *bytes, size_t count);
/* The real parts, as float64. */
void write_image(const char *path, array image);
/* Of random values from `least` to `most`. */
void write_noise(const char *path, int64_t width, int64_t height, double least, double most);
/* A .npy of any type that we write. */
array read_npy(const char *path);
/* One sample a pixel, unscaled; all pages. */
array read_tiff(const char *path);
array read_png(const char *path);

#endif
