/* The keys of `beam` and `patterns`, and Zernike terms. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "keys.h"

#define BEAM(name) .member = CGH_SLOT(cgh_lighting, name)
#define PATTERN(name) .member = CGH_SLOT(cgh_pattern, name)
#define ZERNIKE(name) .member = CGH_SLOT(cgh_zernike, name)

static void check_beam(const cgh_node *node) {
    const cgh_node center = cgh_member(node, "center");
    const bool has_image = cgh_member(node, "image").value;
    cgh_expect(node, !cgh_member(node, "waist").value == has_image,
               "either a `waist` or an `image`");
    cgh_expect(&center, !(has_image && center.value),
               "none with an `image`, which fills the hologram");
}

static void read_terms(const cgh_node *node) {
    static const cgh_key radians = {.least = -1e6, .most = 1e6};
    if (!cgh_expect(node, json_is_object(node->value), node->key->required))
        return;
    const char *name;
    json_t *value;
    json_object_foreach(node->value, name, value) {
        const cgh_node term = {node->reader, value, node, name, .key = &radians};
        const size_t digits = strspn(name, "0123456789");
        const long index = strtol(name, NULL, 10);
        if (digits == 0 || name[digits] || (digits > 1 && *name == '0') ||
            index >= CGH_ZERNIKE_TERMS)
            cgh_refuse(&term, "expected an ANSI index from 0 to %d as its key",
                       CGH_ZERNIKE_TERMS - 1);
        else
            cgh_as_number.read(&term, &((cgh_zernike *)node->object)->radians[index]);
    }
}

static json_t *write_terms(const void *object) {
    const cgh_zernike *zernike = object;
    json_t *terms = json_object();
    int failures = 0;
    for (int index = 0; index < CGH_ZERNIKE_TERMS; index++) {
        cgh_text name;
        snprintf(name.text, sizeof name.text, "%d", index);
        if (zernike->radians[index] != 0)
            failures |= json_object_set_new(terms, name.text, json_real(zernike->radians[index]));
    }
    if (failures)
        json_decref(terms);
    return failures ? NULL : terms;
}

static cgh_status check_angle(const cgh_node *node, double degrees, cgh_error *error) {
    const cgh_scene *scene = node->reader->scene;
    const double pitch = node->key->shape == CGH_PAIR
                             ? scene->pitch[node->index]
                             : fmax(scene->pitch[CGH_X], scene->pitch[CGH_Y]);
    return node->reader->sampling_is_right
               ? cgh_check_angle(degrees, pitch, cgh_shortest_wavelength(scene), error)
               : CGH_OK;
}

static cgh_status check_lens(const cgh_node *node, double metres, cgh_error *error) {
    (void)node;
    return fabs(metres) >= 1e-9
               ? CGH_OK
               : cgh_fail(error, CGH_INVALID, "expected a focal length other than 0");
}

// clang-format off
const cgh_table cgh_beam_table = {.check = check_beam, .keys = (const cgh_key[]){
    {"waist", .type = &cgh_as_length, BEAM(waist), CGH_ONE_OR_PAIR, .optional = true,
     CGH_POSITIVE_LENGTH, .about = "The radius at which a Gaussian's intensity falls to 1/e^2"},
    {"center", .type = &cgh_as_length, BEAM(center), CGH_PAIR, .optional = true, CGH_ANY_LENGTH,
     .about = "Right and down from the hologram's centre"},
    {"image", .type = &cgh_as_file, BEAM(image), .optional = true,
     .about = "Or its linear intensity, over the whole hologram"},
    {0}}};

const cgh_table cgh_zernike_table = {.item = "zernike", .keys = (const cgh_key[]){
    {"radius", .type = &cgh_as_length, ZERNIKE(radius), CGH_POSITIVE_LENGTH,
     .required = "the radius at which the terms are 1 or -1"},
    {"ansi", .read = read_terms, .write = write_terms,
     .required = "radians by ANSI index, such as {\"5\": 0.3}",
     .schema = CGH_JSON({"type": "object", "additionalProperties": {"type": "number"}}),
     .about = "Radians, by ANSI index"},
    {"center", .type = &cgh_as_length, ZERNIKE(center), CGH_PAIR, .optional = true, CGH_ANY_LENGTH},
    {0}}};

const cgh_table cgh_pattern_table = {.item = "pattern", .about = "A phase that is added",
    .size = sizeof(cgh_pattern), .keys = (const cgh_key[]){
    {"grating", .type = &cgh_as_number, PATTERN(grating), CGH_PAIR, .optional = true,
     .check = check_angle, .about = "Degrees in x and y"},
    {"lens", .type = &cgh_as_length, PATTERN(lens), .optional = true, CGH_ANY_LENGTH,
     .check = check_lens, .about = "A focal length. A positive one converges"},
    {"vortex", .type = &cgh_as_number, PATTERN(vortex), .optional = true, .least = -1e6,
     .most = 1e6, .about = "The charge"},
    {"axicon", .type = &cgh_as_number, PATTERN(axicon), .optional = true, .check = check_angle,
     .about = "The cone's angle, in degrees"},
    {"zernike", .type = &cgh_as_object, PATTERN(zernike), .table = &cgh_zernike_table,
     .optional = true},
    {"center", .type = &cgh_as_length, PATTERN(center), CGH_PAIR, .optional = true, CGH_ANY_LENGTH,
     .about = "Right and down from the hologram's centre"},
    {0}}};
// clang-format on
