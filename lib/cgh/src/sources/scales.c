#include "scales.h"

#include "scene/recipe.h"

static double power_of_two_above(double value) {
    int exponent;
    frexp(fmax(value, 1), &exponent);
    return ldexp(1, exponent);
}

cgh_status cgh_settle_white(cgh_raster *raster, double given, cgh_error *doubt, cgh_error *error) {
    if (given != 0)
        raster->white = given;
    if (given != 0 || !raster->has_no_white)
        return CGH_OK;
    cgh_sample_range range;
    CGH_TRY(cgh_raster_range(raster, &range, error));
    raster->white =
        range.greatest <= 1 ? 1 : fmax(power_of_two_above(range.greatest) - 1, UINT8_MAX);
    if (raster->white > 1 && range.greatest != raster->white &&
        (raster->white > UINT8_MAX || range.greatest < 16))
        cgh_set_message(doubt,
                        "its integers reach %g, and their type does not say what white is; %g is "
                        "taken, unless you give `white`",
                        range.greatest, raster->white);
    return CGH_OK;
}

/* Unwrapped radians go far too, but they go smoothly and stop anywhere. */
static bool looks_unlike_radians(cgh_sample_range range) {
    static const double tops[] = {180, 256, 360, 1024, 4096, 65536};
    if (range.least >= 0 && range.greatest > 0.98 && range.greatest <= 1)
        return range.least < 0.02;
    bool nears_a_top = false;
    for (int i = 0; i < CGH_COUNT(tops); i++)
        nears_a_top |= range.greatest > 0.95 * tops[i] && range.greatest <= tops[i];
    return fmax(range.greatest, -range.least) > 4.01 * M_PI &&
           (nears_a_top || range.are_whole || range.largest_step > 4.01 * M_PI);
}

double cgh_likely_turn(const cgh_raster *raster, cgh_sample_range range, double usual,
                       cgh_error *doubt) {
    if (!cgh_raster_is_whole(raster)) {
        if (looks_unlike_radians(range))
            cgh_set_message(doubt, "its floats run from %g to %g, and are read as radians",
                            range.least, range.greatest);
        return 2 * M_PI;
    }
    const double span = range.greatest - fmin(range.least, 0), filled = power_of_two_above(span);
    const double turn = raster->has_no_white ? fmax(usual, filled) : raster->white + 1;
    const bool fills_its_bits = span == filled - 1;
    const bool is_weak = span > 0 && (span < turn / 16 || (fills_its_bits && filled < turn / 2));
    if (is_weak || (raster->has_no_white && turn > usual && !fills_its_bits))
        cgh_set_message(doubt, "its levels run from %g to %g, and %g is taken as one turn",
                        range.least, range.greatest, turn);
    return turn;
}

/* 0 unless the file is a hologram of ours whose levels are equal steps of phase. */
static cgh_status find_recorded_turn(const cgh_file *file, const cgh_raster *raster, double *turn,
                                     cgh_error *doubt, cgh_error *error) {
    *turn = 0;
    json_t *recipe = NULL;
    cgh_scene *scene = NULL;
    cgh_status status = cgh_is_in_memory(file) || !cgh_sample_is_integer(raster->sample)
                            ? CGH_OK
                            : cgh_recipe_find(file->path, raster->text, 0, &recipe, error);
    if (recipe)
        status = cgh_recipe_scene(recipe, file->path, &scene, error);
    if (scene && (scene->slm.lut[0].name || scene->encoding == CGH_AMPLITUDE_ONLY ||
                  scene->encoding == CGH_BINARY))
        cgh_set_message(doubt, "by its recipe, its levels are not equal steps of phase");
    else if (scene)
        *turn = ldexp(2, scene->bits) / scene->slm.phase_range[0];
    cgh_scene_destroy(scene);
    json_decref(recipe);
    return status;
}

cgh_status cgh_settle_turn(const cgh_phase_image *image, cgh_raster *raster, double usual,
                           double *turn, cgh_error *doubt, cgh_error *error) {
    *turn = 2 * M_PI;
    if (cgh_sample_is_complex(raster->sample))
        return image->turn == 0 ? CGH_OK
                                : cgh_fail(error, CGH_INVALID,
                                           "found complex samples; expected no `turn` with them");
    double recorded;
    cgh_sample_range range;
    CGH_TRY(find_recorded_turn(&image->file, raster, &recorded, doubt, error));
    CGH_TRY(cgh_raster_range(raster, &range, error));
    *turn = image->turn != 0 ? image->turn : recorded;
    if (*turn == 0) {
        *turn = cgh_likely_turn(raster, range, usual, doubt);
        if (*doubt->message)
            cgh_append_message(
                doubt,
                "; give the value that means 2\u03C0, as in {\"image\": \"%s\", \"turn\": %g}",
                image->file.name, power_of_two_above(range.greatest - fmin(range.least, 0)));
    } else if (recorded != 0 && *turn != recorded) {
        cgh_set_message(doubt, "`turn` is %g, but its recipe makes one turn %g", *turn, recorded);
    } else if (recorded == 0 && cgh_raster_is_whole(raster) && range.greatest > *turn) {
        cgh_set_message(doubt, "`turn` is %g, but its levels reach %g, and so wrap round", *turn,
                        range.greatest);
    }
    return CGH_OK;
}
