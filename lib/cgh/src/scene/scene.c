#include "scene.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const cgh_precision_names[] = {"single", "double", NULL};
const char *const cgh_padding_names[] = {"auto", "none", "full", NULL};
const char *const cgh_method_names[] = {"gerchberg-saxton", "gradient", "binary-search", NULL};
const char *const cgh_encoding_names[] = {
    "phase", "complex", "double-phase", "amplitude", "binary", "binary-phase", NULL};
const char *const cgh_fit_names[] = {"contain", "stretch", "native", NULL};
const char *const cgh_resample_names[] = {"linear", "nearest", NULL};
const char *const cgh_phase_names[] = {"random", "zero", "matched", NULL};
const char *const cgh_values_names[] = {"srgb", "intensity", "amplitude", NULL};
const char *const cgh_depth_names[] = {"depth", "inverted", "disparity", NULL};
const char *const cgh_occlusion_names[] = {"none", "silhouette", NULL};
const char *const cgh_dither_names[] = {"none", "error-diffusion", NULL};
const char *const cgh_flip_names[] = {"none", "x", "y", "xy", NULL};

cgh_scene *cgh_scene_create(const char *file) {
    cgh_scene *scene = malloc(sizeof *scene);
    char *name = strdup(file);
    if (!scene || !name) {
        free(scene);
        free(name);
        return NULL;
    }
    *scene = (cgh_scene){.file = name,
                         .colours = 1,
                         .bandwidth = {1, 1},
                         .band_limit = true,
                         .bits = 8,
                         .slm.phase_range = {2, 2, 2}};
    return scene;
}

enum { FILES_A_LAYER = 3, FILES_A_COLOUR = 2 };

int cgh_scene_file_count(const cgh_scene *scene) {
    return FILES_A_LAYER * scene->layer_count + 1 + FILES_A_COLOUR * CGH_RGB;
}

cgh_file *cgh_scene_file(cgh_scene *scene, int index) {
    const int past_layers = index - FILES_A_LAYER * scene->layer_count;
    if (past_layers == 0)
        return &scene->point_file;
    if (past_layers > 0)
        return &(past_layers % FILES_A_COLOUR
                     ? scene->slm.lut
                     : scene->slm.correction)[(past_layers - 1) / FILES_A_COLOUR];
    cgh_layer *layer = &scene->layers[index / FILES_A_LAYER];
    return (cgh_file *[]){&layer->image, &layer->phase_image,
                          &layer->depth.file}[index % FILES_A_LAYER];
}

static bool is_image(const cgh_scene *scene, const cgh_file *file) {
    for (int colour = 0; colour < CGH_RGB; colour++)
        if (file == &scene->slm.lut[colour])
            return false;
    return file != &scene->point_file;
}

cgh_status cgh_scene_bind(cgh_scene *scene, const char *name, const cgh_image *image,
                          cgh_error *error) {
    cgh_image own;
    CGH_TRY(cgh_read_sized(&own, sizeof own, image, error));
    if (!own.pixels || own.channels < 0 || own.channels > 4 || (unsigned)own.sample > CGH_FLOAT64)
        return cgh_fail(error, CGH_INVALID,
                        "%s: expected pixels, in 1 to 4 channels of real samples", name);
    bool is_named = false;
    for (int i = 0; i < cgh_scene_file_count(scene); i++) {
        cgh_file *file = cgh_scene_file(scene, i);
        if (file->name && strcmp(file->name, name) == 0 && is_image(scene, file)) {
            file->bound = own;
            is_named = true;
        }
    }
    return is_named
               ? CGH_OK
               : cgh_fail(error, CGH_INVALID, "%s: it names no image \"%s\"", scene->file, name);
}

void cgh_scene_destroy(cgh_scene *scene) {
    if (!scene)
        return;
    for (int i = 0; i < cgh_scene_file_count(scene); i++) {
        cgh_file *file = cgh_scene_file(scene, i);
        free(file->name);
        free(file->path);
        *file = (cgh_file){0};
    }
    free(scene->points);
    free(scene->layers);
    free(scene->description);
    free(scene->file);
    free(scene);
}

cgh_text cgh_layer_key(const cgh_scene *scene, int layer) {
    cgh_text key = {"rgbd"};
    if (!scene->layers[layer].depth.planes)
        snprintf(key.text, sizeof key.text, "layers.%d", layer);
    return key;
}

double cgh_plane_distance(const cgh_depth *depth, int plane) {
    if (plane == depth->planes - 1)
        return depth->far;
    return depth->near + (depth->far - depth->near) * plane / (depth->planes - 1);
}

double cgh_nearest_distance(const cgh_layer *layer) {
    const cgh_depth *depth = &layer->depth;
    return depth->planes ? fmax(fmax(depth->near, -depth->far), 0) : fabs(layer->distance);
}

double cgh_shortest_wavelength(const cgh_scene *scene) {
    double shortest = scene->wavelength[0];
    for (int colour = 1; colour < scene->colours; colour++)
        shortest = fmin(shortest, scene->wavelength[colour]);
    return shortest;
}
