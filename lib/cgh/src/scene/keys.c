/* A scene's own keys, and readers of values that several keys have. */
#include "keys.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int cgh_choice(const cgh_node *object, const char *key, const char *const *names) {
    const cgh_node node = cgh_member(object, key);
    return cgh_read_choice(&node, names, 0);
}

/* Puts the frame's number for each %d or %04d. The caller frees the result. */
// NOLINTNEXTLINE(misc-no-recursion): a path's length limits the depth
static char *numbered(const char *name, int64_t frame, bool *is_numbered) {
    for (const char *mark = name; frame != CGH_NO_FRAME && (mark = strchr(mark, '%')); mark++) {
        const size_t digits = strspn(mark + 1, "0123456789");
        if (digits > 2 || mark[1 + digits] != 'd')
            continue;
        char *rest = numbered(mark + 2 + digits, frame, is_numbered), *whole = NULL;
        if (rest && asprintf(&whole, "%.*s%0*lld%s", (int)(mark - name), name,
                             (int)strtol(mark + 1, NULL, 10), (long long)frame, rest) < 0)
            whole = NULL;
        free(rest);
        *is_numbered = true;
        return whole;
    }
    return strdup(name);
}

bool cgh_read_file(const cgh_node *node, cgh_file *file) {
    const char *name;
    if (!cgh_read_text(node, &name))
        return false;
    if (!*name || strlen(name) >= PATH_MAX) {
        cgh_refuse(node, "expected the name of a file, of under %d bytes", PATH_MAX);
        return false;
    }
    if (strpbrk(name, "\b\f\n\r\t")) {
        cgh_refuse(node, "expected no control characters: write a backslash as \\\\, or use /");
        return false;
    }
    const char *scene = node->reader->file, *slash = strrchr(scene, '/');
    const int folder_length = slash && *name != '/' ? (int)(slash - scene + 1) : 0;
    file->name = numbered(name, node->reader->frame, &file->is_numbered);
    if (!file->name || asprintf(&file->path, "%.*s%s", folder_length, scene, file->name) < 0) {
        file->path = NULL;
        cgh_refuse(node, "there is no memory to hold it");
        return false;
    }
    for (char *letter = file->path + folder_length; *letter; letter++)
        if (*letter == '\\') /* as written on Windows */
            *letter = '/';
    return true;
}

bool cgh_read_position(const cgh_node *node, double position[3]) {
    bool right = json_array_size(node->value) == 3;
    if (!right)
        cgh_refuse(node, "expected three lengths, [x, y, z]");
    for (size_t axis = 0; right && axis < 3; axis++) {
        const cgh_node length = cgh_element(node, axis);
        right = cgh_require(&length, "a length") && cgh_read_length(&length, &position[axis]);
    }
    return right;
}

static void read_sampling(const cgh_node *root, cgh_scene *scene) {
    cgh_error error;
    cgh_node pair[2];
    const cgh_node size = cgh_member(root, "size");
    if (cgh_require(&size, "the size in pixels, such as [1920, 1080]") &&
        cgh_read_pair(&size, true, pair))
        for (int axis = 0; axis < cgh_distinct(pair); axis++)
            if (cgh_read_integer(&pair[axis], 1, CGH_LONGEST_SIDE, &scene->size[axis]))
                scene->size[CGH_Y] = scene->size[axis];
    if (scene->size[CGH_X])
        cgh_passes(&size, cgh_check_pixels(scene->size[CGH_X], scene->size[CGH_Y], &error), &error);

    const cgh_node pitch = cgh_member(root, "pitch");
    if (cgh_require(&pitch, "the pixel pitch, such as \"8um\"") &&
        cgh_read_pair(&pitch, true, pair))
        for (int axis = 0; axis < cgh_distinct(pair); axis++)
            if (cgh_read_length(&pair[axis], &scene->pitch[axis]) &&
                cgh_passes(&pair[axis], cgh_check_pitch(scene->pitch[axis], &error), &error))
                scene->pitch[CGH_Y] = scene->pitch[axis];

    const cgh_node wavelengths = cgh_member(root, "wavelength");
    const size_t count = json_array_size(wavelengths.value);
    scene->colours = count == CGH_RGB ? CGH_RGB : 1;
    if (count > (size_t)scene->colours)
        cgh_refuse(&wavelengths, "expected one wavelength, or three for red, green and blue");
    for (int colour = 0; colour < scene->colours; colour++) {
        const cgh_node own = cgh_element(&wavelengths, (size_t)colour);
        if (cgh_require(&own, "a wavelength, such as \"532nm\"") &&
            cgh_read_length(&own, &scene->wavelength[colour]))
            cgh_passes(&own, cgh_check_wavelength(scene->wavelength[colour], &error), &error);
    }
}

static void read_method(const cgh_node *root, cgh_scene *scene) {
    scene->precision = (hifft_precision)cgh_choice(root, "precision", cgh_precision_names);
    scene->padding = (cgh_padding)cgh_choice(root, "padding", cgh_padding_names);
    const cgh_node seed = cgh_member(root, "seed"), band_limit = cgh_member(root, "band_limit");
    cgh_read_integer(&seed, 0, INT64_MAX, &scene->seed);
    cgh_read_boolean(&band_limit, &scene->band_limit);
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
                               "bits", "dither", "invert", "scale", "rgbd", "points", "reference",
                               "slm", "description", "$schema", "optimize")))
        return;
    const int earlier_problems = root->reader->problem_count;
    read_sampling(root, scene);
    const bool sampling_is_right = root->reader->problem_count == earlier_problems;
    read_method(root, scene);
    cgh_read_hardware_keys(root, scene, sampling_is_right);
    cgh_read_object_keys(root, scene, sampling_is_right);
    cgh_read_optimize_keys(root, scene);

    const cgh_node description = cgh_member(root, "description");
    const cgh_node schema = cgh_member(root, "$schema");
    const char *text;
    cgh_read_text(&schema, &text);
    if (cgh_read_text(&description, &text) && !(scene->description = strdup(text)))
        cgh_refuse(&description, "there is no memory to hold it");
}

cgh_status cgh_scene_from_json(json_t *root, const char *file, int64_t frame, cgh_scene **scene,
                               cgh_error *error) {
    *scene = cgh_scene_create(file);
    if (!*scene)
        return cgh_out_of_memory(error);
    cgh_reader reader = {.file = file, .frame = frame};
    read_scene(&(cgh_node){.reader = &reader, .value = root}, *scene);
    if (reader.problem_count == 0)
        return CGH_OK;
    cgh_scene_destroy(*scene);
    *scene = NULL;
    return cgh_fail(error, CGH_INVALID, "%s", reader.problems.message);
}
