/* Runs the real programs, which lie beside the test. */
#ifndef TEST_PROGRAM_H
#define TEST_PROGRAM_H

#include "scenes.h"
#include "shell.h"

typedef struct outcome {
    int status; /* as the shell gives it */
    const char *output, *errors;
} outcome;

/* A polite request to stop, and the status that follows. Wine makes Ctrl-C of INT, and passes on
 * the last byte of Windows' status. */
#define STOP_SIGNAL (ON_WINDOWS ? "INT" : "TERM")
enum { STOPPED = ON_WINDOWS ? 0x3A : 128 + 15 };

/* A shell command line. */
OS_PRINTF(1, 2) outcome run(const char *pattern, ...);

#define expect_exit(expected, ...) check_exit(run(__VA_ARGS__), expected, __FILE__, __LINE__)
outcome check_exit(outcome result, int expected, const char *file, int line);

#endif
