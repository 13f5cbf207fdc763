/* The `optimize` key, and what it cannot be combined with. */
#include "keys.h"

enum { MOST_ITERATIONS = 100000, MOST_RESTARTS = 65536 };
static const double DEFAULT_ALPHA = 1.5, LARGEST_ALPHA = 1000;

/* A search with none goes on until it settles. */
static const int default_iterations[] = {
    [CGH_GERCHBERG_SAXTON] = 100, [CGH_GRADIENT] = 300, [CGH_BINARY_SEARCH] = 0};

static void read_search(const cgh_node *node, cgh_optimization *optimize) {
    const cgh_node alpha = cgh_member(node, "alpha"), restarts = cgh_member(node, "restarts");
    if (optimize->method != CGH_BINARY_SEARCH) {
        const cgh_node keys[] = {alpha, restarts};
        for (int i = 0; i < CGH_COUNT(keys); i++)
            if (keys[i].value)
                cgh_refuse(&keys[i], "expected none: only \"binary-search\" takes it");
        return;
    }
    optimize->alpha = DEFAULT_ALPHA;
    if (cgh_read_number(&alpha, &optimize->alpha) &&
        !(optimize->alpha >= 0 && optimize->alpha <= LARGEST_ALPHA))
        cgh_refuse(&alpha, "expected a number from 0 to %g", LARGEST_ALPHA);
    int64_t count = 1;
    cgh_read_integer(&restarts, 1, MOST_RESTARTS, &count);
    optimize->restarts = (int)count;
}

static void refuse_objects(const cgh_node *root, const cgh_node *method, const cgh_scene *scene) {
    const bool searches = scene->optimize.method == CGH_BINARY_SEARCH;
    if (searches && scene->layer_count > 0)
        cgh_refuse(method, "it focuses on `points`; expected no `layers` or `rgbd`, which "
                           "\"gradient\" and \"gerchberg-saxton\" fit");
    if (!searches && cgh_member(root, "points").value)
        cgh_refuse(method, "it fits `layers` and `rgbd`; expected no `points`, which "
                           "\"binary-search\" focuses on");
    /* A distance that was refused is 0 too. */
    for (int i = 0; !searches && i < scene->layer_count && !root->reader->problem_count; i++)
        if (!scene->layers[i].depth.planes && scene->layers[i].distance == 0)
            cgh_refuse(method,
                       "phase cannot shape the light in the hologram's own plane; expected %s at a "
                       "distance other than 0",
                       cgh_layer_key(scene, i).text);
    const cgh_encoding needed = searches ? CGH_BINARY : CGH_PHASE;
    if (scene->encoding != needed)
        cgh_refuse(method, "it chooses each pixel's %s; expected the encoding \"%s\", not \"%s\"",
                   searches ? "bit" : "phase", cgh_encoding_names[needed],
                   cgh_encoding_names[scene->encoding]);
}

static void refuse_filters(const cgh_node *root, const cgh_scene *scene) {
    const cgh_node dither = cgh_member(root, "dither"), off_axis = cgh_member(root, "off_axis");
    const cgh_node bandwidth = cgh_member(&off_axis, "bandwidth");
    if (scene->dithers)
        cgh_refuse(&dither, "expected none with `optimize`, which chooses the levels itself");
    if (scene->bandwidth[CGH_X] < 1 || scene->bandwidth[CGH_Y] < 1)
        cgh_refuse(&bandwidth, "expected 1 with `optimize`, which uses the whole band");
}

void cgh_read_optimize_keys(const cgh_node *root, cgh_scene *scene) {
    const cgh_node node = cgh_member(root, "optimize");
    if (!cgh_read_object(&node, NAMES("method", "iterations", "alpha", "restarts")))
        return;
    const cgh_node method = cgh_member(&node, "method"),
                   iterations = cgh_member(&node, "iterations");
    cgh_optimization *optimize = &scene->optimize;
    cgh_require(&method, "\"gerchberg-saxton\", \"gradient\" or \"binary-search\"");
    optimize->method = (cgh_method)(cgh_read_choice(&method, cgh_method_names, -1) + 1);
    int64_t count = default_iterations[optimize->method];
    cgh_read_integer(&iterations, 1, MOST_ITERATIONS, &count);
    optimize->iterations = (int)count;
    if (optimize->method == CGH_DIRECT)
        return;
    read_search(&node, optimize);
    refuse_objects(root, &method, scene);
    refuse_filters(root, scene);
}
