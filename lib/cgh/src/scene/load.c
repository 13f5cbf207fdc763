/* From a file and its settings to a JSON document. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/json_text.h"
#include "os/file.h"
#include "os/text.h"
#include "scene.h"

enum { LONGEST_QUOTED_LINE = 120 };

/* At its peak, a long string lies in the text, twice in the parser and once in the value. */
enum { COPIES = 4, VALUE_BYTES = 64 };

static cgh_status check_memory(const char *path, double bytes, int64_t memory, cgh_error *error) {
    if (!memory || bytes <= cgh_parsing_room(memory))
        return CGH_OK;
    return cgh_fail(
        error, CGH_NO_ROOM,
        "%s: the job does not fit: reading this needs %s of memory, and the limit leaves %s", path,
        cgh_bytes_text(bytes).text, cgh_bytes_text(cgh_parsing_room(memory)).text);
}

/* The caller frees `text`, whatever the status. */
static cgh_status read_text(const char *path, int most_mib, int64_t memory, char **text,
                            size_t *length, cgh_error *error) {
    const size_t most = (size_t)most_mib << 20;
    FILE *file = os_open_stream(path, 0);
    if (!file)
        return cgh_fail(error, cgh_input_status(errno), "%s: cannot open: %s", path,
                        strerror(errno));
    os_facts facts;
    os_facts_of(os_stream_file(file), &facts);
    const size_t room = facts.is_regular ? (size_t)facts.bytes : most; /* a pipe has no size */
    if (facts.is_regular && room <= most &&
        check_memory(path, COPIES * (double)room, memory, error) != CGH_OK) {
        fclose(file);
        return CGH_NO_ROOM;
    }
    *text = room <= most ? calloc(room + 2, 1) : NULL;
    *length = *text ? fread(*text, 1, room + 1, file) : room;
    const int problem = ferror(file) ? errno : 0;
    fclose(file);
    if (problem)
        return cgh_fail(error, CGH_INVALID, "%s: cannot read: %s", path, strerror(problem));
    if (*length > most)
        return cgh_fail(error, CGH_INVALID, "%s: expected a JSON file of at most %d MiB", path,
                        most_mib);
    return *text ? CGH_OK : cgh_out_of_memory(error);
}

static const char *likely_cause(const char *text, size_t length, const json_error_t *problem) {
    const enum json_error_code code = json_error_code(problem);
    if (code == json_error_invalid_utf8 || memchr(text, '\0', length))
        return ": save the file as UTF-8, not UTF-16 or a legacy encoding";
    if (code == json_error_stack_overflow)
        return ": expected at most 2048 levels of nesting";
    if (strstr(problem->text, "invalid escape"))
        return ": write a backslash as \\\\, or use /";
    if (code != json_error_invalid_syntax || problem->position < 1 ||
        (size_t)problem->position > length)
        return "";
    const char *last = text + problem->position - 1;
    if (*last == '/' || *last == '#' || *last == '%')
        return ": JSON has no comments; use the \"description\" key";
    if (*last == '\'' || (*last & 0x80))
        return ": JSON needs plain double quotes and spaces";
    if (*last != '}' && *last != ']')
        return "";
    while (last > text && isspace((unsigned char)*--last))
        ;
    return *last == ',' ? ": JSON allows no trailing comma" : "";
}

static cgh_status refuse_syntax(const char *path, const char *text, size_t length,
                                const json_error_t *problem, cgh_error *error) {
    const char *line = text;
    for (int number = 1; number < problem->line && strchr(line, '\n'); number++)
        line = strchr(line, '\n') + 1;
    const size_t width = strcspn(line, "\r\n");
    const bool quote = width > 0 && width <= LONGEST_QUOTED_LINE &&
                       json_error_code(problem) != json_error_invalid_utf8;
    return cgh_fail(error, CGH_INVALID, "%s: line %d, column %d: %s%s%s%.*s", path, problem->line,
                    problem->column, problem->text, likely_cause(text, length, problem),
                    quote ? "\n    " : "", quote ? (int)width : 0, line);
}

static void lower_case(char *text) {
    for (; *text; text++)
        if (*text >= 'A' && *text <= 'Z')
            *text += 'a' - 'A';
}

static cgh_status lower_key(json_t *parent, const char *key, json_t *member, cgh_error *error) {
    char *lower = os_strdup(key);
    if (!lower)
        return cgh_out_of_memory(error);
    lower_case(lower);
    cgh_status status = CGH_OK;
    if (json_object_get(parent, lower))
        status = cgh_fail(error, CGH_INVALID, "duplicate key \"%s\", in two letter cases", key);
    else if (json_object_set(parent, lower, member) != 0)
        status = cgh_out_of_memory(error);
    free(lower);
    return status;
}

// NOLINTNEXTLINE(misc-no-recursion): jansson limits the depth
static cgh_status lower_keys(json_t *value, cgh_error *error) {
    for (size_t i = 0; i < json_array_size(value); i++)
        CGH_TRY(lower_keys(json_array_get(value, i), error));
    if (!json_is_object(value))
        return CGH_OK;
    json_t *before = json_copy(value), *member;
    if (!before)
        return cgh_out_of_memory(error);
    json_object_clear(value);
    cgh_status status = CGH_OK;
    const char *key;
    json_object_foreach(before, key, member) {
        if (status == CGH_OK)
            status = lower_key(value, key, member, error);
        if (status == CGH_OK)
            status = lower_keys(member, error);
    }
    json_decref(before);
    return status;
}

static cgh_status parse_text(const char *path, const char *text, size_t length, json_t **root,
                             cgh_error *error) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (strncmp(text, byte_order_mark, 3) == 0) {
        text += 3;
        length -= 3;
    }
    json_error_t problem;
    errno = 0;
    *root = cgh_json_parse(text, length, JSON_REJECT_DUPLICATES, &problem);
    if (!*root && (errno == ENOMEM || json_error_code(&problem) == json_error_out_of_memory ||
                   !*problem.text))
        return cgh_out_of_memory(error);
    if (!*root)
        return refuse_syntax(path, text, length, &problem, error);
    const cgh_status status =
        json_is_object(*root)
            ? lower_keys(*root, error)
            : cgh_fail(error, CGH_INVALID, "found a list; expected an object, in braces");
    if (status != CGH_OK) {
        cgh_add_context(error, "%s", path);
        json_decref(*root);
        *root = NULL;
    }
    return status;
}

/* Limits the memory that parsing will take. A parsed value needs about 64 bytes, and an object or a
 * list four times that, however short its text is. */
cgh_status cgh_check_json_size(const char *path, const char *text, int most_mib, int64_t memory,
                               cgh_error *error) {
    int64_t weight = 0, length = 0;
    for (; text[length]; length++)
        weight += text[length] == '{' || text[length] == '[' ? 4 : text[length] == ',';
    if (weight <= (int64_t)most_mib << 16)
        return check_memory(path, (double)(COPIES * length + VALUE_BYTES * weight), memory, error);
    return cgh_fail(error, CGH_INVALID,
                    "%s: found too many values; expected at most %d layers, and a file for more "
                    "than 80,000 points",
                    path, CGH_MOST_LAYERS);
}

cgh_status cgh_json_load(const char *path, int most_mib, int64_t memory, json_t **root,
                         cgh_error *error) {
    *root = NULL;
    char *text = NULL;
    size_t length;
    cgh_status status = read_text(path, most_mib, memory, &text, &length, error);
    if (status == CGH_OK)
        status = cgh_check_json_size(path, text, most_mib, memory, error);
    if (status == CGH_OK)
        status = parse_text(path, text, length, root, error);
    free(text);
    return status;
}

/* Sets the value at a dotted key, making objects on the way. `key` is cut up. */
static cgh_status set_value(json_t *parent, char *key, json_t *value, cgh_error *error) {
    for (;;) {
        const char *name = os_strsep(&key, ".");
        char *digits_end;
        const size_t index = strtoul(name, &digits_end, 10);
        const bool is_index = isdigit((unsigned char)*name) && !*digits_end;
        if (is_index && index == 0 && key && json_is_object(parent))
            continue; /* a bare object stands for a list of one */
        const bool in_list = is_index && index < json_array_size(parent);
        if (!in_list && (is_index || !*name || !json_is_object(parent)))
            return cgh_fail(error, CGH_INVALID, "the scene has no %s \"%s\" there",
                            is_index ? "list element" : "place for a key", name);
        json_t *next = in_list ? json_array_get(parent, index) : json_object_get(parent, name);
        const bool absent =
            !next || json_is_null(next) || (json_is_array(next) && !json_array_size(next));
        if (!key || absent) {
            next = key ? json_object() : json_incref(value);
            if (in_list ? json_array_set_new(parent, index, next)
                        : json_object_set_new(parent, name, next))
                return cgh_fail(error, CGH_INVALID, "expected a key in UTF-8");
        }
        if (!key)
            return CGH_OK;
        parent = next;
    }
}

static cgh_status apply_setting(json_t *root, const char *setting, cgh_error *error) {
    const char *equals = strchr(setting, '=');
    if (!equals)
        return cgh_fail(error, CGH_INVALID, "expected KEY=VALUE");
    json_t *value = cgh_json_parse(equals + 1, strlen(equals + 1),
                                   JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, NULL);
    if (!value)
        value = json_string(equals + 1);
    if (!value)
        return cgh_fail(error, CGH_INVALID, "expected a value in UTF-8");
    char *key = os_strndup(setting, (size_t)(equals - setting));
    cgh_status status = key ? lower_keys(value, error) : cgh_out_of_memory(error);
    if (status == CGH_OK) {
        lower_case(key);
        status = set_value(root, key, value, error);
    }
    free(key);
    json_decref(value);
    return status;
}

cgh_status cgh_scene_load_frame(const char *path, const char *const *settings, size_t setting_count,
                                int64_t frame, int64_t memory, cgh_scene **scene,
                                cgh_error *error) {
    if (scene)
        *scene = NULL;
    bool has_null = !path || !scene || (setting_count && !settings);
    for (size_t i = 0; !has_null && i < setting_count; i++)
        has_null = !settings[i];
    if (has_null)
        return cgh_refuse_null(error, "`path`, `settings` or `scene`");
    json_t *root;
    cgh_status status = cgh_json_load(path, CGH_LARGEST_SCENE_MIB, memory, &root, error);
    for (size_t i = 0; status == CGH_OK && i < setting_count; i++) {
        status = apply_setting(root, settings[i], error);
        if (status != CGH_OK)
            cgh_add_context(error, "%s: setting \"%s\"", path, settings[i]);
    }
    if (status == CGH_OK)
        status = cgh_scene_from_json(root, path, frame, scene, error);
    json_decref(root);
    return status;
}

cgh_status cgh_scene_load(const char *path, const char *const *settings, size_t setting_count,
                          cgh_scene **scene, cgh_error *error) {
    return cgh_scene_load_frame(path, settings, setting_count, CGH_NO_FRAME, 0, scene, error);
}

cgh_status cgh_scene_load_within(const char *path, const char *const *settings,
                                 size_t setting_count, int64_t memory, cgh_scene **scene,
                                 cgh_error *error) {
    return cgh_scene_load_frame(path, settings, setting_count, CGH_NO_FRAME, memory, scene, error);
}

cgh_status cgh_scene_parse(const char *json, cgh_scene **scene, cgh_error *error) {
    static const char name[] = "scene";
    if (scene)
        *scene = NULL;
    if (!json || !scene)
        return cgh_refuse_null(error, "`json` or `scene`");
    json_t *root;
    CGH_TRY(parse_text(name, json, strlen(json), &root, error));
    const cgh_status status = cgh_scene_from_json(root, name, CGH_NO_FRAME, scene, error);
    json_decref(root);
    return status;
}
