/* The JSON Schema has the parser's keys, choices, ranges and defaults. The parser's own refusals
 * list what it takes. */
#include "scene/recipe.h"
#include "scenes.h"

static const char SCENE[] =
    "{'size': 8, 'pitch': '8um', 'wavelength': '532nm', 'layers': [{'image': 'a', 'distance': 0}], "
    "'points': [{'position': [0, 0, 1]}], 'slm': {}, "
    "'rgbd': {'image': 'a', 'depth': 'b', 'near': 0, 'far': 1, 'depth_values': 'depth'}}";

static const char SEARCH[] =
    "{'size': 8, 'pitch': '8um', 'wavelength': '532nm', 'points': [{'position': [0, 0, 1]}], "
    "'encoding': 'binary', 'optimize': {'method': 'binary-search'}}";

static json_t *definitions, *defaults;
static int keys_seen;

/* What the parser says of the scene with one setting; empty if it takes it. */
static const char *verdict(const char *key, const char *value) {
    const char *setting = format("%s=%s", key, value);
    cgh_scene *scene;
    cgh_error error = {""};
    cgh_scene_load(strstr(key, "optimize") ? "search.json" : "scene.json", &setting, 1, &scene,
                   &error);
    cgh_scene_destroy(scene);
    return format("%s", error.message);
}

static void assert_lists(const char *key, const char *value, const json_t *names) {
    const char *line = strstr(verdict(key, value), format(": %s: ", key));
    assert_non_null(line);
    const char *list = strstr(line, "expected ");
    list = format("%.*s", (int)strcspn(list, "\n"), list);
    size_t quotes = 0;
    for (const char *letter = list; *letter; letter++)
        quotes += *letter == '"';
    if (quotes != 2 * json_array_size(names))
        fail_msg("%s: the schema has %zu names, and the parser %s", key, json_array_size(names),
                 list);
    for (size_t i = 0; i < json_array_size(names); i++)
        assert_contains(list, format("\"%s\"", json_string_value(json_array_get(names, i))));
}

static void check_range(const char *key, const json_t *schema) {
    const json_t *least = json_object_get(schema, "minimum"),
                 *most = json_object_get(schema, "maximum");
    if (json_is_integer(least) && json_is_integer(most) &&
        strcmp(json_string_value(json_object_get(schema, "type")), "integer") == 0) {
        assert_contains(verdict(key, "-1"), format("from %lld to %lld", json_integer_value(least),
                                                   json_integer_value(most)));
    } else if (most) {
        assert_string_equal(verdict(key, format("%.17g", json_number_value(most))), "");
        assert_contains(verdict(key, format("%.17g", 1.01 * json_number_value(most))), "expected");
    }
}

static void check_default(const char *key, const json_t *expected) {
    json_t *found = defaults;
    for (char *rest = format("%s", key), *name; (name = strsep(&rest, "."));)
        found = json_is_array(found) ? json_array_get(found, 0) : json_object_get(found, name);
    if (json_is_number(expected) ? !found || json_number_value(found) != json_number_value(expected)
                                 : !json_equal(found, expected))
        fail_msg("%s: the schema's default is not the parser's", key);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the schema
static void check(const char *key, const json_t *schema) {
    const char *reference = json_string_value(json_object_get(schema, "$ref"));
    if (reference)
        check(key, json_object_get(definitions, basename(reference)));
    const json_t *choices = json_object_get(schema, "anyOf"),
                 *items = json_object_get(schema, "items");
    for (size_t i = 0; i < json_array_size(choices); i++)
        if (!json_object_get(schema, "properties") &&
            (i == 0 || json_object_get(json_array_get(choices, i), "properties")))
            check(key, json_array_get(choices, i));
    if (items && !json_object_get(schema, "maxItems"))
        check(format("%s.0", key), items);
    if (json_object_get(schema, "enum"))
        assert_lists(key, "nothing known", json_object_get(schema, "enum"));
    if (json_object_get(schema, "default"))
        check_default(key, json_object_get(schema, "default"));
    check_range(key, schema);

    json_t *names = json_array(), *member;
    const char *name, *prefix = format("%s%s", key, *key ? "." : "");
    json_object_foreach(json_object_get(schema, "properties"), name, member) {
        json_array_append_new(names, json_string(name));
        check(format("%s%s", prefix, name), member);
        keys_seen++;
    }
    if (json_array_size(names) > 0)
        assert_lists(format("%snothing_known", prefix), "1", names);
    json_decref(names);
}

static void the_schema_is_in_step_with_the_parser(void **state) {
    json_t *schema = json_load_file(format("%s/docs/scene.schema.json", source_folder),
                                    JSON_REJECT_DUPLICATES, NULL);
    cgh_scene *scene, *search;
    write_text("scene.json", with_double_quotes(SCENE));
    write_text("search.json", with_double_quotes(SEARCH));
    assert_int_equal(cgh_scene_load("search.json", NULL, 0, &search, NULL), CGH_OK);
    assert_int_equal(cgh_scene_load("scene.json", NULL, 0, &scene, NULL), CGH_OK);
    definitions = json_object_get(schema, "$defs");
    defaults = cgh_scene_json(scene);
    json_object_set_new(defaults, "optimize", cgh_optimization_json(&search->optimize));
    check("", schema);
    assert_in_range(keys_seen, 55, 200);
    json_decref(defaults);
    json_decref(schema);
    cgh_scene_destroy(scene);
    cgh_scene_destroy(search);
}

RUN_SUITE(TEST(the_schema_is_in_step_with_the_parser))
