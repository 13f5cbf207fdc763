/* The keys that say what is seen: layers, rgbd and points. */
#include <math.h>
#include <stdlib.h>

#include "keys.h"

#define IMAGE_KEYS "image", "fit", "width", "center", "resample", "values", "gain", "phase"

/* These keep every sum and every pixel position far from overflow. */
static const double LARGEST_GAIN = 1e9, LARGEST_EXTENT = 1e6, SMALLEST_WIDTH = 1e-12;
enum { DEFAULT_PLANES = 32 };

static void read_placement(const cgh_node *node, cgh_layer *layer) {
    layer->fit = (cgh_fit)cgh_choice(node, "fit", cgh_fit_names);
    layer->resample = (cgh_resample)cgh_choice(node, "resample", cgh_resample_names);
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
                fabs(layer->center[axis]) > LARGEST_EXTENT)
                cgh_refuse(&pair[axis], "expected a length within %g m", LARGEST_EXTENT);
}

static void require_image(const cgh_node *object, const char *key, cgh_file *file) {
    const cgh_node node = cgh_member(object, key);
    if (cgh_require(&node, "the name of an image file"))
        cgh_read_file(&node, file);
}

static void read_image_keys(const cgh_node *node, const cgh_scene *scene, cgh_layer *layer) {
    require_image(node, "image", &layer->image);
    read_placement(node, layer);
    const cgh_node values = cgh_member(node, "values"), gain = cgh_member(node, "gain");
    layer->values = (cgh_values)cgh_read_choice(&values, cgh_values_names, CGH_BY_IMAGE);
    layer->gain = 1;
    if (cgh_read_number(&gain, &layer->gain) && !(layer->gain >= 0 && layer->gain <= LARGEST_GAIN))
        cgh_refuse(&gain, "expected a number from 0 to %g", LARGEST_GAIN);
    const cgh_node phase = cgh_member(node, "phase");
    layer->phase = CGH_ZERO;
    if (!json_is_object(phase.value))
        layer->phase = (cgh_phase)cgh_read_choice(&phase, cgh_phase_names,
                                                  scene->encoding == CGH_DOUBLE_PHASE ? CGH_MATCHED
                                                                                      : CGH_RANDOM);
    else if (cgh_read_object(&phase, NAMES("image")))
        require_image(&phase, "image", &layer->phase_image);
}

/* Here and below, a `wavelength` of 0 means that nothing can be checked against it. */
static bool require_distance(const cgh_node *object, const char *key, double wavelength,
                             double *distance) {
    const cgh_node node = cgh_member(object, key);
    cgh_error error;
    return cgh_require(&node, "a distance, such as \"10mm\"") && cgh_read_length(&node, distance) &&
           (wavelength == 0 ||
            cgh_passes(&node, cgh_check_distance(*distance, wavelength, &error), &error));
}

static void read_depth(const cgh_node *node, double wavelength, cgh_depth *depth) {
    require_image(node, "depth", &depth->file);
    const cgh_node values = cgh_member(node, "depth_values"), planes = cgh_member(node, "layers");
    cgh_require(
        &values,
        "\"depth\" if larger is farther, \"inverted\" if larger is nearer, or \"disparity\"");
    depth->values = (cgh_depth_values)cgh_read_choice(&values, cgh_depth_names, CGH_DEPTH);
    int64_t count = DEFAULT_PLANES;
    cgh_read_integer(&planes, 1, CGH_MOST_LAYERS, &count);
    depth->planes = (int)count;

    const bool has_near = require_distance(node, "near", wavelength, &depth->near);
    const cgh_node far = cgh_member(node, "far");
    if (require_distance(node, "far", wavelength, &depth->far) && has_near) {
        if (!(depth->near < depth->far))
            cgh_refuse(&far, "expected more than `near`, as a signed number");
        else if (depth->values == CGH_DISPARITY && !(depth->near > 0 || depth->far < 0))
            cgh_refuse(&far,
                       "expected `near` and `far` on one side of the hologram, for a disparity");
    }
    const cgh_node range = cgh_member(node, "depth_range"), invalid = cgh_member(node, "invalid");
    cgh_node ends[2];
    depth->has_invalid = cgh_read_number(&invalid, &depth->invalid);
    depth->has_range = cgh_read_pair(&range, false, ends) &&
                       cgh_read_number(&ends[0], &depth->range[0]) &&
                       cgh_read_number(&ends[1], &depth->range[1]);
    if (depth->has_range &&
        !(depth->range[0] < depth->range[1] && isfinite(depth->range[1] - depth->range[0])))
        cgh_refuse(&range, "expected the lesser stored value and then the greater");
}

static size_t list_length(const cgh_node *list) {
    return json_is_array(list->value) ? json_array_size(list->value) : list->value != NULL;
}

/* NULL for an empty list, and for one that is refused. */
static void *allocate_list(const cgh_node *list, size_t count, size_t most, size_t size) {
    void *items = count && count <= most ? calloc(count, size) : NULL;
    if (count && !items)
        cgh_refuse(list, "expected at most %zu, and memory for them; these are %zu", most, count);
    return items;
}

static void read_layers(const cgh_node *root, cgh_scene *scene, double wavelength) {
    const cgh_node layers = cgh_member(root, "layers"), rgbd = cgh_member(root, "rgbd");
    const size_t flat = list_length(&layers), count = flat + (rgbd.value != NULL);
    scene->layers = allocate_list(&layers, count, CGH_MOST_LAYERS, sizeof *scene->layers);
    if (!scene->layers)
        return;
    scene->layer_count = (int)count;
    for (size_t i = 0; i < flat; i++) {
        const cgh_node layer = cgh_element(&layers, i);
        if (!cgh_require(&layer, "a layer") ||
            !cgh_read_object(&layer, NAMES(IMAGE_KEYS, "distance")))
            continue;
        read_image_keys(&layer, scene, &scene->layers[i]);
        require_distance(&layer, "distance", wavelength, &scene->layers[i].distance);
    }
    if (cgh_read_object(&rgbd, NAMES(IMAGE_KEYS, "depth", "near", "far", "layers", "depth_values",
                                     "depth_range", "invalid"))) {
        read_image_keys(&rgbd, scene, &scene->layers[flat]);
        read_depth(&rgbd, wavelength, &scene->layers[flat].depth);
    }
}

static void read_points(const cgh_node *points, cgh_scene *scene, double wavelength) {
    if (json_is_string(points->value)) {
        cgh_read_file(points, &scene->point_file);
        return;
    }
    const size_t count = list_length(points);
    scene->points = allocate_list(points, count, CGH_MOST_POINTS, sizeof *scene->points);
    scene->point_count = scene->points ? (int64_t)count : 0;
    for (int64_t i = 0; i < scene->point_count; i++) {
        const cgh_node node = cgh_element(points, (size_t)i);
        if (!cgh_require(&node, "a point") ||
            !cgh_read_object(&node, NAMES("position", "amplitude")))
            continue;
        const cgh_node position = cgh_member(&node, "position"),
                       amplitude = cgh_member(&node, "amplitude");
        cgh_point *point = &scene->points[i];
        double strength = 1;
        cgh_read_number(&amplitude, &strength);
        *point = (cgh_point){.amplitude = {strength, strength, strength}};
        cgh_error error;
        if (cgh_read_position(&position, point->position) && wavelength > 0)
            cgh_passes(&node, cgh_check_point(point, wavelength, &error), &error);
    }
}

void cgh_read_object_keys(const cgh_node *root, cgh_scene *scene, bool sampling_is_right) {
    const double wavelength = sampling_is_right ? cgh_shortest_wavelength(scene) : 0;
    const cgh_node layers = cgh_member(root, "layers"), points = cgh_member(root, "points");
    const cgh_node occlusion = cgh_member(root, "occlusion");
    const bool has_rgbd = cgh_member(root, "rgbd").value;
    if (!has_rgbd && !points.value)
        cgh_require(&layers,
                    "a list of layers, each with an image and a distance; or `rgbd`, or `points`");
    scene->occludes = cgh_read_choice(&occlusion, cgh_occlusion_names, has_rgbd);
    read_layers(root, scene, wavelength);
    read_points(&points, scene, wavelength);
}
