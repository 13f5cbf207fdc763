#include "node.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/json_text.h"
#include "os/text.h"

enum { MOST_PROBLEMS = 6, LONGEST_QUOTE = 60, LONGEST_KEY = 32 };

static cgh_node child(const cgh_node *parent, const char *name, size_t index, json_t *value) {
    const bool absent = json_is_null(value) || (json_is_array(value) && !json_array_size(value));
    return (cgh_node){parent->reader, absent ? NULL : value, parent,        name,
                      index,          parent->key,           parent->object};
}

cgh_node cgh_member(const cgh_node *parent, const char *name) {
    return child(parent, name, 0, json_object_get(parent->value, name));
}

cgh_node cgh_element(const cgh_node *list, size_t index) {
    return json_is_array(list->value) ? child(list, NULL, index, json_array_get(list->value, index))
                                      : *list;
}

cgh_node cgh_only_element(const cgh_node *node) {
    cgh_node only = *node;
    if (json_array_size(node->value) == 1)
        only.value = cgh_element(node, 0).value;
    return only;
}

size_t cgh_list_length(const cgh_node *list) {
    return json_is_array(list->value) ? json_array_size(list->value) : list->value != NULL;
}

static void note(const cgh_node *node, const char *text) {
    cgh_reader *reader = node->reader;
    if (reader->problem_count++ >= MOST_PROBLEMS)
        return;
    cgh_error key = {""}; /* built from its last name to its first */
    for (const cgh_node *link = node; link->parent; link = link->parent) {
        const cgh_error rest = key;
        const char *mark = link == node ? ": " : ".";
        if (link->name)
            cgh_set_message(&key, "%.60s%s%s", link->name, mark, rest.message);
        else
            cgh_set_message(&key, "%zu%s%s", link->index, mark, rest.message);
    }
    const cgh_error before = reader->problems;
    const bool has_name = strcmp(key.message, ": ") != 0;
    cgh_set_message(&reader->problems, "%s%s%s: %s%s", before.message, *before.message ? "\n" : "",
                    reader->scene->file, has_name ? key.message : "", text);
}

bool cgh_refuse(const cgh_node *node, const char *format, ...) {
    cgh_error reason, whole;
    va_list arguments;
    va_start(arguments, format);
    cgh_format_message(&reason, format, arguments);
    va_end(arguments);
    char *found = cgh_json_dump(node->value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    int shown = found ? (int)os_strnlen(found, LONGEST_QUOTE) : 0;
    while (shown > 0 && (found[shown] & 0xC0) == 0x80) /* never cut a character in two */
        shown--;
    cgh_set_message(&whole, "found %.*s%s; %s", shown, found ? found : "",
                    !found         ? "nothing"
                    : found[shown] ? "..."
                                   : "",
                    reason.message);
    free(found);
    note(node, whole.message);
    return false;
}

bool cgh_expect(const cgh_node *node, bool is_right, const char *expected) {
    return is_right || cgh_refuse(node, "expected %s", expected);
}

bool cgh_passes(const cgh_node *node, cgh_status status, const cgh_error *error) {
    return status == CGH_OK || cgh_refuse(node, "%s", error->message);
}

cgh_error cgh_quoted_list(const char *const *names) {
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
    const int64_t length = (int64_t)os_strnlen(known, LONGEST_KEY);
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

void cgh_refuse_name(const cgh_node *node, const char *const *known) {
    const char *closest = NULL;
    int64_t least = 3;
    for (int i = 0; known[i]; i++) {
        const int64_t distance = edit_distance(node->name, known[i]);
        if (distance < least) {
            least = distance;
            closest = known[i];
        }
    }
    cgh_error text;
    if (closest)
        cgh_set_message(&text, "unknown key; did you mean \"%s\"?", closest);
    else
        cgh_set_message(&text, "unknown key; expected %s", cgh_quoted_list(known).message);
    note(node, text.message);
}
