/* Errors and sizes. */
#ifndef HIFFT_COMMON_H
#define HIFFT_COMMON_H

#include <stdbool.h>

#include "hifft_passes.h"
#include "os/text.h"

enum { HIFFT_CACHE_LINE = 64 };

#define HIFFT_TRY(call)                  \
    do {                                 \
        const hifft_status tried = call; \
        if (tried != HIFFT_OK)           \
            return tried;                \
    } while (0)

/* For the pointers that a public function needs. */
#define HIFFT_NEEDS(pointers, error) \
    HIFFT_TRY((pointers) ? HIFFT_OK  \
                         : hifft_fail(error, HIFFT_INVALID, "found NULL; expected %s", #pointers))

/* A macro, so that the compiler sees which status comes back. */
#define hifft_fail(error, status, ...) (hifft_describe(error, __VA_ARGS__), (hifft_status)(status))
OS_PRINTF(2, 3) void hifft_describe(hifft_error *error, const char *format, ...);

/* Copies a caller's options over zeroed ones, whichever release the caller was built against. */
hifft_status hifft_read_options(void *own, size_t own_size, const void *given, hifft_error *error);

static inline int64_t hifft_value_bytes(hifft_precision precision) {
    return precision == HIFFT_DOUBLE ? 16 : 8;
}

static inline int64_t hifft_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t hifft_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t hifft_divide_up(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

typedef struct hifft_range {
    int64_t first, count;
} hifft_range;

/* Its count is 0 where they do not meet. */
static inline hifft_range hifft_overlap(hifft_range a, hifft_range b) {
    const int64_t first = hifft_max(a.first, b.first);
    return (hifft_range){first,
                         hifft_max(hifft_min(a.first + a.count, b.first + b.count) - first, 0)};
}

#endif
