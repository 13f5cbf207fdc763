#include "node.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "recipe.h"

enum { MOST_PROBLEMS = 6, LONGEST_QUOTE = 60, LONGEST_KEY = 32 };

static cgh_node child(const cgh_node *parent, const char *name, json_t *value) {
    const bool absent = json_is_null(value) || (json_is_array(value) && !json_array_size(value));
    cgh_node node = {.reader = parent->reader, .value = absent ? NULL : value};
    snprintf(node.key, sizeof node.key, "%.60s%s%.60s", parent->key, *parent->key ? "." : "", name);
    return node;
}

cgh_node cgh_member(const cgh_node *object, const char *name) {
    return child(object, name, json_object_get(object->value, name));
}

cgh_node cgh_element(const cgh_node *list, size_t index) {
    if (!json_is_array(list->value))
        return *list;
    char name[24];
    snprintf(name, sizeof name, "%zu", index);
    return child(list, name, json_array_get(list->value, index));
}

static void note(const cgh_node *node, const char *text) {
    cgh_reader *reader = node->reader;
    const cgh_error before = reader->problems;
    if (reader->problem_count++ < MOST_PROBLEMS)
        cgh_set_message(&reader->problems, "%s%s%s: %s%s%s", before.message,
                        *before.message ? "\n" : "", reader->file, node->key,
                        *node->key ? ": " : "", text);
}

void cgh_refuse(const cgh_node *node, const char *format, ...) {
    cgh_error reason, whole;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason.message, sizeof reason.message, format, arguments);
    va_end(arguments);
    char *found = cgh_json_dump(node->value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    int shown = found ? (int)strnlen(found, LONGEST_QUOTE) : 0;
    while (shown > 0 && (found[shown] & 0xC0) == 0x80) /* never cut a character in two */
        shown--;
    cgh_set_message(&whole, "found %.*s%s; %s", shown, found ? found : "",
                    !found         ? "nothing"
                    : found[shown] ? "..."
                                   : "",
                    reason.message);
    free(found);
    note(node, whole.message);
}

bool cgh_passes(const cgh_node *node, cgh_status status, const cgh_error *error) {
    if (status != CGH_OK)
        cgh_refuse(node, "%s", error->message);
    return status == CGH_OK;
}

static bool expect(const cgh_node *node, bool right, const char *expected) {
    if (node->value && !right)
        cgh_refuse(node, "expected %s", expected);
    return node->value && right;
}

static cgh_error quoted_list(const char *const *names) {
    cgh_error list = {{0}};
    for (int i = 0; names[i]; i++) {
        const cgh_error before = list;
        cgh_set_message(&list, "%s%s\"%s\"", before.message,
                        i == 0         ? ""
                        : names[i + 1] ? ", "
                                       : " or ",
                        names[i]);
    }
    return list;
}

static int64_t edit_distance(const char *typed, const char *known) {
    const int64_t length = (int64_t)strnlen(known, LONGEST_KEY);
    int64_t row[LONGEST_KEY + 1] = {0};
    for (int64_t j = 0; j <= length; j++)
        row[j] = j;
    for (int64_t i = 0; typed[i] && i < LONGEST_KEY; i++) {
        int64_t diagonal = row[0]++;
        for (int64_t j = 1; j <= length; j++) {
            const int64_t replaced = diagonal + (typed[i] != known[j - 1]);
            diagonal = row[j];
            row[j] = cgh_min(replaced, cgh_min(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

static void refuse_key(const cgh_node *member, const char *name, const char *const *keys) {
    const char *closest = NULL;
    int64_t least = 3;
    for (int i = 0; keys[i]; i++) {
        const int64_t distance = edit_distance(name, keys[i]);
        if (distance < least) {
            least = distance;
            closest = keys[i];
        }
    }
    cgh_error text;
    if (closest)
        cgh_set_message(&text, "unknown key; did you mean \"%s\"?", closest);
    else
        cgh_set_message(&text, "unknown key; expected %s", quoted_list(keys).message);
    note(member, text.message);
}

bool cgh_read_object(const cgh_node *node, const char *const *keys) {
    if (!expect(node, json_is_object(node->value), "an object, in braces"))
        return false;
    const char *name;
    json_t *value;
    json_object_foreach(node->value, name, value) {
        const cgh_node member = child(node, name, value);
        if (cgh_find_name(keys, name) < 0)
            refuse_key(&member, name, keys);
    }
    return true;
}

bool cgh_require(const cgh_node *node, const char *expected) {
    if (!node->value)
        cgh_refuse(node, "expected %s", expected);
    return node->value != NULL;
}

bool cgh_read_pair(const cgh_node *node, bool one_for_both, cgh_node pair[2]) {
    const size_t count = json_is_array(node->value) ? json_array_size(node->value) : 1;
    pair[CGH_X] = cgh_element(node, 0);
    pair[CGH_Y] = cgh_element(node, count - 1);
    const bool counted = count == 2 || (count == 1 && one_for_both);
    return expect(node, counted && pair[CGH_X].value && pair[CGH_Y].value,
                  one_for_both ? "one value or a pair [x, y]" : "a pair [x, y]");
}

bool cgh_read_integer(const cgh_node *node, int64_t least, int64_t most, int64_t *result) {
    /* Many writers give 64.0 for 64. Past 2^53 such a number has lost digits. */
    const double real = json_real_value(node->value);
    const bool whole = json_is_real(node->value) && real == floor(real) && fabs(real) <= 0x1p53;
    const int64_t value = whole ? (int64_t)real : json_integer_value(node->value);
    if ((whole || json_is_integer(node->value)) && value >= least && value <= most) {
        *result = value;
        return true;
    }
    if (node->value)
        cgh_refuse(node, "expected a whole number from %" PRId64 " to %" PRId64, least, most);
    return false;
}

bool cgh_read_number(const cgh_node *node, double *result) {
    if (!expect(node, json_is_number(node->value), "a number"))
        return false;
    *result = json_number_value(node->value);
    return true;
}

bool cgh_read_length(const cgh_node *node, double *metres) {
    if (!node->value || json_is_number(node->value))
        return cgh_read_number(node, metres);
    const char *text = json_is_string(node->value) ? json_string_value(node->value) : "";
    cgh_error error;
    return cgh_passes(node, cgh_parse_length(text, metres, &error), &error);
}

bool cgh_read_boolean(const cgh_node *node, bool *result) {
    if (!expect(node, json_is_boolean(node->value), "true or false"))
        return false;
    *result = json_is_true(node->value);
    return true;
}

bool cgh_read_text(const cgh_node *node, const char **result) {
    if (!expect(node, json_is_string(node->value), "text, in quotes"))
        return false;
    *result = json_string_value(node->value);
    return true;
}

int cgh_read_choice(const cgh_node *node, const char *const *names, int otherwise) {
    if (!node->value)
        return otherwise;
    const char *name = json_is_string(node->value) ? json_string_value(node->value) : "";
    const int index = cgh_find_name(names, name);
    if (index >= 0)
        return index;
    cgh_refuse(node, "expected %s", quoted_list(names).message);
    return otherwise;
}
