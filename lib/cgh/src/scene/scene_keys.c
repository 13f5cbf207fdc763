/* A scene's own keys, and those of its carrier and its modulator. */
#include "keys.h"
#include "recipe.h"

#define SCENE(name) .member = CGH_SLOT(cgh_scene, name)

const char *const cgh_precision_names[] = {"single", "double", NULL};
const char *const cgh_padding_names[] = {"auto", "none", "full", NULL};
const char *const cgh_encoding_names[] = {
    "phase", "complex", "double-phase", "amplitude", "binary", "binary-phase", NULL};

static cgh_status check_angle(const cgh_node *node, double degrees, cgh_error *error) {
    const cgh_scene *scene = node->object;
    return node->reader->sampling_is_right ? cgh_check_angle(degrees, scene->pitch[node->index],
                                                             cgh_shortest_wavelength(scene), error)
                                           : CGH_OK;
}

static void read_reference(const cgh_node *position) {
    const cgh_scene *scene = position->reader->scene;
    cgh_error error;
    if (scene->angle[CGH_X] != 0 || scene->angle[CGH_Y] != 0)
        cgh_refuse(position->parent, "expected either this or `off_axis.angle`: each is a carrier");
    else if (cgh_read(position) && position->reader->sampling_is_right)
        cgh_passes(position, cgh_check_reference(scene, &error), &error);
}

static void refuse_for_encoding(const cgh_node *node) {
    cgh_refuse(node, "expected none with the encoding \"%s\", which it does not apply to",
               cgh_encoding_names[node->reader->scene->encoding]);
}

static void check_slm(const cgh_node *node) {
    const cgh_scene *scene = node->reader->scene;
    const cgh_node range = cgh_member(node, "phase_range"), lut = cgh_member(node, "lut");
    const cgh_node correction = cgh_member(node, "correction");
    const bool has_range = cgh_suits_colours(&range), has_lut = cgh_suits_colours(&lut);
    if (scene->encoding == CGH_COMPLEX)
        refuse_for_encoding(node);
    else if (cgh_is_real(scene->encoding) &&
             (has_range || has_lut || cgh_suits_colours(&correction) || scene->slm.conjugate ||
              scene->slm.zernike.radius > 0))
        cgh_refuse(node, "expected only `flip`: the encoding \"%s\" has no phase levels",
                   cgh_encoding_names[scene->encoding]);
    else if (has_range && has_lut)
        cgh_refuse(&range, "expected either this or `lut`, which replaces it");
}

static void check_relief(const cgh_node *node) {
    const cgh_scene *scene = node->reader->scene;
    if (scene->encoding == CGH_BINARY)
        cgh_refuse(node, "expected none with the encoding \"binary\", which is clear and opaque; "
                         "\"binary-phase\" is the same pattern in relief");
    else if (scene->encoding == CGH_COMPLEX || scene->encoding == CGH_AMPLITUDE_ONLY)
        refuse_for_encoding(node);
    else if (scene->colours > 1)
        cgh_refuse(node, "expected none with three wavelengths: an etch depth suits only one");
    else if (!cgh_levels_are_even_delays(scene))
        cgh_refuse(node, "expected none with the `conjugate`, `lut` or `phase_range` of an `slm`, "
                         "which change what a level means");
}

static bool uses_phase_range(const void *object) {
    const cgh_scene *scene = object;
    const cgh_file *lut = scene->slm.lut;
    return !cgh_is_real(scene->encoding) && !lut[0].name && !lut[1].name && !lut[2].name;
}

// clang-format off
static const cgh_table off_axis_table = {.keys = (const cgh_key[]){
    {"angle", .type = &cgh_as_number, SCENE(angle), CGH_PAIR, .check = check_angle,
     .about = "Degrees in x and y"},
    {"bandwidth", .type = &cgh_as_number, SCENE(bandwidth), CGH_ONE_OR_PAIR, .initial = 1,
     .excludes_least = true, .most = 1, .expected = "a fraction of the band, above 0 and at most 1",
     .about = "The fraction of the band to keep"},
    {0}}};

static const cgh_table reference_table = {.keys = (const cgh_key[]){
    {"position", .type = &cgh_as_length, .member = {0, sizeof(double[3])}, CGH_TRIPLE,
     .required = "three lengths, [x, y, z]", .read = read_reference},
    {0}}};

static const cgh_table relief_table = {.check = check_relief, .keys = (const cgh_key[]){
    {"index", .type = &cgh_as_number, .member = {0, sizeof(double)}, .least = 1,
     .excludes_least = true, .most = 10, .expected = "a refractive index above 1 and up to 10",
     .required = "the plate's refractive index, such as 1.46",
     .about = "The plate's refractive index. It is used in air"},
    {0}}};

static const cgh_table slm_table = {.check = check_slm, .keys = (const cgh_key[]){
    {"flip", {4, 3}, &cgh_as_choice, SCENE(slm.flips), .names = CGH_NAMES("none", "x", "y", "xy"),
     .about = "Mirrors the file"},
    {"conjugate", {5, 4}, &cgh_as_flag, SCENE(slm.conjugate),
     .about = "For a modulator whose higher levels shorten the path"},
    {"phase_range", {1, 5}, &cgh_as_number, SCENE(slm.phase_range), CGH_BY_COLOUR, .initial = 2,
     .least = 0.01, .most = 100, .expected = "a multiple of \u03C0 from 0.01 to 100, such as 2",
     .is_saved = uses_phase_range, .about = "The phase that all the levels span, in units of pi"},
    {"lut", {2, 1}, &cgh_as_file, SCENE(slm.lut), CGH_BY_COLOUR,
     .about = "A level for each equal step of phase"},
    {"correction", {3, 2}, &cgh_as_phase_image, SCENE(slm.correction), CGH_BY_COLOUR,
     .or_object = &cgh_phase_image_table, .about = "An image whose phase is added"},
    {"zernike", .type = &cgh_as_object, SCENE(slm.zernike), .table = &cgh_zernike_table,
     .optional = true, .about = "A correction, as Zernike terms"},
    {0}}};
// clang-format on

/* cgh_scene_from_json reads the version, before the table is used. */
static void skip(const cgh_node *node) {
    (void)node;
}

static json_t *write_version(const void *object) {
    (void)object;
    return json_integer(CGH_FORMAT_VERSION);
}

static void read_size(const cgh_node *node) {
    const int64_t *size = node->reader->scene->size;
    bool is_right = cgh_read(node);
    cgh_error error;
    if (size[CGH_X])
        is_right &= cgh_passes(node, cgh_check_pixels(size[CGH_X], size[CGH_Y], &error), &error);
    node->reader->sampling_is_right = is_right;
}

static cgh_status check_pitch(const cgh_node *node, double metres, cgh_error *error) {
    (void)node;
    return cgh_check_pitch(metres, error);
}

static void read_pitch(const cgh_node *node) {
    node->reader->sampling_is_right &= cgh_read(node);
}

static void read_wavelengths(const cgh_node *node) {
    cgh_scene *scene = node->object;
    const size_t count = cgh_list_length(node);
    scene->colours = count == CGH_RGB ? CGH_RGB : 1;
    bool is_right = cgh_expect(node, count <= (size_t)scene->colours,
                               "one wavelength, or three for red, green and blue");
    for (int colour = 0; colour < scene->colours; colour++) {
        const cgh_node own = cgh_element(node, (size_t)colour);
        double *metres = &scene->wavelength[colour];
        cgh_error error;
        is_right &= cgh_expect(&own, own.value, node->key->required) &&
                    cgh_as_length.read(&own, metres) &&
                    cgh_passes(&own, cgh_check_wavelength(*metres, &error), &error);
    }
    node->reader->sampling_is_right &= is_right;
}

static void read_bits(const cgh_node *node) {
    cgh_scene *scene = node->object;
    scene->bits_given = cgh_read(node) ? scene->bits : 0;
    if (scene->encoding >= CGH_BINARY)
        scene->bits = 1;
}

static bool has_levels(const void *scene) {
    return ((const cgh_scene *)scene)->encoding != CGH_COMPLEX;
}

static void read_dither(const cgh_node *node) {
    const cgh_scene *scene = node->object;
    if (cgh_read(node) && scene->dithers && !has_levels(scene))
        refuse_for_encoding(node);
}

static void read_invert(const cgh_node *node) {
    const cgh_scene *scene = node->object;
    if (cgh_read(node) && scene->inverts && !cgh_is_real(scene->encoding))
        refuse_for_encoding(node);
}

/* This is the first of the keys about what is seen, so it also checks that something is. */
static void read_occlusion(const cgh_node *node) {
    const cgh_node layers = cgh_member(node->parent, "layers");
    const bool has_depth =
        cgh_member(node->parent, "rgbd").value || cgh_member(node->parent, "model").value;
    bool has_any = layers.value || has_depth;
    for (const char *const *name = CGH_NAMES("points", "far_field", "patterns"); *name; name++)
        has_any |= cgh_member(node->parent, *name).value != NULL;
    cgh_expect(&layers, has_any,
               "a list of layers, each with an image and a distance; or `rgbd`, `model`, "
               "`points`, `far_field` or `patterns`");
    node->reader->scene->occludes = has_depth;
    cgh_read(node);
}

/* `rgbd` is kept as the last of the layers. */
static void read_layers(const cgh_node *node) {
    cgh_read_list(node, cgh_member(node->parent, "rgbd").value != NULL);
}

static void read_rgbd(const cgh_node *node) {
    const cgh_scene *scene = node->object;
    if (!node->value || !scene->layers)
        return;
    cgh_set_defaults(&cgh_rgbd_table, &scene->layers[scene->layer_count - 1]);
    cgh_read_object(node, &cgh_rgbd_table, &scene->layers[scene->layer_count - 1]);
}

static bool has_rgbd(const void *scene) {
    return cgh_scene_depth(scene);
}

static json_t *write_layers(const void *object) {
    const cgh_scene *scene = object;
    return cgh_list_json(&cgh_layer_table, scene->layers, scene->layer_count - has_rgbd(scene),
                         scene->colours);
}

static json_t *write_rgbd(const void *object) {
    const cgh_scene *scene = object;
    return cgh_object_json(&cgh_rgbd_table, &scene->layers[scene->layer_count - 1], scene->colours);
}

// clang-format off
static const cgh_table point_file_table = {.keys = (const cgh_key[]){
    {"file", .type = &cgh_as_file, SCENE(point_file), .required = "the name of a point file"},
    {"unit", .type = &cgh_as_choice, SCENE(point_unit), .optional = true, .least = 1,
     .names = cgh_unit_names,
     .about = "Of the file's bare numbers. Default: metres"},
    {0}}};
// clang-format on

static void read_points(const cgh_node *node) {
    cgh_scene *scene = node->reader->scene;
    const cgh_node only = cgh_only_element(node);
    if (json_is_string(only.value))
        cgh_as_file.read(&only, &scene->point_file);
    else if (cgh_member(&only, "file").value || cgh_member(&only, "unit").value)
        cgh_read_object(&only, &point_file_table, scene);
    else
        cgh_read(node);
}

static json_t *write_points(const void *object) {
    const cgh_scene *scene = object;
    if (!scene->point_file.name)
        return cgh_list_json(&cgh_point_table, scene->points, scene->point_count, scene->colours);
    return scene->point_unit ? cgh_object_json(&point_file_table, scene, 1)
                             : json_string(scene->point_file.name);
}

static bool has_model(const void *scene) {
    return ((const cgh_scene *)scene)->model.file.name;
}

static bool has_subframes(const void *scene) {
    return ((const cgh_scene *)scene)->subframes > 1;
}

static bool is_optimized(const void *scene) {
    return ((const cgh_scene *)scene)->optimize.method != CGH_DIRECT;
}

// clang-format off
static const cgh_key scene_keys[] = {
    {"version", {1, 1}, .read = skip, .write = write_version, .schema = CGH_JSON({"const": 1}),
     .about = "The scene format"},
    {"size", {2, 2}, &cgh_as_integer, SCENE(size), CGH_ONE_OR_PAIR, .least = 1,
     .most = CGH_LONGEST_SIDE, .required = "the size in pixels, such as [1920, 1080]",
     .read = read_size, .about = "Width and height in pixels"},
    {"pitch", {3, 3}, &cgh_as_length, SCENE(pitch), CGH_ONE_OR_PAIR, .check = check_pitch,
     .required = "the pixel pitch, such as \"8um\"", .read = read_pitch,
     .about = "The distance between pixels"},
    {"wavelength", {4, 4}, &cgh_as_length, SCENE(wavelength), CGH_BY_COLOUR,
     .required = "a wavelength, such as \"532nm\"", .read = read_wavelengths,
     .about = "One, or three for red, green and blue"},
    {"precision", {6, 5}, &cgh_as_choice, SCENE(precision), .names = cgh_precision_names,
     .about = "Of the arithmetic"},
    {"padding", {8, 7}, &cgh_as_choice, SCENE(padding), .names = cgh_padding_names,
     .about = "Room for light to spread"},
    {"seed", {7, 6}, &cgh_as_integer, SCENE(seed), .most = 0x1p63,
     .about = "Picks the random phase"},
    {"band_limit", {9, 8}, &cgh_as_flag, SCENE(band_limit), .initial = true,
     .about = "Drops light that would travel past the padding"},
    {"off_axis", {11, 12}, &cgh_as_object, .table = &off_axis_table, .about = "A tilted carrier"},
    {"reference", {19, 18}, &cgh_as_object, SCENE(reference), .table = &reference_table,
     .optional = true, .about = "A point source that will light the plate"},
    {"encoding", {12, 13}, &cgh_as_choice, SCENE(encoding), .names = cgh_encoding_names,
     .about = "What the file holds"},
    {"bits", {13, 16}, &cgh_as_integer, SCENE(bits), .initial = 8, .least = 1,
     .most = CGH_MOST_BITS, .read = read_bits, .is_saved = has_levels,
     .about = "For 2^bits levels"},
    {"dither", {14, 14}, &cgh_as_choice, SCENE(dithers), .read = read_dither,
     .names = CGH_NAMES("none", "error-diffusion"), .about = "How the field is rounded to levels"},
    {"invert", {15, 15}, &cgh_as_flag, SCENE(inverts), .read = read_invert,
     .about = "Swaps clear and opaque"},
    {"scale", {16, 17}, &cgh_as_number, SCENE(scale), .optional = true, .least = 1e-18,
     .most = 1e18, .expected = "a positive amplitude",
     .schema = CGH_JSON({"type": "number", "exclusiveMinimum": 0}),
     .about = "The amplitude that is encoded as full. Default: the field's greatest"},
    {"slm", {20, 19}, &cgh_as_object, .table = &slm_table,
     .given = CGH_SLOT(cgh_scene, slm.present), .about = "A modulator's profile"},
    {"relief", .type = &cgh_as_object, SCENE(relief_index), .table = &relief_table,
     .optional = true, .about = "Puts heights and etch depths in the recipe"},
    {"iris", .type = &cgh_as_number, SCENE(iris), .optional = true, .excludes_least = true,
     .most = 1, .expected = "a fraction of the band, above 0 and at most 1",
     .about = "The diameter of the bench's Fourier filter, as a fraction of the band in x"},
    {"subframes", .type = &cgh_as_integer, SCENE(subframes), .initial = 1, .least = 1,
     .most = CGH_MOST_SUBFRAMES, .is_saved = has_subframes,
     .about = "Holograms to show in quick succession, whose intensities add"},
    {"occlusion", {10, 9}, &cgh_as_choice, SCENE(occludes), .default_varies = true,
     .names = CGH_NAMES("none", "silhouette"), .read = read_occlusion,
     .about = "Default: silhouette with rgbd or a model, otherwise none"},
    {"layers", {5, 20}, &cgh_as_object, SCENE(layers), CGH_LIST, .table = &cgh_layer_table,
     .count = CGH_SLOT(cgh_scene, layer_count), .most = CGH_MOST_LAYERS, .read = read_layers,
     .write = write_layers, .about = "Images, each at one distance"},
    {"rgbd", {17, 22}, .table = &cgh_rgbd_table, .read = read_rgbd, .is_saved = has_rgbd,
     .write = write_rgbd, .about = "A picture with a depth map"},
    {"model", .type = &cgh_as_object, SCENE(model), .table = &cgh_model_table,
     .is_saved = has_model, .about = "A mesh or a point cloud, as a solid"},
    {"points", {18, 21}, &cgh_as_object, SCENE(points), CGH_LIST, .table = &cgh_point_table,
     .count = CGH_SLOT(cgh_scene, point_count), .most = CGH_MOST_POINTS, .read = read_points,
     .write = write_points, .or_else = &cgh_as_file, .or_object = &point_file_table,
     .about = "A list, or a CSV, PLY or .npy file"},
    {"far_field", .type = &cgh_as_object, SCENE(far), .table = &cgh_far_table,
     .given = CGH_SLOT(cgh_scene, far.present),
     .about = "Spots or a picture, behind a lens or on a screen"},
    {"beam", .type = &cgh_as_object, SCENE(beam), .table = &cgh_beam_table,
     .given = CGH_SLOT(cgh_scene, beam.present), .about = "The light on the hologram. Default: flat"},
    {"patterns", .type = &cgh_as_object, SCENE(patterns), CGH_LIST, .table = &cgh_pattern_table,
     .count = CGH_SLOT(cgh_scene, pattern_count), .most = CGH_MOST_PATTERNS, .optional = true,
     .about = "Phases that are added to the hologram last"},
    {"optimize", {23, 11}, &cgh_as_object, SCENE(optimize), .table = &cgh_optimize_table,
     .is_saved = is_optimized, .about = "Improves the hologram by iteration"},
    {"$schema", {22, 23}, &cgh_as_text, .optional = true},
    {"description", {21, 10}, &cgh_as_text, SCENE(description), .optional = true,
     .about = "Goes into the recipe"},
    {0}};

const cgh_table cgh_scene_table = {.keys = scene_keys, .check = cgh_check_near_keys,
    .about = "A hologram and what it shows, in the spelling that the manual uses",
    .schema = CGH_JSON({"anyOf": [{"required": ["layers"]}, {"required": ["rgbd"]},
                                  {"required": ["points"]}, {"required": ["far_field"]},
                                  {"required": ["patterns"]}, {"required": ["model"]}]})};
// clang-format on

/* A newer scene may have keys unknown here, so its version is the only thing to report. */
static bool is_too_new(const cgh_node *root) {
    int number = CGH_FORMAT_VERSION;
    const cgh_node given = cgh_member(root, "version");
    cgh_node version = cgh_only_element(&given);
    version.key = &(cgh_key){.member.size = sizeof number, .least = 1, .most = INT32_MAX};
    if (!version.value || !cgh_as_integer.read(&version, &number) || number <= CGH_FORMAT_VERSION)
        return false;
    cgh_refuse(&version, "expected %d: a scene of version %d needs a newer release than %s",
               CGH_FORMAT_VERSION, number, cgh_version());
    return true;
}

cgh_status cgh_scene_from_json(json_t *root, const char *file, int64_t frame, cgh_scene **scene,
                               cgh_error *error) {
    *scene = cgh_scene_create(file);
    if (!*scene)
        return cgh_out_of_memory(error);
    cgh_reader reader = {.scene = *scene, .frame = frame};
    const cgh_node node = {.reader = &reader, .value = root};
    if (cgh_expect(&node, root, "a scene") && !is_too_new(&node))
        cgh_read_object(&node, &cgh_scene_table, *scene);
    if (reader.problem_count == 0)
        return CGH_OK;
    cgh_scene_destroy(*scene);
    *scene = NULL;
    return cgh_fail(error, CGH_INVALID, "%s", reader.problems.message);
}

json_t *cgh_scene_json(const cgh_scene *scene) {
    return cgh_object_json(&cgh_scene_table, scene, scene->colours);
}
