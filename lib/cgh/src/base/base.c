#include "base.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *cgh_version(void) {
    return CGH_VERSION;
}

void cgh_set_message(cgh_error *error, const char *format, ...) {
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void cgh_add_context(cgh_error *error, const char *format, ...) {
    if (!error)
        return;
    const cgh_error cause = *error;
    cgh_error context;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context.message, sizeof context.message, format, arguments);
    va_end(arguments);
    cgh_set_message(error, "%s: %s", context.message, cause.message);
}

void cgh_append_message(cgh_error *error, const char *format, ...) {
    if (!error)
        return;
    const size_t length = strlen(error->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + length, sizeof error->message - length, format, arguments);
    va_end(arguments);
}

cgh_status cgh_read_sized(void *own, size_t own_size, const void *given, cgh_error *error) {
    memset(own, 0, own_size);
    const size_t given_size = given ? *(const size_t *)given : 0;
    if (given && (given_size < sizeof given_size || given_size > own_size))
        return cgh_fail(error, CGH_INVALID,
                        "struct_size is %zu; expected the struct's sizeof, at most %zu", given_size,
                        own_size);
    if (given)
        memcpy(own, given, given_size);
    return CGH_OK;
}

cgh_text cgh_bytes_text(double bytes) {
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB"};
    double scaled = bytes / 1024;
    int unit = 0;
    for (; scaled >= 1024 && unit + 1 < CGH_COUNT(units); unit++)
        scaled /= 1024;
    cgh_text result;
    snprintf(result.text, sizeof result.text, "%.1f %s (%.0f bytes)", scaled, units[unit], bytes);
    return result;
}

cgh_text cgh_option_name(const cgh_options *options, const char *member) {
    const char *const *pair = options ? options->option_names : NULL;
    while (pair && pair[0] && pair[1] && strcmp(pair[0], member) != 0)
        pair += 2;
    cgh_text name;
    if (pair && pair[0] && pair[1])
        snprintf(name.text, sizeof name.text, "%s", pair[1]);
    else
        snprintf(name.text, sizeof name.text, "`%s`", member);
    return name;
}
