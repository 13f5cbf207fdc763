#include "os/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

char *os_asprintf(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return length < 0 ? NULL : text;
}

size_t os_strnlen(const char *text, size_t most) {
    return strnlen(text, most);
}
