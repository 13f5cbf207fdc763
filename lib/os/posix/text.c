#include "os/text.h"

#include <errno.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *os_asprintf(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return length < 0 ? NULL : text;
}

char *os_strdup(const char *text) {
    return strdup(text);
}

char *os_strndup(const char *text, size_t most) {
    return strndup(text, most);
}

size_t os_strnlen(const char *text, size_t most) {
    return strnlen(text, most);
}

int os_strcasecmp(const char *a, const char *b) {
    return strcasecmp(a, b);
}

int os_strncasecmp(const char *a, const char *b, size_t most) {
    return strncasecmp(a, b, most);
}

char *os_strsep(char **rest, const char *separators) {
    return strsep(rest, separators);
}

int os_strtod(const char *text, char **end, double *number) {
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    if (!plain)
        return ENOMEM;
    *number = strtod_l(text, end, plain);
    freelocale(plain);
    return 0;
}

void os_qsort_r(void *items, size_t count, size_t size,
                int (*compare)(const void *a, const void *b, void *context), void *context) {
    qsort_r(items, count, size, compare, context);
}
