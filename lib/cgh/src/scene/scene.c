#include "scene.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const cgh_precision_names[] = {"single", "double", NULL};
const char *const cgh_padding_names[] = {"auto", "none", "full", NULL};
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

static void free_file(const cgh_file *file) {
    free(file->name);
    free(file->path);
}

void cgh_scene_destroy(cgh_scene *scene) {
    if (!scene)
        return;
    for (int i = 0; i < scene->layer_count; i++) {
        free_file(&scene->layers[i].image);
        free_file(&scene->layers[i].phase_image);
        free_file(&scene->layers[i].depth.file);
    }
    for (int colour = 0; colour < CGH_RGB; colour++) {
        free_file(&scene->slm.lut[colour]);
        free_file(&scene->slm.correction[colour]);
    }
    free_file(&scene->point_file);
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
