/* The keys of what is seen: a layer, rgbd, a model and a point. */
#include <math.h>

#include "keys.h"

#define LAYER(name) .member = CGH_SLOT(cgh_layer, name)
#define MODEL(name) .member = CGH_SLOT(cgh_model, name)

static const char AN_IMAGE[] = "the name of an image file",
                  A_DISTANCE[] = "a distance, such as \"10mm\"";
const char *const cgh_values_names[] = {"srgb", "intensity", "amplitude", NULL};
static const char *const sizing_names[] = {"contain", "stretch", "native", NULL};
static const char *const phase_names[] = {"random", "zero", "matched", NULL};

// clang-format off
const cgh_table cgh_phase_image_table = {.item = "phase_image", .about = "Phases from a grey image",
    .keys = (const cgh_key[]){
    {"image", .type = &cgh_as_file, .member = CGH_SLOT(cgh_phase_image, file), .required = AN_IMAGE},
    {"turn", .type = &cgh_as_number, .member = CGH_SLOT(cgh_phase_image, turn), .optional = true,
     .least = 1e-12, .most = 1e18, .expected = "a positive number, such as 1024 for 10-bit levels",
     .about = "The stored value that means 2 pi. Default: by the file"},
    {"offset", .type = &cgh_as_integer, .member = CGH_SLOT(cgh_phase_image, file.frame.offset),
     CGH_PAIR, .given = CGH_SLOT(cgh_phase_image, has_offset), .least = -CGH_LONGEST_SIDE,
     .most = CGH_LONGEST_SIDE, .about = "The column and row at which its first pixel lies"},
    {0}}};
// clang-format on

static bool read_phase_image(const cgh_node *node, void *value) {
    cgh_phase_image *image = value;
    image->file.use = CGH_FOR_PHASE;
    return json_is_object(node->value) ? cgh_read_object(node, &cgh_phase_image_table, image)
                                       : cgh_as_file.read(node, &image->file);
}

static json_t *write_phase_image(const cgh_key *key, const void *value) {
    const cgh_phase_image *image = value;
    return image->turn != 0 || image->has_offset ? cgh_object_json(&cgh_phase_image_table, image, 1)
                                                 : cgh_as_file.write(key, &image->file);
}

const cgh_type cgh_as_phase_image = {read_phase_image, write_phase_image,
                                     CGH_JSON({"$ref" : "#/$defs/file"})};

static void read_width(const cgh_node *node) {
    const cgh_layer *layer = node->object;
    if (cgh_read(node) && layer->sizing != CGH_CONTAIN)
        cgh_refuse(node, "expected no width: \"fit\": \"%s\" sets the size itself",
                   sizing_names[layer->sizing]);
}

static bool has_values(const void *layer) {
    return ((const cgh_layer *)layer)->values != CGH_BY_IMAGE;
}

static cgh_phase usual_phase(const cgh_node *node) {
    const cgh_node *root = node;
    while (root->parent)
        root = root->parent;
    const bool is_smooth =
        node->reader->scene->encoding == CGH_DOUBLE_PHASE || cgh_member(root, "optimize").value;
    return is_smooth ? CGH_MATCHED : CGH_RANDOM;
}

static void read_phase(const cgh_node *node) {
    cgh_layer *layer = node->object;
    layer->phase = usual_phase(node);
    layer->has_phase = node->value;
    if (json_is_object(node->value)) {
        layer->phase = CGH_ZERO;
        read_phase_image(node, &layer->phase_image);
    } else {
        cgh_read(node);
    }
}

static json_t *write_phase(const void *object) {
    const cgh_layer *layer = object;
    return layer->phase_image.file.name
               ? cgh_object_json(&cgh_phase_image_table, &layer->phase_image, 1)
               : json_string(phase_names[layer->phase]);
}

static cgh_status check_distance(const cgh_node *node, double metres, cgh_error *error) {
    const cgh_reader *reader = node->reader;
    return reader->sampling_is_right
               ? cgh_check_distance(metres, cgh_shortest_wavelength(reader->scene), error)
               : CGH_OK;
}

static void read_depth_file(const cgh_node *node) {
    ((cgh_layer *)node->object)->depth.file.use = CGH_FOR_DEPTH;
    cgh_read(node);
}

static void read_near(const cgh_node *node) {
    if (!cgh_read(node))
        ((cgh_layer *)node->object)->depth.near = (double)NAN;
}

static void read_far(const cgh_node *node) {
    const cgh_depth *depth = &((cgh_layer *)node->object)->depth;
    if (cgh_read(node) && !isnan(depth->near) &&
        cgh_expect(node, depth->near < depth->far, "more than `near`, as a signed number"))
        cgh_expect(node, depth->values != CGH_DISPARITY || depth->near > 0 || depth->far < 0,
                   "`near` and `far` on one side of the hologram, for a disparity");
}

static void read_depth_range(const cgh_node *node) {
    const double *ends = ((cgh_layer *)node->object)->depth.range;
    if (cgh_read(node))
        cgh_expect(node, ends[0] < ends[1] && isfinite(ends[1] - ends[0]),
                   "the lesser stored value and then the greater");
}

static bool fills_holes(const void *layer) {
    return ((const cgh_layer *)layer)->depth.fills_holes;
}

static void read_model_phase(const cgh_node *node) {
    ((cgh_model *)node->object)->phase = usual_phase(node);
    cgh_read(node);
}

static void read_lamp(const cgh_node *node) {
    const double *lamp = ((cgh_model *)node->object)->lamp;
    if (cgh_read(node))
        cgh_expect(node, fabs(lamp[0]) + fabs(lamp[1]) + fabs(lamp[2]) > 1e-12,
                   "a direction, which is not all zeros");
}

static void read_point(const cgh_node *position) {
    cgh_point *point = position->object;
    const cgh_reader *reader = position->reader;
    point->amplitude[1] = point->amplitude[2] = point->amplitude[0];
    cgh_error error;
    if (cgh_read(position) && reader->sampling_is_right)
        cgh_passes(position->parent,
                   cgh_check_point(point, cgh_shortest_wavelength(reader->scene), &error), &error);
}

/* The ranges keep every sum and every pixel position far from overflow. */
// clang-format off
static const cgh_key image_keys[] = {
    {"image", {1, 1}, &cgh_as_file, LAYER(image), .required = AN_IMAGE,
     .about = "A PNG, TIFF, JPEG, BMP, EXR, PGM, PPM, PFM or .npy file"},
    {"fit", {2, 2}, &cgh_as_choice, LAYER(sizing), .names = sizing_names,
     .about = "contain: as large as fits. stretch: fills the hologram. native: pixel for pixel"},
    {"resample", {5, 4}, &cgh_as_choice, LAYER(resample), .names = CGH_NAMES("linear", "nearest"),
     .about = "For enlarging"},
    {"width", {3, 8}, &cgh_as_length, LAYER(width), .optional = true, CGH_POSITIVE_LENGTH,
     .read = read_width,
     .about = "The image's physical width, with contain"},
    {"center", {4, 3}, &cgh_as_length, LAYER(center), CGH_PAIR, CGH_ANY_LENGTH,
     .about = "Right and down from the hologram's centre"},
    {"values", {6, 7}, &cgh_as_choice, LAYER(values), .initial = CGH_BY_IMAGE,
     .names = cgh_values_names, .default_varies = true,
     .is_saved = has_values,
     .about = "What the samples mean. Default: srgb for integers, intensity for floats"},
    {"gain", {7, 5}, &cgh_as_number, LAYER(gain), .initial = 1, .most = 1e9,
     .about = "Multiplies the amplitude"},
    {"phase", {8, 6}, &cgh_as_choice, LAYER(phase), .names = phase_names, .default_varies = true,
     .read = read_phase, .write = write_phase, .or_object = &cgh_phase_image_table,
     .about = "Default: random, or matched with double phase or an optimiser"},
    {"white", .type = &cgh_as_number, LAYER(white), .optional = true, .least = 1e-6, .most = 1e18,
     .expected = "a positive number, such as 4095 for a 12-bit camera",
     .about = "The stored value that means white. Default: by the file"},
    {0}};

const cgh_table cgh_layer_table = {.item = "layer", .about = "An image at one distance",
    .size = sizeof(cgh_layer), .shared = image_keys, .keys = (const cgh_key[]){
    {"distance", .type = &cgh_as_length, LAYER(distance), .required = A_DISTANCE,
     .check = check_distance,
     .about = "Positive: behind the hologram. Negative: a real image in front"},
    {0}}};

const cgh_table cgh_rgbd_table = {.shared = image_keys, .keys = (const cgh_key[]){
    {"depth", {9, 9}, &cgh_as_file, LAYER(depth.file), .required = AN_IMAGE,
     .read = read_depth_file, .about = "A grey image of the picture's shape"},
    {"depth_values", {13, 13}, &cgh_as_choice, LAYER(depth.values),
     .names = CGH_NAMES("depth", "inverted", "disparity"),
     .required = "\"depth\" if larger is farther, \"inverted\" if larger is nearer, or "
                 "\"disparity\"",
     .about = "depth: larger is farther. inverted and disparity: larger is nearer"},
    {"layers", {12, 12}, &cgh_as_integer, LAYER(depth.planes), .initial = 32, .least = 1,
     .most = CGH_MOST_LAYERS, .about = "How many planes"},
    {"near", {10, 10}, &cgh_as_length, LAYER(depth.near), .required = A_DISTANCE,
     .check = check_distance, .read = read_near, .about = "The first plane's distance"},
    {"far", {11, 11}, &cgh_as_length, LAYER(depth.far), .required = A_DISTANCE,
     .check = check_distance, .read = read_far, .about = "The last plane's distance"},
    {"invalid", {15, 15}, &cgh_as_number, LAYER(depth.invalid),
     .given = CGH_SLOT(cgh_layer, depth.has_invalid),
     .about = "A stored value that means no depth"},
    {"depth_range", {14, 14}, &cgh_as_number, LAYER(depth.range), CGH_INTERVAL,
     .given = CGH_SLOT(cgh_layer, depth.has_range), .read = read_depth_range,
     .about = "The stored values at the two ends"},
    {"missing", .type = &cgh_as_choice, LAYER(depth.fills_holes),
     .names = CGH_NAMES("far", "nearest"), .is_saved = fills_holes,
     .about = "Where a pixel with no depth goes: to the last plane, or to its neighbour's"},
    {0}}};

static const cgh_table light_table = {.keys = (const cgh_key[]){
    {"direction", .type = &cgh_as_number, MODEL(lamp), CGH_TRIPLE, .optional = true,
     .least = -1e12, .most = 1e12, .read = read_lamp,
     .about = "Towards the lamp, in the model's axes. Default: from the viewer's upper left"},
    {"ambient", .type = &cgh_as_number, MODEL(ambient), .initial = 0.25, .most = 1,
     .about = "The brightness of what faces away from the lamp. 1 is unlit"},
    {0}}};

const cgh_table cgh_model_table = {.keys = (const cgh_key[]){
    {"file", .type = &cgh_as_file, MODEL(file), .required = "the name of a mesh or a point cloud",
     .about = "An OBJ, STL, PLY, glTF or GLB file, or a table or .npy of points. Its y is up"},
    {"distance", .type = &cgh_as_length, MODEL(distance), .required = A_DISTANCE,
     .check = check_distance, .about = "Of the centre of its box"},
    {"width", .type = &cgh_as_length, MODEL(width), .optional = true, CGH_POSITIVE_LENGTH,
     .about = "Of its box, once turned. Default: as large as fits"},
    {"depth", .type = &cgh_as_length, MODEL(depth), .optional = true, CGH_POSITIVE_LENGTH,
     .about = "Of its box, once turned. Default: in proportion"},
    {"center", .type = &cgh_as_length, MODEL(center), CGH_PAIR, CGH_ANY_LENGTH,
     .about = "Right and down from the hologram's centre"},
    {"rotate", .type = &cgh_as_number, MODEL(degrees), CGH_TRIPLE, .least = -1e6, .most = 1e6,
     .about = "Degrees about its own x, then y, then z"},
    {"light", .type = &cgh_as_object, .table = &light_table, .about = "A distant lamp"},
    {"layers", .type = &cgh_as_integer, MODEL(planes), .optional = true, .least = 1,
     .most = CGH_MOST_LAYERS, .about = "How many planes. Default: enough for an eye at 300 mm"},
    {"point_size", .type = &cgh_as_length, MODEL(point_size), .optional = true,
     CGH_POSITIVE_LENGTH,
     .about = "The diameter of a cloud's points. Default: enough to close the surface"},
    {"gain", .type = &cgh_as_number, MODEL(gain), .initial = 1, .most = 1e9,
     .about = "Multiplies the amplitude"},
    {"phase", .type = &cgh_as_choice, MODEL(phase), .names = phase_names, .default_varies = true,
     .read = read_model_phase, .about = "Default: random, or matched with double phase"},
    {0}}};

const cgh_table cgh_point_table = {.item = "point", .about = "Shines like one white pixel",
    .size = sizeof(cgh_point), .keys = (const cgh_key[]){
    {"amplitude", {2, 2}, &cgh_as_number, CGH_SLOT(cgh_point, amplitude[0]), .initial = 1,
     .schema = CGH_JSON({"type": "number", "minimum": 0, "maximum": 1000000000})},
    {"phase", .type = &cgh_as_number, .member = CGH_SLOT(cgh_point, phase), .optional = true,
     .about = "In radians"},
    {"position", {1, 1}, &cgh_as_length, CGH_SLOT(cgh_point, position), CGH_TRIPLE,
     .required = "three lengths, [x, y, z]", .read = read_point},
    {0}}};
// clang-format on
