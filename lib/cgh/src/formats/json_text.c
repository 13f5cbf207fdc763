#include "json_text.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "os/text.h"

/* jansson does not pass on every failure of this function, so it keeps its own record. */
typedef struct growing_text {
    char *bytes;
    size_t length, room;
    bool has_failed;
} growing_text;

static int append(const char *bytes, size_t count, void *context) {
    growing_text *text = context;
    if (text->length + count >= text->room) {
        const size_t room = 2 * (text->length + count) + 1024;
        char *longer = realloc(text->bytes, room);
        text->has_failed |= !longer;
        if (!longer)
            return -1;
        text->bytes = longer;
        text->room = room;
    }
    memcpy(text->bytes + text->length, bytes, count);
    text->bytes[text->length += count] = '\0';
    return 0;
}

char *cgh_json_dump(const json_t *value, size_t flags) {
    growing_text text = {0};
    void *locale = os_use_plain_locale();
    const bool is_whole = json_dump_callback(value, append, &text, flags) == 0 && !text.has_failed;
    os_restore_locale(locale);
    if (is_whole)
        return text.bytes;
    free(text.bytes);
    return NULL;
}

/* jansson swaps a decimal point for the mark that localeconv gives, and all threads share that
 * answer. So the parser is fed numbers that have no point: 1.25 as 125e-2. */
typedef struct feed {
    const char *next, *end;
    bool in_string, is_escaped;
    int line, number_line;
    int added, added_in_line; /* bytes; the second are those in the line of the last number */
} feed;

static size_t feed_number(feed *from, char *to, size_t room) {
    enum { EXPONENT_BYTES = 24, HUGE_EXPONENT = 99999 };
    static const char digits[] = "0123456789";
    const char *start = from->next, *point = start + strspn(start, digits);
    const size_t whole = (size_t)(point - start),
                 places = *point == '.' ? strspn(point + 1, digits) : 0;
    if (!places || (whole > 1 && *start == '0') || whole + places + EXPONENT_BYTES > room) {
        const size_t count = whole < room ? whole : room;
        memcpy(to, start, count);
        from->next += count;
        return count;
    }
    char *end = (char *)point + 1 + places;
    const bool has_exponent =
        (*end == 'e' || *end == 'E') && strspn(end + 1 + (end[1] == '-' || end[1] == '+'), digits);
    const long given = has_exponent ? strtol(end + 1, &end, 10) : 0;
    const long exponent = given > HUGE_EXPONENT    ? HUGE_EXPONENT
                          : given < -HUGE_EXPONENT ? -HUGE_EXPONENT
                                                   : given;
    const size_t zeros = *start == '0' ? strspn(point + 1, "0") : 0,
                 skipped = zeros - (zeros == places);
    const int count =
        snprintf(to, room, "%.*s%.*se%ld", *start == '0' ? 0 : (int)whole, start,
                 (int)(places - skipped), point + 1 + skipped, exponent - (long)places);
    const int added = count - (int)(end - start);
    from->added += added;
    from->added_in_line = added + (from->number_line == from->line ? from->added_in_line : 0);
    from->number_line = from->line;
    from->next = end;
    return (size_t)count;
}

static bool is_at_number(const feed *from) {
    return !from->in_string && *from->next >= '0' && *from->next <= '9';
}

/* Gives one number, or the text up to the next. */
static size_t feed_parser(void *buffer, size_t room, void *context) {
    feed *from = context;
    if (from->next < from->end && is_at_number(from))
        return feed_number(from, buffer, room);
    size_t count = 0;
    while (count < room && from->next < from->end && !is_at_number(from)) {
        const char letter = ((char *)buffer)[count++] = *from->next++;
        from->line += letter == '\n';
        from->in_string ^= letter == '"' && !from->is_escaped;
        from->is_escaped = letter == '\\' && !from->is_escaped;
    }
    return count;
}

json_t *cgh_json_parse(const char *text, size_t length, size_t flags, json_error_t *problem) {
    feed from = {text, text + length, .line = 1};
    json_t *value = json_load_callback(feed_parser, &from, flags, problem);
    if (!value && problem) {
        problem->position -= from.added;
        problem->column -= problem->line == from.number_line ? from.added_in_line : 0;
    }
    return value;
}

cgh_status cgh_send_json(const cgh_options *options, cgh_message_kind kind, const json_t *value,
                         size_t flags, cgh_error *error) {
    char *text = cgh_json_dump(value, flags);
    if (!text)
        return cgh_out_of_memory(error);
    if (options->message)
        options->message(options->context, kind, text);
    free(text);
    return CGH_OK;
}
