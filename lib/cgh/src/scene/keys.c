/* What each key of a scene means. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "node.h"
#include "scene.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

const char *const cgh_precision_names[] = {"single", "double", NULL};
const char *const cgh_padding_names[] = {"auto", "none", "full", NULL};
const char *const cgh_encoding_names[] = {"phase", "complex", NULL};
const char *const cgh_fit_names[] = {"contain", "stretch", "native", NULL};
const char *const cgh_resample_names[] = {"linear", "nearest", NULL};
const char *const cgh_phase_names[] = {"random", "zero", "matched", NULL};
const char *const cgh_values_names[] = {"srgb", "intensity", "amplitude", NULL};

/* These keep every sum and every pixel position far from overflow. */
static const double LARGEST_GAIN = 1e9, LARGEST_EXTENT = 1e6, SMALLEST_WIDTH = 1e-12;

cgh_scene *cgh_scene_create(const char *file) {
    cgh_scene *scene = malloc(sizeof *scene);
    char *name = strdup(file);
    if (!scene || !name) {
        free(scene);
        free(name);
        return NULL;
    }
    *scene = (cgh_scene){.file = name, .bandwidth = {1, 1}, .band_limit = true, .bits = 8};
    return scene;
}

void cgh_scene_destroy(cgh_scene *scene) {
    if (!scene)
        return;
    for (int i = 0; i < scene->layer_count; i++) {
        free(scene->layers[i].image);
        free(scene->layers[i].path);
    }
    free(scene->layers);
    free(scene->description);
    free(scene->file);
    free(scene);
}

/* How many of a pair's nodes to read: one that stands for both must be refused only once. */
static int distinct(const cgh_node pair[2]) {
    return pair[CGH_X].value == pair[CGH_Y].value ? 1 : 2;
}

static void read_sampling(const cgh_node *root, cgh_scene *scene) {
    cgh_error error;
    cgh_node pair[2];
    const cgh_node size = cgh_member(root, "size");
    if (cgh_require(&size, "the size in pixels, such as [1920, 1080]") &&
        cgh_read_pair(&size, true, pair))
        for (int axis = 0; axis < distinct(pair); axis++)
            if (cgh_read_integer(&pair[axis], 1, CGH_LONGEST_SIDE, &scene->size[axis]))
                scene->size[CGH_Y] = scene->size[axis];

    const cgh_node pitch = cgh_member(root, "pitch");
    if (cgh_require(&pitch, "the pixel pitch, such as \"8um\"") &&
        cgh_read_pair(&pitch, true, pair))
        for (int axis = 0; axis < distinct(pair); axis++)
            if (cgh_read_length(&pair[axis], &scene->pitch[axis]) &&
                cgh_passes(&pair[axis], cgh_check_pitch(scene->pitch[axis], &error), &error))
                scene->pitch[CGH_Y] = scene->pitch[axis];

    const cgh_node wavelengths = cgh_member(root, "wavelength");
    const cgh_node wavelength = cgh_element(&wavelengths, 0);
    if (json_array_size(wavelengths.value) > 1)
        cgh_refuse(&wavelengths, "expected one wavelength: this version does not support colour");
    else if (cgh_require(&wavelength, "a wavelength, such as \"532nm\"") &&
             cgh_read_length(&wavelength, &scene->wavelength))
        cgh_passes(&wavelength, cgh_check_wavelength(scene->wavelength, &error), &error);
}

static void read_off_axis(const cgh_node *root, cgh_scene *scene, bool sampling_is_right) {
    const cgh_node off_axis = cgh_member(root, "off_axis");
    if (!cgh_read_object(&off_axis, NAMES("angle", "bandwidth"), NULL))
        return;
    cgh_error error;
    cgh_node pair[2];
    const cgh_node angle = cgh_member(&off_axis, "angle");
    if (cgh_read_pair(&angle, false, pair))
        for (int axis = 0; axis < 2; axis++)
            if (cgh_read_number(&pair[axis], &scene->angle[axis]) && sampling_is_right)
                cgh_passes(&pair[axis],
                           cgh_check_angle(scene->angle[axis], scene->pitch[axis],
                                           scene->wavelength, &error),
                           &error);
    const cgh_node bandwidth = cgh_member(&off_axis, "bandwidth");
    if (!cgh_read_pair(&bandwidth, true, pair))
        return;
    for (int axis = 0; axis < distinct(pair); axis++) {
        double *fraction = &scene->bandwidth[axis];
        if (cgh_read_number(&pair[axis], fraction) && !(*fraction > 0 && *fraction <= 1))
            cgh_refuse(&pair[axis], "expected a fraction of the band, above 0 and at most 1");
        scene->bandwidth[CGH_Y] = *fraction;
    }
}

static int choice(const cgh_node *object, const char *key, const char *const *names,
                  const char *const *planned) {
    const cgh_node node = cgh_member(object, key);
    return cgh_read_choice(&node, names, planned, 0);
}

static void read_method(const cgh_node *root, cgh_scene *scene) {
    scene->precision = (hifft_precision)choice(root, "precision", cgh_precision_names, NULL);
    scene->padding = (cgh_padding)choice(root, "padding", cgh_padding_names, NULL);
    scene->encoding =
        (cgh_encoding)choice(root, "encoding", cgh_encoding_names,
                             NAMES("double-phase", "amplitude", "binary", "binary-phase"));
    choice(root, "occlusion", NAMES("none"), NAMES("silhouette"));
    choice(root, "dither", NAMES("none"), NAMES("error-diffusion"));

    const cgh_node seed = cgh_member(root, "seed"), band_limit = cgh_member(root, "band_limit");
    const cgh_node bits = cgh_member(root, "bits"), invert = cgh_member(root, "invert");
    cgh_read_integer(&seed, 0, INT64_MAX, &scene->seed);
    cgh_read_boolean(&band_limit, &scene->band_limit);
    int64_t depth = scene->bits;
    scene->bits_given = cgh_read_integer(&bits, 1, CGH_MOST_BITS, &depth);
    scene->bits = (int)depth;
    bool inverted = false;
    if (cgh_read_boolean(&invert, &inverted) && inverted)
        cgh_refuse(&invert, "expected false: this version has no encoding to invert");
}

static void read_image_name(const cgh_node *node, cgh_layer *layer) {
    const char *name;
    if (!cgh_require(node, "the name of an image file") || !cgh_read_text(node, &name))
        return;
    const char *file = node->reader->file, *slash = strrchr(file, '/');
    const int folder_length = slash && *name != '/' ? (int)(slash - file + 1) : 0;
    layer->image = strdup(name);
    if (!layer->image || asprintf(&layer->path, "%.*s%s", folder_length, file, name) < 0) {
        layer->path = NULL;
        cgh_refuse(node, "there is no memory to hold it");
        return;
    }
    for (char *letter = layer->path + folder_length; *letter; letter++)
        if (*letter == '\\') /* as written on Windows */
            *letter = '/';
}

static void read_placement(const cgh_node *node, cgh_layer *layer) {
    layer->fit = (cgh_fit)choice(node, "fit", cgh_fit_names, NULL);
    layer->resample = (cgh_resample)choice(node, "resample", cgh_resample_names, NULL);
    const cgh_node width = cgh_member(node, "width"), center = cgh_member(node, "center");
    if (cgh_read_length(&width, &layer->width)) {
        if (!(layer->width >= SMALLEST_WIDTH && layer->width <= LARGEST_EXTENT))
            cgh_refuse(&width, "expected a positive length, up to %g m", LARGEST_EXTENT);
        else if (layer->fit != CGH_CONTAIN)
            cgh_refuse(&width, "expected no width: \"fit\": \"%s\" sets the size itself",
                       cgh_fit_names[layer->fit]);
    }
    cgh_node pair[2];
    if (cgh_read_pair(&center, false, pair))
        for (int axis = 0; axis < 2; axis++)
            if (cgh_read_length(&pair[axis], &layer->center[axis]) &&
                (layer->center[axis] < -LARGEST_EXTENT || layer->center[axis] > LARGEST_EXTENT))
                cgh_refuse(&pair[axis], "expected a length within %g m", LARGEST_EXTENT);
}

/* A `wavelength` of 0 means that the scene's is wrong, so nothing is checked against it. */
static void read_layer(const cgh_node *node, double wavelength, cgh_layer *layer) {
    if (!cgh_require(node, "a layer") ||
        !cgh_read_object(node,
                         NAMES("image", "distance", "fit", "width", "center", "resample", "values",
                               "gain", "phase"),
                         NULL))
        return;
    const cgh_node image = cgh_member(node, "image"), distance = cgh_member(node, "distance");
    read_image_name(&image, layer);
    cgh_error error;
    if (cgh_require(&distance, "a distance, such as \"10mm\"") &&
        cgh_read_length(&distance, &layer->distance) && wavelength > 0)
        cgh_passes(&distance, cgh_check_distance(layer->distance, wavelength, &error), &error);
    read_placement(node, layer);

    const cgh_node values = cgh_member(node, "values"), gain = cgh_member(node, "gain");
    layer->values = (cgh_values)cgh_read_choice(&values, cgh_values_names, NULL, CGH_BY_IMAGE);
    layer->gain = 1;
    if (cgh_read_number(&gain, &layer->gain) && !(layer->gain >= 0 && layer->gain <= LARGEST_GAIN))
        cgh_refuse(&gain, "expected a number from 0 to %g", LARGEST_GAIN);
    const cgh_node phase = cgh_member(node, "phase");
    if (json_is_object(phase.value))
        cgh_refuse(&phase, "this version does not support a phase image, and expected \"random\", "
                           "\"zero\" or \"matched\"");
    else
        layer->phase = (cgh_phase)choice(node, "phase", cgh_phase_names, NULL);
}

static void read_layers(const cgh_node *root, cgh_scene *scene, bool sampling_is_right) {
    const cgh_node layers = cgh_member(root, "layers");
    if (!cgh_require(&layers, "a list of layers, each with an image and a distance"))
        return;
    const size_t count = json_is_array(layers.value) ? json_array_size(layers.value) : 1;
    if (count > CGH_MOST_LAYERS) {
        cgh_refuse(&layers, "expected at most %d layers, not %zu", CGH_MOST_LAYERS, count);
        return;
    }
    scene->layers = calloc(count, sizeof *scene->layers);
    if (!scene->layers) {
        cgh_refuse(&layers, "there is no memory to hold them");
        return;
    }
    scene->layer_count = (int)count;
    for (size_t i = 0; i < count; i++) {
        const cgh_node layer = cgh_element(&layers, i);
        read_layer(&layer, sampling_is_right ? scene->wavelength : 0, &scene->layers[i]);
    }
}

static void read_scene(const cgh_node *root, cgh_scene *scene) {
    /* A newer scene may have keys unknown here, so its version is the only thing to report. */
    const cgh_node version = cgh_member(root, "version");
    int64_t number = CGH_FORMAT_VERSION;
    if (cgh_read_integer(&version, 1, INT32_MAX, &number) && number > CGH_FORMAT_VERSION) {
        cgh_refuse(&version, "expected %d: a scene of version %d needs a newer release than %s",
                   CGH_FORMAT_VERSION, (int)number, cgh_version());
        return;
    }
    if (!cgh_require(root, "a scene") ||
        !cgh_read_object(root,
                         NAMES("version", "size", "pitch", "wavelength", "layers", "precision",
                               "seed", "padding", "band_limit", "occlusion", "off_axis", "encoding",
                               "bits", "dither", "invert", "description", "$schema"),
                         NAMES("rgbd", "points", "reference", "slm", "optimize", "scale")))
        return;
    const int earlier_problems = root->reader->problem_count;
    read_sampling(root, scene);
    const bool sampling_is_right = root->reader->problem_count == earlier_problems;
    read_off_axis(root, scene, sampling_is_right);
    read_method(root, scene);
    read_layers(root, scene, sampling_is_right);

    const cgh_node description = cgh_member(root, "description");
    const cgh_node schema = cgh_member(root, "$schema");
    const char *text;
    cgh_read_text(&schema, &text);
    if (cgh_read_text(&description, &text) && !(scene->description = strdup(text)))
        cgh_refuse(&description, "there is no memory to hold it");
}

cgh_status cgh_scene_from_json(json_t *root, const char *file, cgh_scene **scene,
                               cgh_error *error) {
    *scene = cgh_scene_create(file);
    if (!*scene)
        return cgh_out_of_memory(error);
    cgh_reader reader = {.file = file};
    read_scene(&(cgh_node){.reader = &reader, .value = root}, *scene);
    if (reader.problem_count == 0)
        return CGH_OK;
    cgh_scene_destroy(*scene);
    *scene = NULL;
    return cgh_fail(error, CGH_INVALID, "%s", reader.problems.message);
}
