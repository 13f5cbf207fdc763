#include "os/text.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

/* Linux's C libraries have this one ready, so it cannot fail and needs no freeing. */
static locale_t plain_locale(void) {
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

char *os_strdup(const char *text) {
    return strdup(text);
}

char *os_strndup(const char *text, size_t most) {
    return strndup(text, most);
}

int os_strcasecmp(const char *a, const char *b) {
    return strcasecmp_l(a, b, plain_locale());
}

int os_strncasecmp(const char *a, const char *b, size_t most) {
    return strncasecmp_l(a, b, most, plain_locale());
}

char *os_strsep(char **rest, const char *separators) {
    return strsep(rest, separators);
}

double os_strtod(const char *text, char **end) {
    return strtod_l(text, end, plain_locale());
}

void *os_use_plain_locale(void) {
    return uselocale(plain_locale());
}

void os_restore_locale(void *earlier) {
    uselocale(earlier);
}

void os_qsort_r(void *items, size_t count, size_t size,
                int (*compare)(const void *a, const void *b, void *context), void *context) {
    qsort_r(items, count, size, compare, context);
}
