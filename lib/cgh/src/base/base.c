#include "base.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "os/text.h"

const char *cgh_version(void) {
    return CGH_VERSION;
}

/* The bytes of the first character, or 0 if it is a control character or not UTF-8. */
static size_t printable_bytes(const unsigned char *text) {
    if (*text < 0x80)
        return (*text >= ' ' && *text != 0x7F) || *text == '\n' || *text == '\t';
    static const uint32_t least[] = {[2] = 0xA0, 0x800, 0x10000};
    const size_t count = *text >= 0xF0 ? 4 : *text >= 0xE0 ? 3 : 2;
    uint32_t code = *text & (0xFFU >> count);
    for (size_t i = 1; i < count; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3FU);
    }
    const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return *text >= 0xC0 && code >= least[count] && code <= 0x10FFFF && !is_surrogate ? count : 0;
}

void cgh_format_message(cgh_error *error, const char *format, va_list arguments) {
    if (!error)
        return;
    cgh_error raw;
    void *locale = os_use_plain_locale();
    vsnprintf(raw.message, sizeof raw.message, format, arguments);
    os_restore_locale(locale);
    char *to = error->message;
    const char *const end = to + sizeof error->message - sizeof "\\xFF";
    for (const unsigned char *next = (unsigned char *)raw.message; *next && to <= end;) {
        const size_t count = printable_bytes(next);
        memcpy(to, next, count);
        to += count ? (int)count : sprintf(to, "\\x%02X", *next);
        next += count ? count : 1;
    }
    *to = '\0';
}

void cgh_set_message(cgh_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    cgh_format_message(error, format, arguments);
    va_end(arguments);
}

void cgh_add_context(cgh_error *error, const char *format, ...) {
    if (!error)
        return;
    cgh_error context;
    va_list arguments;
    va_start(arguments, format);
    cgh_format_message(&context, format, arguments);
    va_end(arguments);
    cgh_set_message(error, "%s: %s", context.message, error->message);
}

void cgh_append_message(cgh_error *error, const char *format, ...) {
    if (!error)
        return;
    cgh_error more;
    va_list arguments;
    va_start(arguments, format);
    cgh_format_message(&more, format, arguments);
    va_end(arguments);
    cgh_set_message(error, "%s%s", error->message, more.message);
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
    void *locale = os_use_plain_locale();
    snprintf(result.text, sizeof result.text, "%.1f %s (%.0f bytes)", scaled, units[unit], bytes);
    os_restore_locale(locale);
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

void cgh_copy_rows(void *to, int64_t to_stride, const void *from, int64_t from_stride,
                   int64_t count, int64_t bytes) {
    for (int64_t row = 0; row < count; row++)
        memcpy((char *)to + row * to_stride, (const char *)from + row * from_stride, (size_t)bytes);
}
