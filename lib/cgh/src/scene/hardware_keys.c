/* The keys that say how the field is stored and shown: the carrier, the encoding and the SLM. */
#include "keys.h"

static void read_off_axis(const cgh_node *root, cgh_scene *scene, bool sampling_is_right) {
    const cgh_node off_axis = cgh_member(root, "off_axis");
    if (!cgh_read_object(&off_axis, NAMES("angle", "bandwidth")))
        return;
    cgh_error error;
    cgh_node pair[2];
    const cgh_node angle = cgh_member(&off_axis, "angle");
    if (cgh_read_pair(&angle, false, pair))
        for (int axis = 0; axis < 2; axis++)
            if (cgh_read_number(&pair[axis], &scene->angle[axis]) && sampling_is_right)
                cgh_passes(&pair[axis],
                           cgh_check_angle(scene->angle[axis], scene->pitch[axis],
                                           cgh_shortest_wavelength(scene), &error),
                           &error);
    const cgh_node bandwidth = cgh_member(&off_axis, "bandwidth");
    if (!cgh_read_pair(&bandwidth, true, pair))
        return;
    for (int axis = 0; axis < cgh_distinct(pair); axis++) {
        double *fraction = &scene->bandwidth[axis];
        if (cgh_read_number(&pair[axis], fraction) && !(*fraction > 0 && *fraction <= 1))
            cgh_refuse(&pair[axis], "expected a fraction of the band, above 0 and at most 1");
        scene->bandwidth[CGH_Y] = *fraction;
    }
}

static void read_reference(const cgh_node *root, cgh_scene *scene, bool sampling_is_right) {
    const cgh_node reference = cgh_member(root, "reference");
    if (!cgh_read_object(&reference, NAMES("position")))
        return;
    const cgh_node position = cgh_member(&reference, "position");
    cgh_error error;
    if (scene->angle[CGH_X] != 0 || scene->angle[CGH_Y] != 0)
        cgh_refuse(&reference, "expected either this or `off_axis.angle`: each is a carrier");
    else if (cgh_read_position(&position, scene->reference) && sampling_is_right)
        cgh_passes(&position, cgh_check_reference(scene, &error), &error);
}

static void refuse_for_encoding(const cgh_node *node, const cgh_scene *scene) {
    cgh_refuse(node, "expected none with the encoding \"%s\", which it does not apply to",
               cgh_encoding_names[scene->encoding]);
}

static void read_encoding(const cgh_node *root, cgh_scene *scene) {
    scene->encoding = (cgh_encoding)cgh_choice(root, "encoding", cgh_encoding_names);
    const cgh_node bits = cgh_member(root, "bits"), invert = cgh_member(root, "invert");
    const cgh_node dither = cgh_member(root, "dither"), scale = cgh_member(root, "scale");
    int64_t depth = 0;
    cgh_read_integer(&bits, 1, CGH_MOST_BITS, &depth);
    scene->bits_given = (int)depth;
    scene->bits = scene->encoding >= CGH_BINARY ? 1 : depth ? (int)depth : scene->bits;
    scene->dithers = cgh_read_choice(&dither, cgh_dither_names, false);
    if (scene->dithers && scene->encoding == CGH_COMPLEX)
        refuse_for_encoding(&dither, scene);
    if (cgh_read_boolean(&invert, &scene->inverts) && scene->inverts &&
        !cgh_is_real(scene->encoding))
        refuse_for_encoding(&invert, scene);
    if (cgh_read_number(&scale, &scene->scale) && !(scene->scale >= 1e-18 && scene->scale <= 1e18))
        cgh_refuse(&scale, "expected a positive amplitude");
}

/* A value given once stands for every wavelength. */
static bool one_or_each(const cgh_node *node, const cgh_scene *scene) {
    const size_t count = json_is_array(node->value) ? json_array_size(node->value) : 1;
    const bool right = count == 1 || count == (size_t)scene->colours;
    if (!right)
        cgh_refuse(node, "expected one value, or one for each wavelength");
    return node->value && right;
}

static cgh_node for_colour(const cgh_node *node, int colour) {
    return cgh_element(node, json_array_size(node->value) > 1 ? (size_t)colour : 0);
}

static void read_slm(const cgh_node *root, cgh_scene *scene) {
    const cgh_node node = cgh_member(root, "slm");
    cgh_slm *slm = &scene->slm;
    slm->present =
        cgh_read_object(&node, NAMES("phase_range", "lut", "correction", "flip", "conjugate"));
    if (!slm->present)
        return;
    const cgh_node range = cgh_member(&node, "phase_range"), lut = cgh_member(&node, "lut");
    const cgh_node correction = cgh_member(&node, "correction"),
                   conjugate = cgh_member(&node, "conjugate");
    slm->flips = cgh_choice(&node, "flip", cgh_flip_names);
    cgh_read_boolean(&conjugate, &slm->conjugate);
    const bool has_range = one_or_each(&range, scene), has_lut = one_or_each(&lut, scene);
    const bool has_correction = one_or_each(&correction, scene);
    if (scene->encoding == CGH_COMPLEX)
        refuse_for_encoding(&node, scene);
    else if (cgh_is_real(scene->encoding) &&
             (has_range || has_lut || has_correction || slm->conjugate))
        cgh_refuse(&node, "expected only `flip`: the encoding \"%s\" has no phase levels",
                   cgh_encoding_names[scene->encoding]);
    else if (has_range && has_lut)
        cgh_refuse(&range, "expected either this or `lut`, which replaces it");
    const int earlier_problems = node.reader->problem_count;
    for (int colour = 0; colour < scene->colours && node.reader->problem_count == earlier_problems;
         colour++) {
        const cgh_node own[] = {for_colour(&range, colour), for_colour(&lut, colour),
                                for_colour(&correction, colour)};
        double *in_pi = &slm->phase_range[colour];
        if (has_range && cgh_read_number(&own[0], in_pi) && !(*in_pi >= 0.01 && *in_pi <= 100))
            cgh_refuse(&own[0], "expected a multiple of \u03C0 from 0.01 to 100, such as 2");
        if (has_lut)
            cgh_read_file(&own[1], &slm->lut[colour]);
        if (has_correction)
            cgh_read_file(&own[2], &slm->correction[colour]);
    }
}

void cgh_read_hardware_keys(const cgh_node *root, cgh_scene *scene, bool sampling_is_right) {
    read_off_axis(root, scene, sampling_is_right);
    read_reference(root, scene, sampling_is_right);
    read_encoding(root, scene);
    read_slm(root, scene);
}
