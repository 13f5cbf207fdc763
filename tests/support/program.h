/* Runs the real programs, which lie beside the test. */
#ifndef TEST_PROGRAM_H
#define TEST_PROGRAM_H

#include "scenes.h"

typedef struct outcome {
    int status; /* as the shell gives it */
    const char *output, *errors;
} outcome;

/* A shell command line. */
__attribute__((format(printf, 1, 2))) outcome run(const char *pattern, ...);

#define expect_exit(expected, ...) check_exit(run(__VA_ARGS__), expected, __FILE__, __LINE__)
outcome check_exit(outcome result, int expected, const char *file, int line);

#endif
