/* The keys of `far_field`, and what it cannot be combined with. */
#include <stdlib.h>

#include "keys.h"

#define FAR(name) .member = CGH_SLOT(cgh_far_target, name)

/* ---- Spots ---- */

static const char A_POSITION[] = "two lengths or three: [x, y] or [x, y, dz]";

/* The first `count` elements of a list. */
static void read_lengths(const cgh_node *list, size_t count, double *lengths) {
    static const cgh_key any = {CGH_ANY_LENGTH};
    for (size_t i = 0; i < count; i++) {
        cgh_node own = cgh_element(list, i);
        own.key = &any;
        cgh_as_length.read(&own, &lengths[i]);
    }
}

static void read_position(const cgh_node *node) {
    const size_t count = json_array_size(node->value);
    if (cgh_expect(node, count == 2 || count == 3, A_POSITION))
        read_lengths(node, count, ((cgh_spot *)node->object)->position);
}

// clang-format off
static const cgh_key spot_keys[] = {
    {"intensity", .type = &cgh_as_number, CGH_SLOT(cgh_spot, intensity), .initial = 1, .most = 1e18},
    {"position", .type = &cgh_as_length, CGH_SLOT(cgh_spot, position), CGH_TRIPLE,
     .required = A_POSITION, .read = read_position,
     .schema = CGH_JSON({"type": "array", "items": {"$ref": "#/$defs/length"},
                         "minItems": 2, "maxItems": 3}),
     .about = "x, y and perhaps dz, which is positive beyond the focus"},
    {0}};

static const cgh_table spot_table = {.item = "spot", .about = "A focus in the far field",
    .size = sizeof(cgh_spot), .keys = spot_keys};

static const cgh_table grid_table = {.keys = (const cgh_key[]){
    {"grid", .type = &cgh_as_integer, FAR(grid.counts), CGH_ONE_OR_PAIR, .least = 1,
     .most = CGH_MOST_SPOTS, .required = "the columns and rows, such as [10, 10]"},
    {"spacing", .type = &cgh_as_length, FAR(grid.spacing), CGH_ONE_OR_PAIR, CGH_POSITIVE_LENGTH,
     .required = "the distance between spots, such as \"100um\""},
    {"center", .type = &cgh_as_length, FAR(grid.center), CGH_PAIR, CGH_ANY_LENGTH},
    {0}}};

static const cgh_table spot_file_table = {.keys = (const cgh_key[]){
    {"file", .type = &cgh_as_file, FAR(spot_file), .required = "the name of a file of spots"},
    {"unit", .type = &cgh_as_choice, FAR(spot_unit), .optional = true, .least = 1,
     .names = cgh_unit_names, .about = "Of the file's bare numbers. Default: metres"},
    {0}}};
// clang-format on

/* A bare row is [x, y], [x, y, dz] or [x, y, dz, intensity]. */
static bool read_spot_row(const cgh_node *row, void *item) {
    cgh_spot *spot = item;
    const size_t count = json_array_size(row->value);
    if (!cgh_expect(row, count >= 2 && count <= 4, "[x, y], [x, y, dz] or [x, y, dz, intensity]"))
        return false;
    read_lengths(row, count == 2 ? 2 : 3, spot->position);
    cgh_node intensity = cgh_element(row, 3);
    intensity.key = spot_keys;
    return count < 4 || cgh_as_number.read(&intensity, &spot->intensity);
}

static void read_spots(const cgh_node *node) {
    cgh_far_target *far = node->object;
    const cgh_node only = cgh_only_element(node);
    if (json_is_string(only.value)) {
        cgh_as_file.read(&only, &far->spot_file);
    } else if (cgh_member(&only, "file").value || cgh_member(&only, "unit").value) {
        cgh_read_object(&only, &spot_file_table, far);
    } else if (cgh_member(&only, "grid").value || cgh_member(&only, "spacing").value) {
        if (cgh_read_object(&only, &grid_table, far) &&
            far->grid.counts[CGH_X] * far->grid.counts[CGH_Y] > CGH_MOST_SPOTS)
            cgh_refuse(&only, "expected at most %d spots", CGH_MOST_SPOTS);
    } else {
        cgh_read(node);
    }
}

static bool has_spots(const void *far) {
    return !((const cgh_far_target *)far)->image.name;
}

static json_t *write_spots(const void *object) {
    const cgh_far_target *far = object;
    if (far->spot_count)
        return cgh_list_json(&spot_table, far->spots, far->spot_count, 1);
    return cgh_object_json(far->spot_file.name ? &spot_file_table : &grid_table, far, 1);
}

/* ---- The whole ---- */

static bool has_values(const void *far) {
    return ((const cgh_far_target *)far)->values != CGH_BY_IMAGE;
}

static void refuse_beside(const cgh_node *node, const char *const *names, const char *reason) {
    for (; *names; names++) {
        const cgh_node other = cgh_member(node, *names);
        if (other.value)
            cgh_refuse(&other, "expected none %s", reason);
    }
}

static void expect_one_of(const cgh_node *node, const char *first, const char *second,
                          const char *expected) {
    cgh_expect(node, !cgh_member(node, first).value != !cgh_member(node, second).value, expected);
}

static void check_far_field(const cgh_node *node) {
    expect_one_of(node, "focal_length", "distance",
                  "either the `focal_length` of a lens or the `distance` to a screen");
    expect_one_of(node, "spots", "image", "either `spots` or an `image`");
    if (!cgh_member(node, "image").value)
        refuse_beside(node, CGH_NAMES("width", "center", "values", "white"), "without an `image`");
    refuse_beside(node->parent, CGH_NAMES("layers", "rgbd", "model", "points"),
                  "with `far_field`, which does not mix with other objects");
}

static const cgh_type spot_row = {read_spot_row, .schema = CGH_JSON({"type" : "array"})};

// clang-format off
const cgh_table cgh_far_table = {.check = check_far_field, .keys = (const cgh_key[]){
    {"focal_length", .type = &cgh_as_length, FAR(focal_length), .optional = true,
     CGH_POSITIVE_LENGTH, .about = "The target lies in the focal plane of this lens"},
    {"distance", .type = &cgh_as_length, FAR(distance), .optional = true, CGH_POSITIVE_LENGTH,
     .about = "Or on a screen this far in front, with no lens"},
    {"spots", .type = &cgh_as_object, FAR(spots), CGH_LIST, .table = &spot_table,
     .count = CGH_SLOT(cgh_far_target, spot_count), .most = CGH_MOST_SPOTS, .or_row = &spot_row,
     .read = read_spots, .is_saved = has_spots, .write = write_spots, .or_else = &cgh_as_file,
     .or_object = &grid_table, .or_other_object = &spot_file_table,
     .about = "A list, a grid, or a CSV or .npy file"},
    {"image", .type = &cgh_as_file, FAR(image), .optional = true,
     .about = "Or a picture. Light is free outside it, and where it has NaN or no alpha"},
    {"width", .type = &cgh_as_length, FAR(width), .optional = true, CGH_POSITIVE_LENGTH,
     .about = "The picture's, in the target plane. Default: half of what the pitch reaches"},
    {"center", .type = &cgh_as_length, FAR(center), CGH_PAIR, .optional = true, CGH_ANY_LENGTH,
     .about = "The picture's, right and down from the axis"},
    {"values", .type = &cgh_as_choice, FAR(values), .initial = CGH_BY_IMAGE,
     .names = cgh_values_names, .default_varies = true, .is_saved = has_values,
     .about = "As a layer's"},
    {"white", .type = &cgh_as_number, FAR(white), .optional = true, .least = 1e-6, .most = 1e18,
     .about = "As a layer's"},
    {"fill", .type = &cgh_as_number, FAR(fill), .initial = 1, .most = 1,
     .about = "The lit width of a pixel over the pitch; 0 for point pixels"},
    {0}}};
// clang-format on

/* Recipes spell out the defaults, so it is the values that count. */
void cgh_check_near_keys(const cgh_node *root) {
    const cgh_scene *scene = root->reader->scene;
    const bool is_far = scene->far.present;
    if (root->reader->problem_count || (cgh_has_objects(scene) && !is_far))
        return;
    const bool tilts = scene->angle[CGH_X] != 0 || scene->angle[CGH_Y] != 0;
    const struct {
        const char *name;
        bool is_set;
    } keys[] = {
        {"off_axis", (is_far && tilts) || scene->bandwidth[CGH_X] * scene->bandwidth[CGH_Y] < 1},
        {"reference", is_far && scene->reference[2] != 0},
        {"iris", is_far && scene->iris > 0},
        {"occlusion", scene->occludes},
        {"padding", is_far && scene->padding != CGH_PAD_AUTO},
        {"band_limit", is_far && !scene->band_limit}};
    for (int i = 0; i < CGH_COUNT(keys); i++) {
        const cgh_node node = cgh_member(root, keys[i].name);
        if (keys[i].is_set)
            cgh_refuse(&node, "expected none with %s%s", is_far ? "`far_field`" : "only `patterns`",
                       is_far && i < 2 ? "; move the target, or use `patterns`" : "");
    }
}
