/* cmocka, checks on real numbers, seeded randomness and the variant that a suite runs as. */
#ifndef TEST_CHECK_H
#define TEST_CHECK_H

#include <complex.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include <hifft_passes.h>

#include "os/text.h"

/* glibc 2.36 leaves this out for clang. */
#ifndef CMPLX
#define CMPLX(re, im) __builtin_complex((double)(re), (double)(im))
#endif

#define COUNT(array) ((int)(sizeof(array) / sizeof(__typeof__(*(array)))))

/* These fail on NaN and keep double precision, unlike cmocka's own. */
#define assert_between(value, least, most) \
    check_between(value, least, most, #value, __FILE__, __LINE__)
#define assert_near(value, expected, tolerance)                                                \
    check_between(value, (expected) - (tolerance), (expected) + (tolerance), #value, __FILE__, \
                  __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
void check_between(double value, double least, double most, const char *name, const char *file,
                   int line);
void check_contains(const char *text, const char *part, const char *file, int line);

/* Zeroed memory, and formatted text, that last until the suite ends. */
void *scratch(int64_t count, size_t size);
OS_PRINTF(1, 2) char *format(const char *pattern, ...);

/* In PTX. Moving a double's bits does not count. */
int count_double_instructions(const char *assembly);

/* The same sequence in every run. */
int64_t random_below(int64_t limit);
double random_fraction(void);

double complex turn(double turns);
double relative_error(const double complex *found, const double complex *expected, int64_t count);
/* In place, by direct summation along each axis. `sign` is that of the exponent. */
void direct_dft(double complex *values, int64_t width, int64_t height, int sign);

/* The program's second argument is a device (cpu, gpu, hybrid) or the CPU with an instruction set
 * (portable, avx2, avx512). If this machine lacks it, the suite exits as skipped. */
extern hifft_device test_device;
extern const char *test_device_name;
extern const char *source_folder;
/* CMake defines ON_WINDOWS as 0 or 1. */

/* Ends a suite's file. Several suites share a program, and its first argument chooses one by
 * SUITE_NAME, which CMake defines. The tests run in a folder of their own, removed afterwards. */
#define RUN_SUITE(...)                                           \
    static int run_suite(void) {                                 \
        const struct CMUnitTest tests[] = {__VA_ARGS__};         \
        return cmocka_run_group_tests(tests, NULL, NULL);        \
    }                                                            \
    __attribute__((constructor)) static void offer_suite(void) { \
        static test_suite suite = {SUITE_NAME, run_suite, NULL}; \
        register_suite(&suite);                                  \
    }
#define TEST cmocka_unit_test

typedef struct test_suite {
    const char *name;
    int (*run)(void); /* returns the number of failures */
    struct test_suite *next;
} test_suite;
void register_suite(test_suite *suite);

#endif
