#include "render.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "job/ranks.h"
#include "scene/recipe.h"

static cgh_status list_files(cgh_rendering *rendering) {
    cgh_scene *scene = &rendering->scene;
    const int most = cgh_scene_file_count(scene);
    rendering->files = calloc((size_t)most, sizeof(cgh_file *));
    rendering->digests = calloc((size_t)most, sizeof(cgh_digest));
    if (!rendering->files || !rendering->digests)
        return cgh_out_of_memory(rendering->job.error);
    for (int i = 0; i < most; i++) {
        const cgh_file *file = cgh_scene_file(scene, i);
        if (file->path)
            rendering->files[rendering->file_count++] = file;
        if (file->path && !file->bound.pixels)
            CGH_TRY(cgh_job_add_input(&rendering->job, file->path));
    }
    return cgh_job_add_input(&rendering->job, scene->file);
}

static void choose_geometry(cgh_rendering *rendering, int colour) {
    const cgh_scene *scene = &rendering->scene;
    rendering->job.geometry = cgh_geometry_of(scene, colour, cgh_longest_path(scene));
    cgh_keep_off_axis_band(&rendering->job.geometry, scene, colour);
}

/* All that decides the result, but for the inputs' contents. NULL when there is no memory. */
static json_t *request_json(const cgh_rendering *rendering) {
    const cgh_options *options = &rendering->job.options;
    return json_pack("[o I i]", cgh_scene_json(&rendering->scene), (json_int_t)options->tile,
                     options->schedule);
}

static cgh_status find_earlier_run(cgh_rendering *rendering) {
    cgh_job *job = &rendering->job;
    const char *path = rendering->destination.path;
    job->problem.keeps_progress = job->options.resume && job->ranks->count == 1;
    if (!job->options.resume || !path)
        return CGH_OK;
    cgh_digest request;
    CGH_TRY(cgh_json_digest(request_json(rendering), &request, job->error));
    return cgh_journal_find(job, path, request);
}

cgh_status cgh_rendering_begin(cgh_rendering *rendering, const cgh_scene *scene, cgh_target target,
                               const cgh_options *options, cgh_error *error) {
    *rendering = (cgh_rendering){.scene = *scene};
    cgh_layer *layers = rendering->scene.layers =
        calloc((size_t)scene->layer_count + 1, sizeof *layers);
    cgh_job *job = &rendering->job;
    CGH_TRY(cgh_job_begin(job, options, error));
    if (!layers)
        return cgh_out_of_memory(error);
    if (target.buffer)
        CGH_TRY(cgh_job_run_alone(job, false));
    for (int i = 0; i < scene->layer_count; i++)
        layers[i] = scene->layers[i];
    CGH_TRY(cgh_destination_choose(&rendering->destination, job, scene, target));
    CGH_TRY(list_files(rendering));
    CGH_TRY(cgh_job_protect(job, target.path));
    CGH_TRY(cgh_objects_survey(&rendering->objects, job, &rendering->scene));
    cgh_job_charge(job, CGH_STAGE_READ);

    cgh_problem *problem = &job->problem;
    for (int colour = 0; colour < scene->colours; colour++) {
        choose_geometry(rendering, colour);
        problem->lit_columns = cgh_max(problem->lit_columns,
                                       cgh_lit_columns(&job->geometry, rendering->objects.nearest));
    }
    problem->precision = scene->precision;
    problem->output_rows = scene->size[CGH_Y];
    problem->colours = scene->colours;
    problem->input_files = rendering->file_count;
    problem->held_bytes += cgh_encoder_bytes(scene);
    if (scene->optimize.method != CGH_DIRECT)
        CGH_TRY(cgh_optimizer_create(&rendering->objects, &rendering->optimizer));
    CGH_TRY(find_earlier_run(rendering));
    CGH_TRY(cgh_job_plan(job, target.path, &rendering->destination.layout));
    return cgh_encoder_begin(&rendering->encoder, &rendering->scene, &rendering->destination,
                             error);
}

/* Images are decoded first, since they take longer than hashing. A buffer's recipe has no hashes.
 */
static cgh_status read_input(void *context, int64_t index, cgh_error *error) {
    cgh_rendering *rendering = context;
    os_lock(&rendering->lock);
    const bool is_cancelled = cgh_job_is_cancelled(&rendering->job, 0);
    os_unlock(&rendering->lock);
    if (is_cancelled)
        return cgh_fail(error, CGH_CANCELLED, "cancelled");
    const int64_t file = index - (int64_t)rendering->scene.layer_count * CGH_LAYER_FILES;
    if (file < 0)
        return cgh_objects_load_file(&rendering->objects, (int)index, error);
    return rendering->destination.path
               ? cgh_file_digest(rendering->files[file], &rendering->digests[file], error)
               : CGH_OK;
}

static cgh_status read_inputs(cgh_rendering *rendering) {
    cgh_job *job = &rendering->job;
    CGH_TRY(cgh_objects_allocate(&rendering->objects));
    CGH_TRY(cgh_for_each(job->machine.threads, job->plan.loaders,
                         rendering->scene.layer_count * CGH_LAYER_FILES + rendering->file_count,
                         read_input, rendering, job->error));
    cgh_job_charge(job, CGH_STAGE_READ);
    return cgh_job_progress(job, 0);
}

json_t *cgh_rendering_inputs(const cgh_rendering *rendering) {
    json_t *inputs = json_array();
    for (int i = 0; rendering->destination.path && i < rendering->file_count; i++)
        inputs = cgh_appended(inputs, json_pack("{ss ss}", "file", rendering->files[i]->name,
                                                "sha256", rendering->digests[i].text));
    return inputs;
}

static cgh_status prepare_pieces(cgh_rendering *rendering) {
    cgh_job *job = &rendering->job;
    cgh_destination_settle(&rendering->destination);
    if (job->ranks->count > 1)
        CGH_TRY(cgh_ranks_agree(
            job, json_pack("[o o o]", request_json(rendering), cgh_rendering_inputs(rendering),
                           cgh_text_json(os_base_name(rendering->destination.path)))));
    return cgh_journal_open(
        job, &(cgh_journal_parts){.inputs = rendering->files,
                                  .digests = rendering->digests,
                                  .input_count = rendering->file_count,
                                  .state = rendering->encoder.state,
                                  .state_bytes = rendering->encoder.state_bytes,
                                  .result_is_output = !rendering->destination.is_assembled});
}

static cgh_status open_destination(cgh_rendering *rendering) {
    const int64_t *grid = rendering->job.geometry.grid;
    json_t *findings =
        json_pack("{s[II] so so}", "working_size", (json_int_t)grid[CGH_X], (json_int_t)grid[CGH_Y],
                  "distances", cgh_objects_distances(&rendering->objects), "inputs",
                  cgh_rendering_inputs(rendering));
    const bool recorded = cgh_encoder_record(&rendering->encoder, findings);
    char *recipe = cgh_recipe_text(&rendering->scene, findings);
    const cgh_status status = recorded && recipe
                                  ? cgh_destination_open(&rendering->destination, recipe)
                                  : cgh_out_of_memory(rendering->job.error);
    free(recipe);
    return status;
}

static cgh_status render_colour(cgh_rendering *rendering, int colour) {
    cgh_job *job = &rendering->job;
    cgh_encoder *encoder = &rendering->encoder;
    const cgh_source *sources = rendering->objects.sources;
    const cgh_sink measuring = cgh_measuring_sink(encoder);
    const bool measures = cgh_encoder_measures(&rendering->scene);
    if (colour == 0)
        CGH_TRY(cgh_rehearse(job, sources, &measuring, measures, (size_t)rendering->scene.colours));
    if (measures)
        CGH_TRY(cgh_propagate(job, sources, &measuring));
    CGH_TRY(cgh_encoder_settle(encoder));
    if (!rendering->destination.is_assembled)
        CGH_TRY(open_destination(rendering));
    const cgh_sink sink = cgh_encoding_sink(encoder);
    const cgh_status status = (measures ? cgh_deliver_again : cgh_propagate)(job, sources, &sink);
    CGH_TRY(cgh_destination_check(&rendering->destination)); /* the cause, if it stopped the pass */
    return status;
}

static cgh_status optimize_colour(cgh_rendering *rendering, int colour) {
    CGH_TRY(cgh_optimizer_run(rendering->optimizer, &rendering->encoder, colour));
    if (!rendering->destination.is_assembled)
        CGH_TRY(open_destination(rendering));
    const cgh_sink sink = cgh_encoding_sink(&rendering->encoder);
    const cgh_status status = cgh_optimizer_deliver(rendering->optimizer, &sink);
    CGH_TRY(cgh_destination_check(&rendering->destination));
    return status;
}

static cgh_status compute(cgh_rendering *rendering) {
    CGH_TRY(cgh_job_start(&rendering->job));
    cgh_status status = cgh_objects_start(&rendering->objects);
    for (int colour = 0; status == CGH_OK && colour < rendering->scene.colours; colour++) {
        choose_geometry(rendering, colour);
        cgh_objects_choose_colour(&rendering->objects, colour);
        cgh_encoder_choose_colour(&rendering->encoder, colour);
        status = (rendering->optimizer ? optimize_colour : render_colour)(rendering, colour);
    }
    cgh_optimizer_stop(rendering->optimizer);
    cgh_objects_stop(&rendering->objects);
    cgh_job_stop(&rendering->job, status);
    CGH_TRY(cgh_objects_check(&rendering->objects)); /* the cause, if it stopped a pass */
    return status;
}

cgh_status cgh_rendering_run(cgh_rendering *rendering) {
    cgh_job *job = &rendering->job;
    cgh_destination *destination = &rendering->destination;
    if (job->options.dry_run)
        return cgh_job_publish(job, NULL, 0);
    CGH_TRY(read_inputs(rendering));
    CGH_TRY(prepare_pieces(rendering));
    CGH_TRY(cgh_destination_allocate(destination));
    CGH_TRY(compute(rendering));
    CGH_TRY(cgh_journal_drop_matrices(job));
    if (destination->is_assembled)
        CGH_TRY(open_destination(rendering));
    CGH_TRY(cgh_destination_publish(destination));
    if (destination->path)
        cgh_job_say(job, CGH_NOTE, "wrote %s%s, %" PRId64 " x %" PRId64 ", in %.2f s",
                    destination->path, job->options.tile ? ".tiles.json and its tiles" : "",
                    destination->layout.width, destination->layout.height,
                    job->stage_started - job->started);
    return CGH_OK;
}

void cgh_rendering_end(cgh_rendering *rendering) {
    cgh_destination_close(&rendering->destination);
    cgh_optimizer_destroy(rendering->optimizer);
    cgh_encoder_free(&rendering->encoder);
    cgh_objects_free(&rendering->objects);
    free(rendering->digests);
    free(rendering->files);
    free(rendering->scene.layers);
    cgh_job_end(&rendering->job);
}

static cgh_status render(const cgh_scene *scene, cgh_target target, const cgh_options *options,
                         cgh_error *error) {
    cgh_rendering rendering;
    cgh_error cause = {""};
    cgh_status status = cgh_rendering_begin(&rendering, scene, target, options, &cause);
    if (status == CGH_OK)
        status = cgh_rendering_run(&rendering);
    cgh_rendering_end(&rendering);
    hifft_ranks *ranks = rendering.job.options.ranks;
    if (ranks)
        status = (cgh_status)hifft_ranks_conclude(ranks, (int)status, cause.message, sizeof cause);
    return status == CGH_OK ? CGH_OK : cgh_fail(error, status, "%s", cause.message);
}

cgh_status cgh_render(const cgh_scene *scene, const char *output_path, const cgh_options *options,
                      cgh_error *error) {
    return render(scene, (cgh_target){.path = output_path}, options, error);
}

int64_t cgh_scene_bytes(const cgh_scene *scene) {
    return scene->size[CGH_X] * scene->size[CGH_Y] * scene->colours *
           cgh_sample_bytes(cgh_hologram_sample(scene));
}

cgh_status cgh_render_to_memory(const cgh_scene *scene, void *buffer, int64_t buffer_bytes,
                                const cgh_options *options, cgh_error *error) {
    if (!buffer || buffer_bytes < cgh_scene_bytes(scene))
        return cgh_fail(error, CGH_INVALID, "expected a buffer of %" PRId64 " bytes or more",
                        cgh_scene_bytes(scene));
    return render(scene, (cgh_target){.buffer = buffer}, options, error);
}
