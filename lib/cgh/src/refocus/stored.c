/* Moves a hologram's levels between files and memory. */
#include <stdlib.h>

#include "hologram.h"
#include "render/mask_order.h"
#include "scene/recipe.h"

/* Another program's hologram keeps its channels. */
static cgh_array shape_of(const cgh_opened *hologram) {
    const cgh_raster *raster = &hologram->raster;
    if (hologram->recipe)
        return cgh_levels_array(hologram->scene, raster->sample);
    cgh_array array = cgh_array_of(raster->sample);
    cgh_add_page_axes(&array, 1, raster->height, raster->width);
    if (cgh_raster_channels(raster) > 1)
        cgh_add_axis(&array, cgh_raster_channels(raster));
    return array;
}

static cgh_status copy_page(cgh_opened *hologram, int page, char *levels, cgh_error *error) {
    cgh_raster *raster = &hologram->raster;
    const int colour = raster->colours > 1 ? page % hologram->scene->colours : 0;
    if (colour == 0)
        CGH_TRY(cgh_opened_load(hologram, page, NULL, error));
    const int64_t channels = cgh_raster_channels(raster), bytes = cgh_sample_bytes(raster->sample),
                  step = hologram->recipe ? channels : 1, count = raster->width * channels / step;
    const cgh_array row = cgh_array_of(raster->sample);
    void *buffer = malloc((size_t)cgh_raster_row_bytes(raster));
    if (!buffer)
        return cgh_out_of_memory(error);
    for (int64_t y = 0; y < raster->height; y++)
        cgh_convert_spaced_numbers(cgh_array_type(&row),
                                   (const char *)cgh_raster_row(raster, y, buffer) + colour * bytes,
                                   step * bytes, count, raster->sample,
                                   levels + (page * raster->height + y) * count * bytes, bytes);
    free(buffer);
    return cgh_raster_check(raster, error);
}

static cgh_status read_levels(cgh_opened *hologram, cgh_result *levels, cgh_caller *caller) {
    const int pages = cgh_page_count(hologram->scene);
    CGH_TRY(cgh_result_provide(levels, shape_of(hologram), false, caller->error));
    for (int page = 0; page < pages; page++) {
        CGH_TRY(copy_page(hologram, page, levels->on_host, caller->error));
        CGH_TRY(cgh_tell_progress(caller, (page + 1.0) / pages));
    }
    return CGH_OK;
}

/* Neither call has a plan to show or to report. */
static cgh_status begin(cgh_opened *hologram, const cgh_hologram *given, const cgh_caller *caller) {
    const cgh_options *options = &caller->options;
    CGH_TRY(cgh_check_alone(caller, false));
    if (options->dry_run || options->report_path || options->sends_report)
        return cgh_fail(caller->error, CGH_INVALID, "this call takes no %s",
                        CGH_NAME(caller, options->dry_run       ? "dry_run"
                                         : options->report_path ? "report_path"
                                                                : "sends_report"));
    return cgh_open_hologram(given, caller, hologram);
}

cgh_status cgh_hologram_read(const cgh_hologram *hologram, cgh_array *levels,
                             const cgh_options *options, cgh_error *error) {
    cgh_caller caller;
    cgh_opened opened = {0};
    cgh_result result = {.array = levels};
    cgh_status status = cgh_caller_begin(&caller, options, error);
    if (status == CGH_OK)
        status = begin(&opened, hologram, &caller);
    if (status == CGH_OK)
        status = read_levels(&opened, &result, &caller);
    if (status == CGH_OK && opened.recipe)
        status =
            cgh_send_json(&caller.options, CGH_ANSWER, opened.recipe, JSON_ENSURE_ASCII, error);
    cgh_opened_free(&opened);
    cgh_caller_end(&caller);
    return cgh_result_end(&result, status, error);
}

/* ---- Saving ---- */

/* A file would show a level beyond the recipe's bits as some other level. */
static cgh_status check_levels(const cgh_opened *hologram, const cgh_array *levels,
                               cgh_error *error) {
    const cgh_sample sample = hologram->raster.sample;
    const int bits = hologram->scene->bits;
    const int64_t count = cgh_sample_is_integer(sample) && bits < 8 * cgh_sample_bytes(sample)
                              ? cgh_array_count(levels)
                              : 0;
    for (int64_t i = 0; i < count; i++)
        if (cgh_sample_at(sample, levels->data, i) >= 1 << bits)
            return cgh_fail(error, CGH_INVALID, "%s: found %g; expected levels of %d bits",
                            hologram->path, cgh_sample_at(sample, levels->data, i), bits);
    return CGH_OK;
}

typedef struct saving {
    cgh_job job;
    cgh_opened hologram;
    cgh_array copy; /* of the levels, unless they can be used where they lie */
    cgh_destination destination;
    char *recipe;
} saving;

static cgh_status save(saving *state, const cgh_hologram *given, const char *path) {
    cgh_job *job = &state->job;
    cgh_opened *hologram = &state->hologram;
    cgh_destination *destination = &state->destination;
    cgh_error *error = job->caller.error;
    CGH_TRY(begin(hologram, given, &job->caller));
    if (!hologram->recipe)
        return cgh_fail(error, CGH_INVALID, "%s: it has no recipe to save it with", hologram->path);
    CGH_TRY(cgh_check_recipe_type(hologram, error));
    CGH_TRY(cgh_destination_choose(destination, job, hologram->scene, (cgh_target){.path = path}));
    const cgh_array *levels = &hologram->levels;
    if (!hologram->raster.is_bound || cgh_raster_channels(&hologram->raster) > 1 ||
        !cgh_is_gapless(levels)) {
        levels = &state->copy;
        CGH_TRY(read_levels(hologram, &(cgh_result){.array = &state->copy}, &job->caller));
    }
    CGH_TRY(check_levels(hologram, levels, error));
    if (!cgh_record_mask(destination, hologram->recipe) ||
        !(state->recipe = cgh_json_dump(hologram->recipe, JSON_ENSURE_ASCII)))
        return cgh_out_of_memory(error);
    destination->is_assembled = true;
    destination->pixels.memory = levels->data;
    CGH_TRY(cgh_job_claim(job, path, &destination->layout));
    CGH_TRY(cgh_destination_open(destination, state->recipe));
    return cgh_destination_publish(destination);
}

cgh_status cgh_hologram_save(const cgh_hologram *hologram, const char *output_path,
                             const cgh_options *options, cgh_error *error) {
    saving state = {.copy.struct_size = sizeof state.copy};
    cgh_status status = cgh_job_begin(&state.job, options, error);
    if (status == CGH_OK)
        status = save(&state, hologram, output_path);
    cgh_destination_close(&state.destination);
    free(state.recipe);
    cgh_array_free(&state.copy);
    cgh_opened_free(&state.hologram);
    cgh_job_end(&state.job);
    return status;
}
