#include "recipe.h"

#include <stdlib.h>
#include <string.h>

#include "formats/output.h"
#include "os/path.h"

static const char FORMAT[] = "cgh-hologram";

json_t *cgh_appended(json_t *list, json_t *item) {
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

json_t *cgh_numbers_json(const double *numbers, int64_t count) {
    json_t *list = json_array();
    for (int64_t i = 0; i < count; i++)
        list = cgh_appended(list, json_real(numbers[i]));
    return list;
}

json_t *cgh_by_colour_json(const double *numbers, int colours) {
    return colours == 1 ? json_real(*numbers) : cgh_numbers_json(numbers, colours);
}

json_t *cgh_text_json(const char *text) {
    json_t *as_it_is = json_string(text);
    if (as_it_is)
        return as_it_is;
    os_path copy = os_path_in("", text);
    for (char *byte = copy.text; *byte; byte++)
        *byte = (char)(*byte & 0x80 ? '?' : *byte);
    return json_string(copy.text);
}

char *cgh_recipe_text(const cgh_scene *scene, json_t *findings) {
    static const char *const headlines[] = {"size", "pitch",    "wavelength", "encoding",
                                            "bits", "off_axis", "seed"};
    json_t *whole = cgh_scene_json(scene);
    json_t *recipe = json_pack("{ss si ss+}", "format", FORMAT, "version", CGH_FORMAT_VERSION,
                               "generator", "cgh ", cgh_version());
    int failures = 0;
    for (int i = 0; i < CGH_COUNT(headlines); i++)
        if (json_object_get(whole, headlines[i]))
            failures |= json_object_set(recipe, headlines[i], json_object_get(whole, headlines[i]));
    failures |= json_object_update_new(recipe, findings);
    failures |= json_object_set_new(recipe, "scene", whole);
    char *text = failures ? NULL : cgh_json_dump(recipe, JSON_ENSURE_ASCII);
    json_decref(recipe);
    return text;
}

/* Other programs put their own JSON in the same places. */
static json_t *only_if_ours(json_t *document) {
    const char *format = json_string_value(json_object_get(document, "format"));
    if (format && strcmp(format, FORMAT) == 0)
        return document;
    json_decref(document);
    return NULL;
}

cgh_status cgh_recipe_parse(const char *path, const char *text, int64_t memory, json_t **recipe,
                            cgh_error *error) {
    *recipe = NULL;
    CGH_TRY(cgh_check_json_size(path, text, CGH_LARGEST_RECIPE_MIB, memory, error));
    *recipe = only_if_ours(cgh_json_parse(text, strlen(text), 0, NULL));
    return !*recipe && strstr(text, FORMAT)
               ? cgh_fail(error, CGH_INVALID, "%s: its recipe is damaged", path)
               : CGH_OK;
}

cgh_status cgh_recipe_find(const char *path, const char *embedded, int64_t memory, json_t **recipe,
                           cgh_error *error) {
    *recipe = NULL;
    if (embedded)
        CGH_TRY(cgh_recipe_parse(path, embedded, memory, recipe, error));
    if (*recipe)
        return CGH_OK;
    char *beside = cgh_sidecar_path(path);
    if (!beside)
        return cgh_out_of_memory(error);
    const cgh_status status =
        os_exists(beside) ? cgh_json_load(beside, CGH_LARGEST_RECIPE_MIB, memory, recipe, error)
                          : CGH_OK;
    free(beside);
    *recipe = only_if_ours(*recipe);
    return status;
}

cgh_status cgh_recipe_scene(json_t *recipe, const char *path, cgh_scene **scene, cgh_error *error) {
    const double version = json_number_value(json_object_get(recipe, "version"));
    if (version != CGH_FORMAT_VERSION)
        return cgh_fail(error, CGH_INVALID,
                        "%s: its recipe has format version %g, and release %s reads version %d",
                        path, version, cgh_version(), CGH_FORMAT_VERSION);
    return cgh_scene_from_json(json_object_get(recipe, "scene"), path, CGH_NO_FRAME, scene, error);
}
