#include "mask_order.h"

#include <math.h>

#include "formats/mask_file.h"
#include "scene/recipe.h"

static const double MANY_BYTES = 0x1p31;

static cgh_status check_scene(const cgh_destination *destination, const cgh_scene *scene) {
    cgh_error *error = destination->job->caller.error;
    if (scene->colours > 1)
        return cgh_fail(error, CGH_INVALID,
                        "wavelength: found three; expected one in a mask file, which is one plate");
    if (scene->subframes > 1)
        return cgh_fail(error, CGH_INVALID,
                        "subframes: found %d; expected 1 in a mask file, which is one plate",
                        scene->subframes);
    if (!cgh_levels_are_even_delays(scene))
        return cgh_fail(
            error, CGH_INVALID,
            "slm: expected no `conjugate`, `lut` or `phase_range` in a mask file, whose "
            "levels are equal steps of height");
    return cgh_check_mask_grid(&destination->layout, error);
}

static void warn_of_size(const cgh_destination *destination) {
    cgh_layout in_oasis = destination->layout;
    in_oasis.writer = cgh_find_writer("oas");
    const double bytes = cgh_layout_bytes(&destination->layout);
    if (bytes >= MANY_BYTES && in_oasis.writer != destination->layout.writer)
        cgh_say(&destination->job->caller, CGH_WARNING,
                "%s: with fine fringes, GDSII takes about %.1f GiB for this plate; OASIS (.oas) "
                "takes about %.0f MiB",
                destination->path, bytes / 0x1p30, cgh_layout_bytes(&in_oasis) / 0x1p20);
}

cgh_status cgh_prepare_mask(cgh_destination *destination, const cgh_scene *scene) {
    cgh_job *job = destination->job;
    destination->layout.mask = (cgh_mask_settings){
        .bits = scene->bits, .is_mirrored = job->caller.options.mirror, .cell = {"HOLOGRAM"}};
    if (check_scene(destination, scene) != CGH_OK) {
        cgh_add_context(job->caller.error, "%s", scene->file);
        return CGH_INVALID;
    }
    warn_of_size(destination);
    cgh_needs *needs = &job->problem.needs;
    double per_thread;
    needs->held_bytes += cgh_mask_memory(&destination->layout, &per_thread);
    for (int i = 0; i < CGH_COUNT(needs->bulk); i++)
        needs->bulk[i].per_thread += per_thread;
    return CGH_OK;
}

/* A higher level is a longer optical path, and so more glass. */
static const char *meaning_of_drawn(const cgh_scene *scene) {
    if (scene->encoding != CGH_BINARY && scene->encoding != CGH_AMPLITUDE_ONLY)
        return "unetched";
    return scene->inverts ? "opaque" : "clear";
}

json_t *cgh_mask_json(const cgh_destination *destination) {
    const cgh_mask_settings *mask = &destination->layout.mask;
    json_t *layers = json_array();
    for (int bit = 0; bit < mask->bits; bit++)
        layers = cgh_appended(layers, json_integer(bit + 1));
    return json_pack("{ss so sb sf}", "drawn", meaning_of_drawn(destination->scene), "layers",
                     layers, "mirrored", mask->is_mirrored, "grid", CGH_MASK_GRID);
}

bool cgh_record_mask(const cgh_destination *destination, json_t *recipe) {
    json_object_del(recipe, "mask");
    return !destination->layout.writer->mask ||
           !json_object_set_new(recipe, "mask", cgh_mask_json(destination));
}

bool cgh_record_relief(const cgh_scene *scene, json_t *findings) {
    if (scene->relief_index == 0)
        return true;
    const double step = ldexp(*scene->wavelength / (scene->relief_index - 1), -scene->bits);
    json_t *heights = json_array(), *depths = json_array();
    for (int level = 0; level < 1 << scene->bits; level++)
        heights = cgh_appended(heights, json_real(level * step));
    for (int bit = 0; bit < scene->bits; bit++)
        depths = cgh_appended(depths, json_real(ldexp(step, bit)));
    return !json_object_set_new(findings, "relief",
                                json_pack("{sf ss so so}", "index", scene->relief_index, "drawn",
                                          meaning_of_drawn(scene), "etch_depths", depths, "heights",
                                          heights));
}

/* Each height is a JSON value and its text, and those again in a list of tiles. */
double cgh_relief_bytes(const cgh_scene *scene) {
    enum { HEIGHT_BYTES = 256 };
    return scene->relief_index > 0 ? ldexp(HEIGHT_BYTES, scene->bits) : 0;
}
