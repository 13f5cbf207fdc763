#include "hologram.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "formats/layout.h"
#include "formats/npy.h"
#include "scene/recipe.h"

static cgh_status read_header(const char *path, int64_t memory, cgh_raster *raster, json_t **recipe,
                              cgh_error *error) {
    *recipe = NULL;
    *raster = (cgh_raster){0};
    if (!path)
        return cgh_refuse_null(error, "`hologram_path`");
    if (cgh_mask_format_of(path))
        return cgh_fail(error, CGH_INVALID,
                        "%s: a mask file is not read back; render the same scene to a .tif, which "
                        "has the same levels, and use that",
                        path);
    /* Subframes are found by the name that they were rendered to, too. */
    const os_path first = cgh_numbered_path(path, 0);
    path = !os_exists(path) && os_exists(first.text) ? first.text : path;
    CGH_TRY(cgh_raster_survey(&(cgh_file){.path = (char *)path, .use = CGH_FOR_HOLOGRAM}, raster,
                              error));
    return cgh_recipe_find(path, raster->text, memory, recipe, error);
}

static cgh_status assume_scene(cgh_opened *hologram, cgh_error *error) {
    const cgh_raster *raster = &hologram->raster;
    cgh_scene *scene = hologram->scene = cgh_scene_create(hologram->path);
    if (!scene)
        return cgh_out_of_memory(error);
    scene->size[CGH_X] = raster->width;
    scene->size[CGH_Y] = raster->height;
    scene->encoding = cgh_sample_is_complex(raster->sample) ? CGH_COMPLEX : CGH_PHASE;
    scene->bits = (int)cgh_min(raster->bits, CGH_MOST_BITS);
    return CGH_OK;
}

os_path cgh_subframe_path(const cgh_opened *hologram, int subframe) {
    return *hologram->unnumbered.text ? cgh_numbered_path(hologram->unnumbered.text, subframe)
                                      : os_path_with(hologram->path, "");
}

/* Finds the other files of a numbered set, and checks that one run made them all. */
static cgh_status find_subframes(cgh_opened *hologram, const cgh_caller *caller) {
    const size_t number_length = strlen("-0001");
    hologram->unnumbered = os_path_with(hologram->path, "");
    char *name = hologram->unnumbered.text, *dot = strrchr(name, '.');
    if (os_exists(name) && dot && (size_t)(dot - name) >= number_length &&
        *(dot - number_length) == '-')
        memmove(dot - number_length, dot, strlen(dot) + 1);
    cgh_status status = CGH_OK;
    for (int subframe = 0; status == CGH_OK && subframe < hologram->scene->subframes; subframe++) {
        const os_path path = cgh_subframe_path(hologram, subframe);
        cgh_raster header;
        json_t *recipe;
        status = read_header(path.text, caller->options.memory, &header, &recipe, caller->error);
        if (status == CGH_OK && !json_equal(recipe, hologram->recipe))
            status = cgh_fail(caller->error, CGH_INVALID, "%s: found another recipe", path.text);
        json_decref(recipe);
        cgh_raster_free(&header);
    }
    if (status != CGH_OK)
        cgh_add_context(caller->error, "%s: it is one of %d subframes", hologram->path,
                        hologram->scene->subframes);
    return status;
}

cgh_status cgh_opened_load(cgh_opened *hologram, int page, const char *scratch, cgh_error *error) {
    cgh_raster *raster = &hologram->raster;
    const int subframe = page / hologram->scene->colours;
    const bool is_numbered = *hologram->unnumbered.text;
    hologram->loaded = cgh_subframe_path(hologram, subframe);
    const cgh_file file = {
        .path = hologram->loaded.text, .array = hologram->levels, .use = CGH_FOR_HOLOGRAM};
    if (is_numbered) {
        cgh_raster_free(raster);
        CGH_TRY(cgh_raster_survey(&file, raster, error));
    }
    return cgh_raster_load(&file,
                           is_numbered           ? 0
                           : raster->colours > 1 ? subframe
                                                 : page,
                           scratch, raster, error);
}

/* Once there is a header, and any recipe. */
static cgh_status find_scene(cgh_opened *hologram, const cgh_caller *caller) {
    cgh_error *error = caller->error;
    const char *path = hologram->path;
    const cgh_raster *raster = &hologram->raster;
    CGH_TRY(hologram->recipe ? cgh_recipe_scene(hologram->recipe, path, &hologram->scene, error)
                             : assume_scene(hologram, error));
    const int colours = hologram->scene->colours;
    const int pages = hologram->scene->subframes * (raster->colours > 1 ? 1 : colours);
    if (hologram->scene->subframes > 1 && raster->pages == 1 && !hologram->levels.data)
        CGH_TRY(find_subframes(hologram, caller));
    else if (hologram->scene->subframes > 1 && raster->pages != pages)
        return cgh_fail(error, CGH_INVALID, "%s: found %d pages; its recipe expected %d", path,
                        raster->pages, pages);
    else if (raster->pages != pages)
        return cgh_fail(error, CGH_INVALID, "%s: found the wrong number of pages; expected %s",
                        path, colours > 1 ? "RGB or three pages" : "one grey image");
    if (cgh_sample_is_complex(raster->sample) && cgh_raster_channels(raster) > 1)
        return cgh_fail(error, CGH_INVALID, "%s: found several complex channels; expected one",
                        path);
    const int64_t *size = hologram->scene->size;
    if (size[CGH_X] != raster->width || size[CGH_Y] != raster->height)
        return cgh_fail(error, CGH_INVALID,
                        "%s: found %" PRId64 " x %" PRId64 " pixels; its recipe expected %" PRId64
                        " x %" PRId64,
                        path, raster->width, raster->height, size[CGH_X], size[CGH_Y]);
    return CGH_OK;
}

cgh_status cgh_check_recipe_type(const cgh_opened *hologram, cgh_error *error) {
    const cgh_sample sample = cgh_hologram_sample(hologram->scene);
    return hologram->raster.sample == sample
               ? CGH_OK
               : cgh_fail(error, CGH_INVALID, "%s: its recipe expected the dtype '%s'",
                          hologram->path, cgh_array_of(sample).dtype);
}

static cgh_status open_levels(cgh_opened *hologram, const char *recipe, const cgh_caller *caller) {
    CGH_TRY(cgh_raster_survey(&(cgh_file){.path = (char *)hologram->path,
                                          .array = hologram->levels,
                                          .use = CGH_FOR_HOLOGRAM},
                              &hologram->raster, caller->error));
    if (recipe)
        CGH_TRY(cgh_recipe_parse(hologram->path, recipe, caller->options.memory, &hologram->recipe,
                                 caller->error));
    if (recipe && !hologram->recipe)
        return cgh_fail(caller->error, CGH_INVALID,
                        "%s: expected a recipe as a rendering gives it, or none", hologram->path);
    CGH_TRY(find_scene(hologram, caller));
    /* Any other numbers would be taken for radians. */
    return recipe ? cgh_check_recipe_type(hologram, caller->error) : CGH_OK;
}

cgh_status cgh_open_field(const cgh_array *field, cgh_caller *caller, cgh_opened *hologram) {
    *hologram = (cgh_opened){.path = "the field", .levels = *field};
    CGH_TRY(open_levels(hologram, NULL, caller));
    const bool stays = field->on_gpu && hologram->raster.is_bound && cgh_may_stay_on_gpu(caller);
    cgh_stay_on_gpu_if(caller, stays);
    if (!stays)
        return cgh_bring_to_host(&hologram->levels, &hologram->copy, caller->error);
    hologram->gpu_rows = (hifft_gpu_rows){field->data, 0, field->strides[0], field->stream};
    return CGH_OK;
}

cgh_status cgh_open_hologram(const cgh_hologram *given, const cgh_caller *caller,
                             cgh_opened *hologram) {
    cgh_error *error = caller->error;
    cgh_hologram own;
    *hologram = (cgh_opened){0};
    CGH_TRY(cgh_read_sized(&own, sizeof own, given, error));
    if (!own.path == !own.levels || (own.path && own.recipe))
        return cgh_fail(error, CGH_INVALID,
                        "expected a hologram with a path, or else with levels and any recipe");
    hologram->path = own.path ? own.path : "the hologram";
    if (own.levels) {
        CGH_TRY(cgh_take_array(own.levels, hologram->path, &hologram->levels, error));
        CGH_TRY(cgh_bring_to_host(&hologram->levels, &hologram->copy, error));
        return open_levels(hologram, own.recipe, caller);
    }
    CGH_TRY(
        read_header(own.path, caller->options.memory, &hologram->raster, &hologram->recipe, error));
    return find_scene(hologram, caller);
}

void cgh_opened_free(cgh_opened *hologram) {
    cgh_raster_free(&hologram->raster);
    cgh_scene_destroy(hologram->scene);
    json_decref(hologram->recipe);
    free(hologram->copy);
}

cgh_status cgh_describe(const char *hologram_path, const cgh_options *options, cgh_error *error) {
    cgh_options own;
    CGH_TRY(cgh_read_sized(&own, sizeof own, options, error));
    cgh_raster raster = {0};
    json_t *facts = NULL;
    if (hologram_path && cgh_mask_format_of(hologram_path) && os_exists(hologram_path))
        CGH_TRY(cgh_recipe_find(hologram_path, NULL, own.memory, &facts, error));
    cgh_status status =
        facts ? CGH_OK : read_header(hologram_path, own.memory, &raster, &facts, error);
    if (status == CGH_OK && !facts)
        facts = json_pack("{sn s[II] ss si}", "recipe", "size", (json_int_t)raster.width,
                          (json_int_t)raster.height, "dtype", cgh_npy_types[raster.sample], "bits",
                          raster.bits);
    json_object_del(facts, "slm_tables"); /* pages of digits */
    json_object_del(facts, "beam_table");
    /* Fifteen digits show 5.32e-07 as it was typed. */
    if (status == CGH_OK)
        status =
            cgh_send_json(&own, CGH_ANSWER, facts, JSON_INDENT(2) | JSON_REAL_PRECISION(15), error);
    json_decref(facts);
    cgh_raster_free(&raster);
    return status;
}
