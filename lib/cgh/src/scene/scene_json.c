/* Every function here returns NULL when there is no memory, and takes NULL as that. */
#include "recipe.h"

json_t *cgh_appended(json_t *list, json_t *item) {
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

static json_t *merged(json_t *object, json_t *more) {
    if (json_object_update_new(object, more) == 0)
        return object;
    json_decref(object);
    return NULL;
}

/* Not json_pack's "o*", which takes a failed allocation for a key left out. */
static json_t *with_key(json_t *object, bool is_wanted, const char *key, json_t *value) {
    if (is_wanted)
        return merged(object, json_pack("{so}", key, value));
    json_decref(value);
    return object;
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

static json_t *layer_json(const cgh_layer *layer) {
    json_t *phase = layer->phase_image.name ? json_pack("{ss}", "image", layer->phase_image.name)
                                            : json_string(cgh_phase_names[layer->phase]);
    json_t *keys = json_pack(
        "{ss ss so ss sf so}", "image", layer->image.name, "fit", cgh_fit_names[layer->fit],
        "center", cgh_numbers_json(layer->center, 2), "resample",
        cgh_resample_names[layer->resample], "gain", layer->gain, "phase", phase);
    keys = with_key(keys, layer->values != CGH_BY_IMAGE, "values",
                    json_string(cgh_values_names[layer->values]));
    keys = with_key(keys, layer->width > 0, "width", json_real(layer->width));
    const cgh_depth *depth = &layer->depth;
    if (!depth->planes)
        return merged(keys, json_pack("{sf}", "distance", layer->distance));
    keys = merged(keys, json_pack("{ss sf sf si ss}", "depth", depth->file.name, "near",
                                  depth->near, "far", depth->far, "layers", depth->planes,
                                  "depth_values", cgh_depth_names[depth->values]));
    keys = with_key(keys, depth->has_range, "depth_range", cgh_numbers_json(depth->range, 2));
    return with_key(keys, depth->has_invalid, "invalid", json_real(depth->invalid));
}

static json_t *object_json(const cgh_scene *scene) {
    const bool has_rgbd = cgh_scene_depth(scene);
    const int flat = scene->layer_count - has_rgbd;
    json_t *layers = json_array(),
           *points = scene->point_file.name ? json_string(scene->point_file.name) : json_array();
    for (int i = 0; i < flat; i++)
        layers = cgh_appended(layers, layer_json(&scene->layers[i]));
    for (int64_t i = 0; i < scene->point_count; i++)
        points = cgh_appended(points, json_pack("{so sf}", "position",
                                                cgh_numbers_json(scene->points[i].position, 3),
                                                "amplitude", scene->points[i].amplitude[0]));
    json_t *keys = json_pack("{so so}", "layers", layers, "points", points);
    return has_rgbd ? merged(keys, json_pack("{so}", "rgbd", layer_json(&scene->layers[flat])))
                    : keys;
}

static json_t *files_json(const cgh_file *files, int colours) {
    if (colours == 1 || (!files[0].name && !files[1].name && !files[2].name))
        return json_pack("s?", files[0].name);
    return json_pack("[s?s?s?]", files[0].name, files[1].name, files[2].name);
}

static json_t *slm_json(const cgh_scene *scene) {
    const cgh_slm *slm = &scene->slm;
    const bool has_range = !cgh_is_real(scene->encoding) && !slm->lut[0].name &&
                           !slm->lut[1].name && !slm->lut[2].name;
    json_t *keys = json_pack("{so so ss sb}", "lut", files_json(slm->lut, scene->colours),
                             "correction", files_json(slm->correction, scene->colours), "flip",
                             cgh_flip_names[slm->flips], "conjugate", slm->conjugate);
    return with_key(keys, has_range, "phase_range",
                    cgh_by_colour_json(slm->phase_range, scene->colours));
}

static json_t *hardware_json(const cgh_scene *scene) {
    json_t *keys = json_pack(
        "{s{so so} ss ss sb}", "off_axis", "angle", cgh_numbers_json(scene->angle, 2), "bandwidth",
        cgh_numbers_json(scene->bandwidth, 2), "encoding", cgh_encoding_names[scene->encoding],
        "dither", cgh_dither_names[scene->dithers], "invert", scene->inverts);
    keys = with_key(keys, scene->encoding != CGH_COMPLEX, "bits", json_integer(scene->bits));
    keys = with_key(keys, scene->scale > 0, "scale", json_real(scene->scale));
    if (scene->reference[2] != 0)
        keys = merged(keys, json_pack("{s{so}}", "reference", "position",
                                      cgh_numbers_json(scene->reference, 3)));
    return scene->slm.present ? merged(keys, json_pack("{so}", "slm", slm_json(scene))) : keys;
}

json_t *cgh_optimization_json(const cgh_optimization *optimize) {
    const bool searches = optimize->method == CGH_BINARY_SEARCH;
    json_t *keys = json_pack("{ss}", "method", cgh_method_names[optimize->method - 1]);
    keys = with_key(keys, optimize->iterations, "iterations", json_integer(optimize->iterations));
    keys = with_key(keys, searches, "alpha", json_real(optimize->alpha));
    return with_key(keys, searches, "restarts", json_integer(optimize->restarts));
}

json_t *cgh_scene_json(const cgh_scene *scene) {
    json_t *keys = json_pack("{si s[II] so so ss sI ss sb ss}", "version", CGH_FORMAT_VERSION,
                             "size", (json_int_t)scene->size[CGH_X], (json_int_t)scene->size[CGH_Y],
                             "pitch", cgh_numbers_json(scene->pitch, 2), "wavelength",
                             cgh_by_colour_json(scene->wavelength, scene->colours), "precision",
                             cgh_precision_names[scene->precision], "seed", (json_int_t)scene->seed,
                             "padding", cgh_padding_names[scene->padding], "band_limit",
                             scene->band_limit, "occlusion", cgh_occlusion_names[scene->occludes]);
    keys = with_key(keys, scene->description, "description", json_string(scene->description));
    if (scene->optimize.method != CGH_DIRECT)
        keys = merged(keys, json_pack("{so}", "optimize", cgh_optimization_json(&scene->optimize)));
    return merged(merged(keys, hardware_json(scene)), object_json(scene));
}
