/* The types of value that a key can have. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "keys.h"
#include "os/path.h"
#include "os/text.h"

static bool read_integer(const cgh_node *node, void *value) {
    /* Many writers give 64.0 for 64. Past 2^53 such a number has lost digits. */
    const double real = json_real_value(node->value);
    const bool whole = json_is_real(node->value) && real == floor(real) && fabs(real) <= 0x1p53;
    const int64_t number = whole ? (int64_t)real : json_integer_value(node->value);
    const int64_t least = cgh_whole(node->key->least), most = cgh_whole(node->key->most);
    if (!(whole || json_is_integer(node->value)) || number < least || number > most)
        return cgh_refuse(node, "expected a whole number from %" PRId64 " to %" PRId64, least,
                          most);
    cgh_store_integer(value, cgh_value_size(node->key), number);
    return true;
}

static json_t *write_integer(const cgh_key *key, const void *value) {
    return json_integer(cgh_load_integer(value, cgh_value_size(key)));
}

static bool check_real(const cgh_node *node, double number) {
    const cgh_key *key = node->key;
    const bool is_low = key->excludes_least ? number <= key->least : number < key->least;
    if (key->most != 0 && (is_low || number > key->most))
        return key->expected
                   ? cgh_expect(node, false, key->expected)
                   : cgh_refuse(node, "expected a number from %g to %g", key->least, key->most);
    cgh_error error;
    return !key->check || cgh_passes(node, key->check(node, number, &error), &error);
}

static bool read_number(const cgh_node *node, void *value) {
    if (!cgh_expect(node, json_is_number(node->value), "a number"))
        return false;
    *(double *)value = json_number_value(node->value);
    return check_real(node, *(double *)value);
}

static const char *text_of(const cgh_node *node) {
    return json_is_string(node->value) ? json_string_value(node->value) : "";
}

static bool read_length(const cgh_node *node, void *value) {
    if (json_is_number(node->value))
        return read_number(node, value);
    cgh_error error;
    return cgh_passes(node, cgh_parse_length(text_of(node), value, &error), &error) &&
           check_real(node, *(double *)value);
}

static json_t *write_number(const cgh_key *key, const void *value) {
    (void)key;
    return json_real(*(const double *)value);
}

static bool read_choice(const cgh_node *node, void *value) {
    const cgh_key *key = node->key;
    const int index = cgh_find_name(key->names, text_of(node));
    if (index < 0)
        return cgh_expect(node, false, cgh_quoted_list(key->names).message);
    cgh_store_integer(value, cgh_value_size(key), index + (int)key->least);
    return true;
}

static json_t *write_choice(const cgh_key *key, const void *value) {
    return json_string(key->names[cgh_load_integer(value, cgh_value_size(key)) - (int)key->least]);
}

static bool read_flag(const cgh_node *node, void *value) {
    *(bool *)value = json_is_true(node->value);
    return cgh_expect(node, json_is_boolean(node->value), "true or false");
}

static json_t *write_flag(const cgh_key *key, const void *value) {
    (void)key;
    return json_boolean(*(const bool *)value);
}

static bool is_text(const cgh_node *node) {
    return cgh_expect(node, json_is_string(node->value), "text, in quotes");
}

static bool read_text(const cgh_node *node, void *value) {
    return is_text(node) &&
           (!node->key->member.size || (*(char **)value = os_strdup(text_of(node))) ||
            cgh_refuse(node, "there is no memory to hold it"));
}

static json_t *write_text(const cgh_key *key, const void *value) {
    (void)key;
    return json_pack("s?", *(char *const *)value);
}

/* Puts the frame's number for each %d or %04d. The caller frees the result. */
// NOLINTNEXTLINE(misc-no-recursion): a path's length limits the depth
static char *numbered(const char *name, int64_t frame, bool *is_numbered) {
    for (const char *mark = name; frame != CGH_NO_FRAME && (mark = strchr(mark, '%')); mark++) {
        const size_t digits = strspn(mark + 1, "0123456789");
        if (digits > 2 || mark[1 + digits] != 'd')
            continue;
        char *rest = numbered(mark + 2 + digits, frame, is_numbered), *whole = NULL;
        if (rest)
            whole = os_asprintf("%.*s%0*" PRId64 "%s", (int)(mark - name), name,
                                (int)strtol(mark + 1, NULL, 10), frame, rest);
        free(rest);
        *is_numbered = true;
        return whole;
    }
    return os_strdup(name);
}

static bool read_file(const cgh_node *node, void *value) {
    cgh_file *file = value;
    const char *name = text_of(node);
    if (!is_text(node))
        return false;
    if (!*name || strlen(name) >= OS_PATH_BYTES)
        return cgh_refuse(node, "expected the name of a file, of under %d bytes", OS_PATH_BYTES);
    if (strpbrk(name, "\b\f\n\r\t"))
        return cgh_refuse(node,
                          "expected no control characters: write a backslash as \\\\, or use /");
    const char *scene = node->reader->scene->file;
    const int folder_length = os_is_absolute(name) ? 0 : (int)(os_base_name(scene) - scene);
    file->name = numbered(name, node->reader->frame, &file->is_numbered);
    if (!file->name || !(file->path = os_asprintf("%.*s%s", folder_length, scene, file->name)))
        return cgh_refuse(node, "there is no memory to hold it");
    for (char *letter = file->path + folder_length; *letter; letter++)
        if (*letter == '\\') /* as written on Windows */
            *letter = '/';
    return true;
}

static json_t *write_file(const cgh_key *key, const void *value) {
    return write_text(key, &((const cgh_file *)value)->name);
}

const cgh_type cgh_as_integer = {read_integer, write_integer, CGH_JSON({"type" : "integer"})};
const cgh_type cgh_as_number = {read_number, write_number, CGH_JSON({"type" : "number"})};
const cgh_type cgh_as_length = {read_length, write_number, CGH_JSON({"$ref" : "#/$defs/length"})};
const cgh_type cgh_as_choice = {read_choice, write_choice, CGH_JSON({})};
const cgh_type cgh_as_flag = {read_flag, write_flag, CGH_JSON({"type" : "boolean"})};
const cgh_type cgh_as_text = {read_text, write_text, CGH_JSON({"type" : "string"})};
const cgh_type cgh_as_file = {read_file, write_file, CGH_JSON({"$ref" : "#/$defs/file"})};
