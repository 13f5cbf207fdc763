/* The string and sorting functions that ISO C lacks. Each acts as its POSIX or GNU namesake, unless
 * it says otherwise. */
#ifndef OS_TEXT_H
#define OS_TEXT_H

#include <stddef.h>

/* Marks a function that formats as printf does. On Windows, GCC would assume Microsoft's older
 * formats, which our printf does not use. */
#ifdef __clang__
#define OS_PRINTF(pattern, first) __attribute__((format(printf, pattern, first)))
#else
#define OS_PRINTF(pattern, first) __attribute__((format(gnu_printf, pattern, first)))
#endif

/* These return text for the caller to free, or NULL without memory. */
OS_PRINTF(1, 2) char *os_asprintf(const char *format, ...);
char *os_strdup(const char *text);
char *os_strndup(const char *text, size_t most);

size_t os_strnlen(const char *text, size_t most);
/* These two know only ASCII's letters, in every locale. */
int os_strcasecmp(const char *a, const char *b);
int os_strncasecmp(const char *a, const char *b, size_t most);
char *os_strsep(char **rest, const char *separators);

/* The decimal mark is a point in every locale. */
double os_strtod(const char *text, char **end);

/* Gives this thread the "C" locale, and returns what os_restore_locale needs to undo that. */
void *os_use_plain_locale(void);
void os_restore_locale(void *earlier);

void os_qsort_r(void *items, size_t count, size_t size,
                int (*compare)(const void *a, const void *b, void *context), void *context);

#endif
