#include "recipe.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "files/output.h"

static const char FORMAT[] = "cgh-hologram";

static json_t *size_json(const int64_t size[2]) {
    return json_pack("[II]", (json_int_t)size[CGH_X], (json_int_t)size[CGH_Y]);
}

static json_t *pair_json(const double pair[2]) {
    return json_pack("[ff]", pair[CGH_X], pair[CGH_Y]);
}

/* A key whose value is NULL here is left out. */
static json_t *layer_json(const cgh_layer *layer, const cgh_input *input) {
    return json_pack("{ss sf ss so* so ss ss sf ss}", "image", layer->image, "distance",
                     layer->distance, "fit", cgh_fit_names[layer->fit], "width",
                     layer->width > 0 ? json_real(layer->width) : NULL, "center",
                     pair_json(layer->center), "resample", cgh_resample_names[layer->resample],
                     "values", cgh_values_names[input->values], "gain", layer->gain, "phase",
                     cgh_phase_names[layer->phase]);
}

static json_t *scene_json(const cgh_scene *scene, json_t *layers) {
    return json_pack("{si ss* so so sf ss sI ss sb ss s{so so} ss so* ss sO}", "version",
                     CGH_FORMAT_VERSION, "description", scene->description, "size",
                     size_json(scene->size), "pitch", pair_json(scene->pitch), "wavelength",
                     scene->wavelength, "precision", cgh_precision_names[scene->precision], "seed",
                     (json_int_t)scene->seed, "padding", cgh_padding_names[scene->padding],
                     "band_limit", scene->band_limit, "occlusion", "none", "off_axis", "angle",
                     pair_json(scene->angle), "bandwidth", pair_json(scene->bandwidth), "encoding",
                     cgh_encoding_names[scene->encoding], "bits",
                     scene->encoding == CGH_COMPLEX ? NULL : json_integer(scene->bits), "dither",
                     "none", "layers", layers);
}

char *cgh_recipe_text(const cgh_scene *scene, const int64_t grid[2], const cgh_input *inputs) {
    json_t *layers = json_array(), *distances = json_array(), *files = json_array();
    int failures = 0;
    for (int i = 0; i < scene->layer_count; i++) {
        const cgh_layer *layer = &scene->layers[i];
        failures |= json_array_append_new(layers, layer_json(layer, &inputs[i]));
        failures |= json_array_append_new(distances, json_real(layer->distance));
        failures |= json_array_append_new(
            files, json_pack("{ss ss}", "file", layer->image, "sha256", inputs[i].sha256));
    }
    json_t *whole = scene_json(scene, layers);
    json_t *recipe = json_pack("{ss si ss+ so}", "format", FORMAT, "version", CGH_FORMAT_VERSION,
                               "generator", "cgh ", cgh_version(), "working_size", size_json(grid));
    static const char *const headlines[] = {"size", "pitch",    "wavelength", "encoding",
                                            "bits", "off_axis", "seed"};
    for (int i = 0; i < CGH_COUNT(headlines); i++)
        if (json_object_get(whole, headlines[i]))
            failures |= json_object_set(recipe, headlines[i], json_object_get(whole, headlines[i]));
    failures |= json_object_set_new(recipe, "distances", distances);
    failures |= json_object_set_new(recipe, "inputs", files);
    failures |= json_object_set_new(recipe, "scene", whole);
    char *text = failures ? NULL : json_dumps(recipe, JSON_ENSURE_ASCII);
    json_decref(recipe);
    json_decref(layers);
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

cgh_status cgh_recipe_find(const char *path, const char *embedded, json_t **recipe,
                           cgh_error *error) {
    *recipe = embedded ? only_if_ours(json_loads(embedded, 0, NULL)) : NULL;
    if (*recipe)
        return CGH_OK;
    if (embedded && strstr(embedded, FORMAT))
        return cgh_fail(error, CGH_INVALID, "%s: its recipe is damaged", path);
    char *beside = cgh_sidecar_path(path);
    if (!beside)
        return cgh_out_of_memory(error);
    const cgh_status status =
        access(beside, F_OK) == 0 ? cgh_json_load(beside, recipe, error) : CGH_OK;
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
    return cgh_scene_from_json(json_object_get(recipe, "scene"), path, scene, error);
}
