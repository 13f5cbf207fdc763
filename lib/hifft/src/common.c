#include "common.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void hifft_describe(hifft_error *error, const char *format, ...) {
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

hifft_status hifft_read_options(void *own, size_t own_size, const void *given, hifft_error *error) {
    memset(own, 0, own_size);
    if (!given)
        return HIFFT_OK;
    const size_t given_size = *(const size_t *)given;
    if (given_size < sizeof(size_t) || given_size > own_size)
        return hifft_fail(error, HIFFT_INVALID,
                          "struct_size is %zu; expected the options' sizeof, at most %zu",
                          given_size, own_size);
    memcpy(own, given, given_size);
    return HIFFT_OK;
}
