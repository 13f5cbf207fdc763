/* Prints docs/scene.schema.json, from the tables of keys. A failed allocation ends it. */
// NOLINTBEGIN(misc-no-recursion): the tables limit the depth
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "scene/keys.h"

static const char LENGTH_PATTERN[] =
    "^\\s*[-+]?[0-9.]+([eE][-+]?[0-9]+)?\\s*([nu\u00B5\u03BCmc]?m)?\\s*$";

static json_t *definitions;

static void check(bool is_right) {
    if (is_right)
        return;
    fputs("scene-schema: a table holds bad JSON, or there is no memory or no room\n", stderr);
    exit(EXIT_FAILURE);
}

static void set(json_t *object, const char *name, json_t *value) {
    check(json_object_set_new(object, name, value) == 0);
}

static void append(json_t *list, json_t *value) {
    check(json_array_append_new(list, value) == 0);
}

static json_t *described(const char *about, json_t *schema) {
    json_t *whole = json_pack("{ss*}", "description", about);
    check(json_object_update_new(whole, schema) == 0);
    return whole;
}

static json_t *number_json(double number) {
    return number == floor(number) ? json_integer(cgh_whole(number)) : json_real(number);
}

static json_t *key_schema(const cgh_key *key);

static json_t *object_schema(const cgh_table *table) {
    json_t *properties = json_object(), *required = json_array();
    const cgh_key *keys[CGH_MOST_KEYS];
    cgh_list_keys(table, CGH_IN_MESSAGES, keys);
    for (const cgh_key **key = keys; *key; key++) {
        set(properties, (*key)->name, key_schema(*key));
        if ((*key)->required)
            append(required, json_string((*key)->name));
    }
    json_t *schema =
        json_pack("{ss sb sO* so}", "type", "object", "additionalProperties", false, "required",
                  json_array_size(required) ? required : NULL, "properties", properties);
    json_decref(required);
    if (table->schema)
        check(json_object_update_new(schema, json_loads(table->schema, 0, NULL)) == 0);
    schema = described(table->about, schema);
    if (!table->item)
        return schema;
    set(definitions, table->item, schema);
    return json_pack("{ss+}", "$ref", "#/$defs/", table->item);
}

static json_t *value_schema(const cgh_key *key, const cgh_type *type) {
    if (!type || type == &cgh_as_object)
        return object_schema(key->table);
    json_t *schema = json_loads(type->schema, 0, NULL);
    if (type == &cgh_as_choice) {
        set(schema, "enum", json_array());
        for (const char *const *name = key->names; *name; name++)
            append(json_object_get(schema, "enum"), json_string(*name));
    }
    if ((type == &cgh_as_integer || type == &cgh_as_number) && key->most != 0) {
        set(schema, key->excludes_least ? "exclusiveMinimum" : "minimum", number_json(key->least));
        set(schema, "maximum", number_json(key->most));
    }
    return schema;
}

/* One of the forms that a key's shape and its hook allow. */
static json_t *forms_schema(const cgh_key *key) {
    json_t *forms = json_array(), *value = value_schema(key, key->type);
    const int count = cgh_value_count(key);
    if (key->or_object && count > 1)
        value = json_pack("{s[oo]}", "anyOf", value, object_schema(key->or_object));
    if (key->or_row)
        value = json_pack("{s[oo]}", "anyOf", value, value_schema(key, key->or_row));
    if (key->shape == CGH_LIST)
        append(forms, json_pack("{ss sO}", "type", "array", "items", value));
    if (count == 1 || key->shape == CGH_ONE_OR_PAIR || key->shape == CGH_BY_COLOUR)
        append(forms, json_incref(value));
    if (count > 1)
        append(forms, json_pack("{ss sO si si}", "type", "array", "items", value, "minItems", count,
                                "maxItems", count));
    if (key->or_else)
        append(forms, value_schema(key, key->or_else));
    if (key->or_object && count == 1)
        append(forms, object_schema(key->or_object));
    if (key->or_other_object)
        append(forms, object_schema(key->or_other_object));
    json_t *schema = json_array_size(forms) > 1 ? json_pack("{sO}", "anyOf", forms)
                                                : json_incref(json_array_get(forms, 0));
    json_decref(forms);
    json_decref(value);
    return schema;
}

static json_t *key_schema(const cgh_key *key) {
    json_t *schema =
        described(key->about, key->schema ? json_loads(key->schema, 0, NULL) : forms_schema(key));
    if (key->shape != CGH_ONE || key->required || key->optional || key->given.size ||
        key->default_varies)
        return schema;
    if (key->type == &cgh_as_choice)
        set(schema, "default", json_string(key->names[(int)(key->initial - key->least)]));
    else if (key->type == &cgh_as_flag)
        set(schema, "default", json_boolean(key->initial != 0));
    else if (key->type == &cgh_as_integer || key->type == &cgh_as_number ||
             key->type == &cgh_as_length)
        set(schema, "default", number_json(key->initial));
    return schema;
}
// NOLINTEND(misc-no-recursion)

int main(void) {
    definitions = json_pack("{s{s[ss] ss} s{ss si}}", "length", "type", "string", "number",
                            "pattern", LENGTH_PATTERN, "file", "type", "string", "minLength", 1);
    json_t *schema = json_pack("{ss ss}", "$schema", "https://json-schema.org/draft/2020-12/schema",
                               "title", "cgh scene");
    check(json_object_update_new(schema, object_schema(&cgh_scene_table)) == 0);
    set(schema, "$defs", definitions);
    check(json_dumpf(schema, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15)) == 0 &&
          puts("") >= 0 && fflush(stdout) == 0);
    json_decref(schema);
    return EXIT_SUCCESS;
}
