#include "hologram.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "files/npy.h"
#include "scene/node.h"
#include "scene/recipe.h"

static cgh_status read_header(const char *path, cgh_raster *raster, json_t **recipe,
                              cgh_error *error) {
    *recipe = NULL;
    CGH_TRY(cgh_raster_read(path, CGH_HEADER_ONLY, raster, error));
    return cgh_recipe_find(path, raster->text, recipe, error);
}

static cgh_status assume_scene(cgh_hologram *hologram, const cgh_view *view, cgh_error *error) {
    const cgh_raster *raster = &hologram->raster;
    if (view->pitch[CGH_X] == 0 || view->wavelength == 0 || view->distance_count == 0)
        return cgh_fail(error, CGH_INVALID,
                        "%s: it has no recipe, so give its --pitch, its --wavelength and the "
                        "distance -z",
                        hologram->path);
    cgh_scene *scene = hologram->scene = cgh_scene_create(hologram->path);
    if (!scene)
        return cgh_out_of_memory(error);
    scene->size[CGH_X] = raster->width;
    scene->size[CGH_Y] = raster->height;
    scene->encoding = cgh_sample_is_complex(raster->sample) ? CGH_COMPLEX : CGH_PHASE;
    scene->bits = (int)cgh_min(raster->bits, CGH_MOST_BITS);
    return CGH_OK;
}

static cgh_status blame(const char *name, double value, cgh_status status, cgh_error *error) {
    if (status != CGH_OK)
        cgh_add_context(error, "%s: found %g", name, value);
    return status;
}

static cgh_status replace_optics(cgh_hologram *hologram, const cgh_view *view, cgh_error *error) {
    cgh_scene *scene = hologram->scene;
    /* The recipe's carrier is in the pixels, whatever light they are shown in. */
    hologram->carrier = scene->layer_count ? cgh_carrier(scene) : (cgh_tilt){0};
    if (view->wavelength != 0)
        scene->wavelength = view->wavelength;
    CGH_TRY(blame("wavelength", scene->wavelength, cgh_check_wavelength(scene->wavelength, error),
                  error));
    for (int axis = 0; axis < 2; axis++) {
        if (view->pitch[CGH_X] != 0)
            scene->pitch[axis] = view->pitch[view->pitch[axis] != 0 ? axis : CGH_X];
        const double pitch = scene->pitch[axis];
        CGH_TRY(blame("pitch", pitch, cgh_check_pitch(pitch, error), error));
        if (!view->angle)
            continue;
        const double angle = scene->angle[axis] = view->angle[axis];
        CGH_TRY(
            blame("angle", angle, cgh_check_angle(angle, pitch, scene->wavelength, error), error));
    }
    if (view->angle)
        hologram->carrier = cgh_carrier(scene);
    for (size_t i = 0; i < view->distance_count; i++)
        CGH_TRY(blame("distance", view->distances[i],
                      cgh_check_distance(view->distances[i], scene->wavelength, error), error));
    return CGH_OK;
}

static cgh_status replace_encoding(cgh_hologram *hologram, const cgh_view *view, cgh_error *error) {
    cgh_scene *scene = hologram->scene;
    const cgh_raster *raster = &hologram->raster;
    if (view->encoding) {
        const int index = cgh_find_name(cgh_encoding_names, view->encoding);
        if (index < 0)
            return cgh_fail(error, CGH_INVALID, "encoding: found \"%s\"; expected phase or complex",
                            view->encoding);
        scene->encoding = (cgh_encoding)index;
    }
    const bool has_levels = cgh_sample_is_integer(raster->sample);
    if (view->bits)
        scene->bits = view->bits;
    if (view->bits && (view->bits < 1 || !has_levels))
        return cgh_fail(error, CGH_INVALID, "bits: found %d; expected 1 to %d, and integer samples",
                        view->bits, CGH_MOST_BITS);
    if ((scene->encoding == CGH_COMPLEX) != cgh_sample_is_complex(raster->sample) ||
        raster->sample == CGH_UINT32 || (has_levels && scene->bits > raster->bits))
        return cgh_fail(error, CGH_INVALID, "%s: found %d-bit %s samples; expected %s",
                        hologram->path, raster->bits,
                        has_levels                              ? "integer"
                        : cgh_sample_is_complex(raster->sample) ? "complex"
                                                                : "float",
                        scene->encoding == CGH_COMPLEX
                            ? "complex ones, for the complex encoding"
                            : "phases: radians, or levels of up to 16 bits with room for `bits`");
    /* Floats are used as they are stored. */
    if (!has_levels)
        scene->precision = raster->sample == CGH_FLOAT64 || raster->sample == CGH_COMPLEX128
                               ? HIFFT_DOUBLE
                               : HIFFT_SINGLE;
    return CGH_OK;
}

cgh_status cgh_hologram_open(const char *path, const cgh_view *view, cgh_hologram *hologram,
                             cgh_error *error) {
    *hologram = (cgh_hologram){.path = path};
    const cgh_raster *raster = &hologram->raster;
    json_t *recipe;
    CGH_TRY(read_header(path, &hologram->raster, &recipe, error));
    const cgh_status status = recipe ? cgh_recipe_scene(recipe, path, &hologram->scene, error)
                                     : assume_scene(hologram, view, error);
    json_decref(recipe);
    CGH_TRY(status);
    if (cgh_raster_channels(raster) > 1 || raster->has_more_pages)
        return cgh_fail(error, CGH_INVALID,
                        "%s: found colour, alpha or several pages; expected one grey image", path);
    const int64_t *size = hologram->scene->size;
    if (size[CGH_X] != raster->width || size[CGH_Y] != raster->height)
        return cgh_fail(error, CGH_INVALID,
                        "%s: found %" PRId64 " x %" PRId64 " pixels; its recipe expected %" PRId64
                        " x %" PRId64,
                        path, raster->width, raster->height, size[CGH_X], size[CGH_Y]);
    hologram->rows = (cgh_span){0, raster->height};
    CGH_TRY(replace_encoding(hologram, view, error));
    return replace_optics(hologram, view, error);
}

/* A level that would wrap round shows that `bits` is wrong for the file. */
static cgh_status check_levels(const cgh_hologram *hologram, cgh_error *error) {
    const cgh_raster *raster = &hologram->raster;
    const int bits = hologram->scene->bits;
    const int64_t count = bits < raster->bits ? raster->width * raster->height : 0;
    int highest = 0;
    for (int64_t i = 0; i < count; i++) {
        const int level = raster->sample == CGH_UINT8 ? ((const uint8_t *)raster->pixels)[i]
                                                      : ((const uint16_t *)raster->pixels)[i];
        highest = level > highest ? level : highest;
    }
    if (highest >> bits)
        return cgh_fail(error, CGH_INVALID, "%s: found the level %d; expected levels of %d bits",
                        hologram->path, highest, bits);
    return CGH_OK;
}

cgh_status cgh_hologram_load(cgh_hologram *hologram, cgh_error *error) {
    CGH_TRY(cgh_raster_read_pixels(hologram->path, &hologram->raster, error));
    const cgh_raster *raster = &hologram->raster;
    if (cgh_sample_is_integer(raster->sample))
        return check_levels(hologram, error);
    /* One NaN would spread to every pixel. */
    const bool doubles = hologram->scene->precision == HIFFT_DOUBLE;
    const int64_t parts = 1 + cgh_sample_is_complex(raster->sample);
    for (int64_t i = 0; i < raster->width * raster->height * parts; i++) {
        const double value = doubles ? ((const double *)raster->pixels)[i]
                                     : (double)((const float *)raster->pixels)[i];
        if (!isfinite(value))
            return cgh_fail(
                error, CGH_INVALID,
                "%s: found %g at row %" PRId64 ", column %" PRId64 "; expected a finite number",
                hologram->path, value, i / parts / raster->width, i / parts % raster->width);
    }
    return CGH_OK;
}

void cgh_hologram_free(cgh_hologram *hologram) {
    cgh_raster_free(&hologram->raster);
    cgh_scene_destroy(hologram->scene);
}

static int fetch_rows(void *context, int64_t first_row, int64_t count, void *rows, int64_t pitch) {
    const cgh_raster *raster = context;
    const int64_t bytes = cgh_raster_row_bytes(raster);
    for (int64_t row = 0; row < count; row++)
        memcpy((char *)rows + row * pitch, (const char *)raster->pixels + (first_row + row) * bytes,
               (size_t)bytes);
    return 0;
}

static void add_steps(const void *context, cgh_pass *pass, double turns_per_column, int fold) {
    (void)fold; /* always 1: the problem says that it cannot fold */
    const cgh_hologram *hologram = context;
    const cgh_raster *raster = &hologram->raster;
    const cgh_tilt carrier = hologram->carrier;
    const cgh_coding_step step = {
        .tilt = {-carrier.at_origin, turns_per_column - carrier.per_column, -carrier.per_row},
        .sample = raster->sample,
        .levels = 1 << hologram->scene->bits,
        .width = (int32_t)raster->width};
    hifft_pass_fetch(pass->steps, HIFFT_SECOND, cgh_raster_row_bytes(raster), fetch_rows,
                     (void *)raster);
    cgh_pass_apply(pass, CGH_STEP_DECODE, &step, sizeof step);
}

cgh_source cgh_hologram_source(const cgh_hologram *hologram, double distance) {
    return (cgh_source){.distance = -distance,
                        .rows = hologram->rows,
                        .runs = &hologram->rows,
                        .run_count = 1,
                        .add_steps = add_steps,
                        .context = hologram};
}

static cgh_status answer(const json_t *facts, const cgh_options *options, cgh_error *error) {
    /* Fifteen digits show 5.32e-07 as it was typed. */
    char *text = json_dumps(facts, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    if (!text)
        return cgh_out_of_memory(error);
    if (options->message)
        options->message(options->context, CGH_ANSWER, text);
    free(text);
    return CGH_OK;
}

cgh_status cgh_describe(const char *hologram_path, const cgh_options *options, cgh_error *error) {
    cgh_options own;
    CGH_TRY(cgh_read_sized(&own, sizeof own, options, error));
    cgh_raster raster;
    json_t *facts;
    cgh_status status = read_header(hologram_path, &raster, &facts, error);
    if (status == CGH_OK && !facts)
        facts = json_pack("{sn s[II] ss si}", "recipe", "size", (json_int_t)raster.width,
                          (json_int_t)raster.height, "dtype", cgh_npy_types[raster.sample], "bits",
                          raster.bits);
    if (status == CGH_OK)
        status = answer(facts, &own, error);
    json_decref(facts);
    cgh_raster_free(&raster);
    return status;
}
