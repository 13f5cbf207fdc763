/* Our C library is msvcrt.dll. Its locale stays "C", since our programs never set one, and hosts
 * such as Python set that of another C library. */
#include "os/text.h"

#include <stdlib.h>
#include <string.h>

char *os_strdup(const char *text) {
    return os_strndup(text, strlen(text));
}

char *os_strndup(const char *text, size_t most) {
    const size_t length = strnlen(text, most);
    char *copy = calloc(length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

int os_strcasecmp(const char *a, const char *b) {
    return _stricmp(a, b);
}

int os_strncasecmp(const char *a, const char *b, size_t most) {
    return _strnicmp(a, b, most);
}

char *os_strsep(char **rest, const char *separators) {
    char *start = *rest, *end = start ? strpbrk(start, separators) : NULL;
    if (end)
        *end++ = '\0';
    *rest = end;
    return start;
}

double os_strtod(const char *text, char **end) {
    return strtod(text, end);
}

void *os_use_plain_locale(void) {
    return NULL;
}

void os_restore_locale(void *earlier) {
    (void)earlier;
}

typedef struct ordering {
    int (*compare)(const void *a, const void *b, void *context);
    void *context;
} ordering;

static int compare_by(void *own, const void *a, const void *b) {
    const ordering *order = own;
    return order->compare(a, b, order->context);
}

void os_qsort_r(void *items, size_t count, size_t size,
                int (*compare)(const void *a, const void *b, void *context), void *context) {
    qsort_s(items, count, size, compare_by, &(ordering){compare, context});
}
