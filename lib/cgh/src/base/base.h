/* Errors, ranges and other small things that the whole library uses. */
#ifndef CGH_BASE_H
#define CGH_BASE_H

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>

#include "cgh.h"
#include "os/text.h"

#define CGH_TRY(call)                  \
    do {                               \
        const cgh_status tried = call; \
        if (tried != CGH_OK)           \
            return tried;              \
    } while (0)

#define CGH_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* A macro, so that the compiler sees which status comes back. */
#define cgh_fail(error, status, ...) (cgh_set_message(error, __VA_ARGS__), (cgh_status)(status))
#define cgh_refuse_null(error, names) cgh_fail(error, CGH_INVALID, "found NULL as %s", names)
#define cgh_out_of_memory(error) cgh_fail(error, CGH_NO_ROOM, "out of memory")
OS_PRINTF(2, 3) void cgh_set_message(cgh_error *error, const char *format, ...);
/* Every message is made here. Its numbers have a decimal point in any locale, and it is UTF-8 that
 * is safe to show: a control character other than a line's end, or a stray byte, becomes \x1B or
 * the like. */
OS_PRINTF(2, 0) void cgh_format_message(cgh_error *error, const char *format, va_list arguments);
/* Puts "CONTEXT: " before the message. */
OS_PRINTF(2, 3) void cgh_add_context(cgh_error *error, const char *format, ...);

/* Adds to the end of the message, as a caller does that knows a way out. */
OS_PRINTF(2, 3) void cgh_append_message(cgh_error *error, const char *format, ...);

/* The status for an errno value from opening or reading an input. */
static inline cgh_status cgh_input_status(int problem) {
    return problem == ENOMEM ? CGH_NO_ROOM : CGH_INVALID;
}

/* Copies a caller's struct over a zeroed one, whichever release the caller was built against. */
cgh_status cgh_read_sized(void *own, size_t own_size, const void *given, cgh_error *error);

/* A short string by value, for use inside a printf call. */
typedef struct cgh_text {
    char text[64];
} cgh_text;

cgh_text cgh_bytes_text(double bytes); /* "1.5 GiB (1610612736 bytes)" */
/* What a message calls a member of cgh_options, cgh_view or cgh_batch. `options` may be NULL. */
cgh_text cgh_option_name(const cgh_options *options, const char *member);

/* Copies `count` rows of `bytes` each. The strides are in bytes. */
void cgh_copy_rows(void *to, int64_t to_stride, const void *from, int64_t from_stride,
                   int64_t count, int64_t bytes);

enum { CGH_X, CGH_Y };

typedef struct cgh_span {
    int64_t first, count;
} cgh_span;

static inline int64_t cgh_end(cgh_span span) {
    return span.first + span.count;
}

static inline int64_t cgh_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t cgh_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

/* Its count is 0 where they do not meet. */
static inline cgh_span cgh_overlap(cgh_span a, cgh_span b) {
    const int64_t first = cgh_max(a.first, b.first);
    return (cgh_span){first, cgh_max(cgh_min(cgh_end(a), cgh_end(b)) - first, 0)};
}

/* This compiles to comparisons, where fmin and fmax may be calls to the C library. */
static inline double cgh_clamp(double value, double least, double most) {
    return value < least ? least : value > most ? most : value;
}

static inline int64_t cgh_divide_up(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

#endif
