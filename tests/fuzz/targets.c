#include "targets.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "encode/modulator.h"
#include "helpers.h"
#include "scene/recipe.h"
#include "sources/point_list.h"

static const cgh_options SMALL_JOB = {
    .struct_size = sizeof SMALL_JOB, .device = CGH_CPU, .threads = 1, .memory = 40 << 20};

static cgh_scene *plain_scene(const char *keys) {
    char text[256];
    snprintf(text, sizeof text, "{\"size\": 4, \"pitch\": \"8um\", \"wavelength\": \"532nm\", %s}",
             keys);
    cgh_scene *scene;
    require(cgh_scene_parse(text, &scene, NULL) == CGH_OK);
    return scene;
}

/* Every image is bound, so that no name in the scene is opened as a file. */
static void render_if_small(cgh_scene *scene) {
    static const uint8_t pixels[] = {0, 50, 100, 150, 200, 255};
    const cgh_image image = {
        .struct_size = sizeof image, .pixels = pixels, .width = 3, .height = 2};
    const cgh_depth *depth = cgh_scene_depth(scene);
    for (int i = 0; i < cgh_scene_file_count(scene); i++) {
        const cgh_file *file = cgh_scene_file(scene, i);
        if (file->name &&
            (cgh_scene_bind(scene, file->name, &image, NULL) != CGH_OK || !file->bound.pixels))
            return;
    }
    char buffer[1024];
    cgh_error error = {""};
    if (scene->layer_count < 8 && (!depth || depth->planes < 64) &&
        scene->optimize.iterations < 8 && scene->optimize.restarts < 4)
        is_accepted(cgh_render_to_memory(scene, buffer, sizeof buffer, &SMALL_JOB, &error), &error);
}

/* A scene's form in a recipe is a scene too, and the same one. */
static bool scene(const char *bytes, size_t count) {
    save("scene.json", bytes, count);
    cgh_scene *first, *second;
    cgh_error error = {""};
    if (!is_accepted(cgh_scene_load("scene.json", NULL, 0, &first, &error), &error))
        return false;
    json_t *saved = cgh_scene_json(first);
    require(cgh_scene_from_json(saved, "scene.json", CGH_NO_FRAME, &second, NULL) == CGH_OK);
    json_t *saved_again = cgh_scene_json(second);
    require(json_equal(saved, saved_again));
    render_if_small(first);
    json_decref(saved);
    json_decref(saved_again);
    cgh_scene_destroy(first);
    cgh_scene_destroy(second);
    return true;
}

/* What we feed the parser means just what the text does. */
static bool json(const char *bytes, size_t count) {
    char *text = calloc(count + 1, 1);
    require(text);
    memcpy(text, bytes, count);
    json_t *ours = cgh_json_parse(text, count, JSON_DECODE_ANY, NULL),
           *plain = json_loadb(text, count, JSON_DECODE_ANY, NULL);
    const bool accepted = plain;
    require(accepted ? json_equal(ours, plain) : !ours);
    json_decref(ours);
    json_decref(plain);
    free(text);
    return accepted;
}

static bool recipe(const char *bytes, size_t count) {
    static const char levels[] =
        "\x93NUMPY\1\0\x26\0{'descr': '|u1', 'shape': (2, 3),   }\n\0\1\1\0\1\0";
    save("h.npy", levels, sizeof levels - 1);
    save("h.npy.json", bytes, count);
    cgh_error error = {""};
    return is_accepted(cgh_reconstruct("h.npy", NULL, "view.npy", &SMALL_JOB, &error), &error);
}

static bool points(const char *bytes, size_t count) {
    save("points", bytes, count);
    cgh_scene *own = plain_scene("\"points\": \"points\"");
    cgh_points found;
    cgh_error error = {""};
    cgh_caller caller;
    require(cgh_caller_begin(&caller, &SMALL_JOB, &error) == CGH_OK);
    const bool accepted =
        is_accepted(cgh_points_load(own, &caller, sizeof(cgh_point), &found), &error);
    cgh_caller_end(&caller);
    for (const cgh_point *point = found.items; accepted && point < found.items + found.count;
         point++)
        require(isfinite(point->position[0] + point->position[1] + point->amplitude[0]) &&
                point->position[2] != 0);
    free(found.items);
    cgh_scene_destroy(own);
    return accepted;
}

static bool lut(const char *bytes, size_t count) {
    save("lut", bytes, count);
    cgh_scene *own = plain_scene("\"points\": \"none\", \"slm\": {\"lut\": \"lut\"}");
    cgh_modulator modulator;
    cgh_error error = {""};
    cgh_caller caller;
    require(cgh_caller_begin(&caller, &SMALL_JOB, &error) == CGH_OK);
    const bool accepted = is_accepted(cgh_modulator_load(own, 0, &modulator, &caller), &error);
    cgh_caller_end(&caller);
    for (int step = -20; accepted && step <= 20; step++)
        require((uint32_t)cgh_modulator_level(&modulator, step / 16.0, 0) < 256);
    cgh_modulator_free(&modulator);
    cgh_scene_destroy(own);
    return accepted;
}

const fuzz_target fuzz_targets[FUZZ_TARGET_COUNT] = {
    {"scene", scene},    {"recipe", recipe}, {"points", points}, {"lut", lut},
    {"npy", fuzz_npy},   {"png", fuzz_png},  {"bmp", fuzz_bmp},  {"pnm", fuzz_pnm},
    {"grid", fuzz_grid}, {"json", json}};
