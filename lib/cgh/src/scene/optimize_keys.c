/* The keys of `optimize`, and what it cannot be combined with. */
#include "keys.h"
#include "recipe.h"

#define OPTIMIZE(name) .member = CGH_SLOT(cgh_optimization, name)

static void read_iterations(const cgh_node *node) {
    /* A search with none goes on until it settles. */
    static const int defaults[] = {[CGH_GERCHBERG_SAXTON] = 100,
                                   [CGH_GRADIENT] = 300,
                                   [CGH_BINARY_SEARCH] = 0,
                                   [CGH_WEIGHTED_GS] = 200};
    cgh_optimization *optimize = node->object;
    optimize->iterations = defaults[optimize->method];
    cgh_read(node);
}

static bool is_search(const void *optimize) {
    return ((const cgh_optimization *)optimize)->method == CGH_BINARY_SEARCH;
}

static void read_search_key(const cgh_node *node) {
    if (is_search(node->object))
        cgh_read(node);
    else if (node->value && node->reader->scene->optimize.method != CGH_DIRECT)
        cgh_refuse(node, "expected none: only \"binary-search\" takes it");
}

static bool evens_spots(const void *optimize) {
    return ((const cgh_optimization *)optimize)->method == CGH_WEIGHTED_GS;
}

static void read_tolerance(const cgh_node *node) {
    if (cgh_read(node) && !evens_spots(node->object))
        cgh_refuse(node, "expected none: only \"weighted-gs\" takes it");
}

static void read_light(const cgh_node *node) {
    if (cgh_read(node) && (is_search(node->object) || evens_spots(node->object)))
        cgh_refuse(node, "expected none: \"%s\" does not take it",
                   is_search(node->object) ? "binary-search" : "weighted-gs");
}

static bool suits_far_field(const cgh_node *method, const cgh_scene *scene) {
    if (cgh_has_spots(scene))
        return cgh_expect(method, evens_spots(&scene->optimize), "\"weighted-gs\", for spots");
    if (evens_spots(&scene->optimize) || (scene->far.present && is_search(&scene->optimize)))
        return cgh_refuse(
            method, "it is for %s; expected \"gradient\" or \"gerchberg-saxton\" for pictures",
            is_search(&scene->optimize) ? "`points`" : "`far_field.spots`");
    return cgh_expect(method, cgh_has_objects(scene) || method->reader->problem_count,
                      "none with only `patterns`, which leave nothing to optimise");
}

static void refuse_objects(const cgh_node *root, const cgh_node *method, const cgh_scene *scene) {
    const bool searches = scene->optimize.method == CGH_BINARY_SEARCH;
    if (scene->model.file.name)
        cgh_refuse(method, "it fits pictures and `points`; expected no `model`");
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
    const bool is_binary = scene->encoding == CGH_BINARY || scene->encoding == CGH_BINARY_PHASE;
    if (searches ? scene->encoding != CGH_BINARY : scene->encoding != CGH_PHASE && !is_binary)
        cgh_refuse(method, "it chooses each pixel's %s; expected the encoding %s, not \"%s\"",
                   searches ? "bit" : "level",
                   searches ? "\"binary\"" : "\"phase\", \"binary\" or \"binary-phase\"",
                   cgh_encoding_names[scene->encoding]);
}

static void refuse_filters(const cgh_node *root, const cgh_scene *scene) {
    const cgh_node dither = cgh_member(root, "dither"), off_axis = cgh_member(root, "off_axis");
    const cgh_node bandwidth = cgh_member(&off_axis, "bandwidth");
    if (scene->dithers)
        cgh_refuse(&dither, "expected none with `optimize`, which chooses the levels itself");
    if (scene->bandwidth[CGH_X] < 1 || scene->bandwidth[CGH_Y] < 1)
        cgh_refuse(&bandwidth, "expected 1 with `optimize`, which takes its band from `iris`");
    const cgh_node iris = cgh_member(root, "iris"), subframes = cgh_member(root, "subframes");
    if (is_search(&scene->optimize) && scene->iris > 0)
        cgh_refuse(&iris, "expected none with \"binary-search\", whose foci take all the light");
    if (is_search(&scene->optimize) && scene->subframes > 1)
        cgh_refuse(&subframes, "expected 1 with \"binary-search\"");
    if (evens_spots(&scene->optimize) && scene->subframes > 1)
        cgh_refuse(&subframes, "expected 1 with \"weighted-gs\", whose spots have no speckle");
}

static void check_optimize(const cgh_node *node) {
    const cgh_scene *scene = node->reader->scene;
    const cgh_node method = cgh_member(node, "method");
    if (scene->optimize.method == CGH_DIRECT || !suits_far_field(&method, scene))
        return;
    refuse_objects(node->parent, &method, scene);
    refuse_filters(node->parent, scene);
}

// clang-format off
const cgh_table cgh_optimize_table = {.check = check_optimize, .keys = (const cgh_key[]){
    {"method", .type = &cgh_as_choice, OPTIMIZE(method), .least = CGH_GERCHBERG_SAXTON,
     .names = CGH_NAMES("gerchberg-saxton", "gradient", "binary-search", "weighted-gs"),
     .required = "\"gerchberg-saxton\", \"gradient\", \"binary-search\" or \"weighted-gs\""},
    {"iterations", .type = &cgh_as_integer, OPTIMIZE(iterations), .optional = true, .least = 1,
     .most = CGH_MOST_ITERATIONS, .read = read_iterations},
    {"light", .type = &cgh_as_number, OPTIMIZE(light), .optional = true, .least = 1e-6, .most = 1,
     .expected = "a share of the light, from 1e-06 to 1", .read = read_light,
     .about = "The share of the hologram's light that should land in the picture"},
    {"alpha", .type = &cgh_as_number, OPTIMIZE(alpha), .initial = 1.5, .most = 1000,
     .read = read_search_key, .is_saved = is_search,
     .about = "Binary search: the weight of the foci's deviation"},
    {"restarts", .type = &cgh_as_integer, OPTIMIZE(restarts), .initial = 1, .least = 1,
     .most = 65536, .read = read_search_key, .is_saved = is_search,
     .about = "Binary search: how many starts to keep the best of"},
    {"tolerance", .type = &cgh_as_number, OPTIMIZE(tolerance), .initial = 0.002, .most = 1,
     .read = read_tolerance, .is_saved = evens_spots,
     .about = "Weighted Gerchberg-Saxton: the spread of the spots at which it stops"},
    {0}}};
// clang-format on

json_t *cgh_optimization_json(const cgh_optimization *optimize) {
    return cgh_object_json(&cgh_optimize_table, optimize, 1);
}
