/* The schema and the manual keep up with the tables of keys. */
#include "program.h"
#include "scene/keys.h"

static const char *document(const char *name) {
    return read_bytes(format("%s/docs/%s", source_folder, name), NULL);
}

static void the_committed_schema_is_what_the_tables_give(void **state) {
    if (strcmp(expect_exit(0, "scene-schema | tr -d '\\r'").output,
               document("scene.schema.json")) != 0)
        fail_msg("the schema is stale; run build/bin/scene-schema > docs/scene.schema.json");
}

// NOLINTNEXTLINE(misc-no-recursion): the tables limit the depth
static void check_documented(const cgh_table *table, const char *manual) {
    const cgh_key *keys[CGH_MOST_KEYS];
    cgh_list_keys(table, CGH_IN_TABLE, keys);
    for (const cgh_key **key = keys; *key; key++) {
        const char *name = (*key)->name;
        if (!strstr(manual, format("%s`", name)) && !strstr(manual, format("\"%s\":", name)))
            fail_msg("the manual does not mention the key \"%s\"", name);
        if ((*key)->table)
            check_documented((*key)->table, manual);
    }
}

static void the_manual_mentions_every_key(void **state) {
    check_documented(&cgh_scene_table,
                     format("%s%s%s%s", document("scenes.md"), document("optimization.md"),
                            document("foci.md"), document("far-field.md")));
}

RUN_SUITE(TEST(the_committed_schema_is_what_the_tables_give), TEST(the_manual_mentions_every_key))
