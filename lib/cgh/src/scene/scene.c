#include "scene.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/array.h"
#include "keys.h"
#include "os/text.h"

cgh_scene *cgh_scene_create(const char *file) {
    cgh_scene *scene = calloc(1, sizeof *scene);
    if (!scene || !(scene->file = os_strdup(file))) {
        free(scene);
        return NULL;
    }
    scene->colours = 1;
    cgh_set_defaults(&cgh_scene_table, scene);
    return scene;
}

enum { FILES_A_LAYER = 3, TABLE_FILES = 2 /* of points and of spots */ };

typedef struct file_search {
    int colour, seen, wanted;
    cgh_file *found;
} file_search;

/* A phase image begins with its file. */
static bool is_file(const cgh_key *key) {
    return key->type == &cgh_as_file || key->type == &cgh_as_phase_image;
}

static void count_file(const cgh_key *key, void *object, void *context) {
    file_search *search = context;
    if (is_file(key) && search->colour < cgh_value_count(key) && search->seen++ == search->wanted)
        search->found = cgh_value_at(key, object, search->colour);
}

/* Goes through the file keys outside lists, a colour at a time. */
static file_search search_files(const cgh_scene *scene, int wanted) {
    file_search search = {.wanted = wanted};
    for (; search.colour < CGH_RGB && !search.found; search.colour++)
        cgh_visit_keys(&cgh_scene_table, (void *)scene, count_file, &search);
    return search;
}

int cgh_scene_file_count(const cgh_scene *scene) {
    return FILES_A_LAYER * scene->layer_count + TABLE_FILES + search_files(scene, -1).seen;
}

cgh_file *cgh_scene_file(cgh_scene *scene, int index) {
    const int past_layers = index - FILES_A_LAYER * scene->layer_count;
    if (past_layers >= TABLE_FILES)
        return search_files(scene, past_layers - TABLE_FILES).found;
    if (past_layers >= 0)
        return past_layers ? &scene->far.spot_file : &scene->point_file;
    cgh_layer *layer = &scene->layers[index / FILES_A_LAYER];
    return (cgh_file *[]){&layer->image, &layer->phase_image.file,
                          &layer->depth.file}[index % FILES_A_LAYER];
}

static bool is_image(const cgh_scene *scene, const cgh_file *file) {
    for (int colour = 0; colour < CGH_RGB; colour++)
        if (file == &scene->slm.lut[colour])
            return false;
    return file != &scene->point_file && file != &scene->model.file &&
           file != &scene->far.spot_file;
}

static cgh_status bind(cgh_scene *scene, const char *name, const cgh_file *stand_in,
                       cgh_error *error) {
    const bool takes_any = stand_in->array.data;
    bool is_named = false;
    for (int i = 0, count = cgh_scene_file_count(scene); i < count; i++) {
        cgh_file *file = cgh_scene_file(scene, i);
        if (file->name && strcmp(file->name, name) == 0 && (takes_any || is_image(scene, file))) {
            file->bound = stand_in->bound;
            file->array = stand_in->array;
            is_named = true;
        }
    }
    return is_named ? CGH_OK
                    : cgh_fail(error, CGH_INVALID, "%s: it names no %s \"%s\"", scene->file,
                               takes_any ? "file" : "image", name);
}

cgh_status cgh_scene_bind(cgh_scene *scene, const char *name, const cgh_image *image,
                          cgh_error *error) {
    if (!scene || !name)
        return cgh_refuse_null(error, "`scene` or `name`");
    cgh_image own;
    CGH_TRY(cgh_read_sized(&own, sizeof own, image, error));
    if (!own.pixels || own.channels < 0 || own.channels > 4 ||
        (unsigned)own.sample > CGH_COMPLEX128)
        return cgh_fail(error, CGH_INVALID,
                        "%s: expected pixels, in 1 to 4 channels of a known kind of sample", name);
    return bind(scene, name, &(cgh_file){.bound = own}, error);
}

cgh_status cgh_scene_bind_array(cgh_scene *scene, const char *name, const cgh_array *array,
                                cgh_error *error) {
    if (!scene || !name)
        return cgh_refuse_null(error, "`scene` or `name`");
    cgh_file stand_in = {0};
    CGH_TRY(cgh_take_array(array, name, &stand_in.array, error));
    return bind(scene, name, &stand_in, error);
}

static void free_file(cgh_file *file) {
    free(file->name);
    free(file->path);
    *file = (cgh_file){0};
}

static void free_value(const cgh_key *key, void *object, void *context) {
    (void)context;
    for (int colour = 0; is_file(key) && colour < cgh_value_count(key); colour++)
        free_file(cgh_value_at(key, object, colour));
    if (key->member.size && (key->type == &cgh_as_text || key->shape == CGH_LIST))
        free(*(void **)cgh_value_at(key, object, 0));
}

void cgh_scene_destroy(cgh_scene *scene) {
    if (!scene)
        return;
    for (int i = 0; i < FILES_A_LAYER * scene->layer_count + TABLE_FILES; i++)
        free_file(cgh_scene_file(scene, i));
    cgh_visit_keys(&cgh_scene_table, scene, free_value, NULL);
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

void cgh_find_distances(const cgh_scene *scene, double *least, double *greatest) {
    const cgh_model *model = &scene->model;
    *least = model->file.name ? model->distance - model->depth / 2 : HUGE_VAL;
    *greatest = model->file.name ? model->distance + model->depth / 2 : -HUGE_VAL;
    for (int i = 0; i < scene->layer_count; i++) {
        const cgh_layer *layer = &scene->layers[i];
        *least = fmin(*least, layer->depth.planes ? layer->depth.near : layer->distance);
        *greatest = fmax(*greatest, layer->depth.planes ? layer->depth.far : layer->distance);
    }
}

double cgh_shortest_wavelength(const cgh_scene *scene) {
    double shortest = scene->wavelength[0];
    for (int colour = 1; colour < scene->colours; colour++)
        shortest = fmin(shortest, scene->wavelength[colour]);
    return shortest;
}
