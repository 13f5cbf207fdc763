/* Each of our parsers, on any bytes. A target aborts if a promise is broken, and returns whether
 * the bytes were accepted. It works in the current folder. */
#ifndef FUZZ_TARGETS_H
#define FUZZ_TARGETS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct fuzz_target {
    const char *name; /* also of its folder of seeds */
    bool (*run)(const char *bytes, size_t count);
} fuzz_target;

enum { FUZZ_TARGET_COUNT = 10 };
extern const fuzz_target fuzz_targets[FUZZ_TARGET_COUNT];

bool fuzz_npy(const char *bytes, size_t count);
bool fuzz_bmp(const char *bytes, size_t count);
bool fuzz_pnm(const char *bytes, size_t count);
bool fuzz_grid(const char *bytes, size_t count);
bool fuzz_png(const char *bytes, size_t count);

#endif
