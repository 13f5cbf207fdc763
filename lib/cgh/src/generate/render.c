#include "render.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "scene/recipe.h"

static cgh_status add_file(cgh_rendering *rendering, const cgh_file *file) {
    if (!file->path)
        return CGH_OK;
    rendering->files[rendering->file_count++] = file;
    return cgh_job_add_input(&rendering->job, file->path);
}

static cgh_status list_files(cgh_rendering *rendering) {
    const cgh_scene *scene = &rendering->scene;
    rendering->files = calloc(
        (size_t)scene->layer_count * CGH_LAYER_FILES + 1 + 2 * (size_t)CGH_RGB, sizeof(cgh_file *));
    if (!rendering->files)
        return cgh_out_of_memory(rendering->job.error);
    for (int i = 0; i < scene->layer_count; i++)
        for (int which = CGH_PICTURE; which >= 0; which--)
            CGH_TRY(add_file(rendering, cgh_layer_file(&scene->layers[i], which)));
    CGH_TRY(add_file(rendering, &scene->point_file));
    for (int colour = 0; colour < scene->colours; colour++) {
        CGH_TRY(add_file(rendering, &scene->slm.lut[colour]));
        CGH_TRY(add_file(rendering, &scene->slm.correction[colour]));
    }
    return cgh_job_add_input(&rendering->job, scene->file);
}

static void choose_geometry(cgh_rendering *rendering, int colour) {
    const cgh_scene *scene = &rendering->scene;
    rendering->job.geometry = cgh_geometry_of(scene, colour, cgh_longest_path(scene));
    cgh_keep_off_axis_band(&rendering->job.geometry, scene, colour);
}

cgh_status cgh_rendering_begin(cgh_rendering *rendering, const cgh_scene *scene, const char *path,
                               const cgh_options *options, cgh_error *error) {
    *rendering = (cgh_rendering){.scene = *scene};
    cgh_layer *layers = rendering->scene.layers =
        calloc((size_t)scene->layer_count + 1, sizeof *layers);
    cgh_job *job = &rendering->job;
    CGH_TRY(cgh_job_begin(job, options, error));
    if (!layers)
        return cgh_out_of_memory(error);
    for (int i = 0; i < scene->layer_count; i++)
        layers[i] = scene->layers[i];
    CGH_TRY(cgh_destination_choose(&rendering->destination, job, scene, path));
    CGH_TRY(list_files(rendering));
    CGH_TRY(cgh_job_protect(job, path));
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
    CGH_TRY(cgh_job_plan(job, path, &rendering->destination.layout));
    return cgh_encoder_begin(&rendering->encoder, &rendering->scene, &rendering->destination,
                             error);
}

static cgh_status hash_files(cgh_rendering *rendering) {
    cgh_job *job = &rendering->job;
    char(*digests)[65] = calloc((size_t)rendering->file_count + 1, sizeof *digests);
    if (!digests)
        return cgh_out_of_memory(job->error);
#pragma omp parallel for schedule(dynamic) num_threads(job->plan.loaders)
    for (int i = 0; i < rendering->file_count; i++)
        cgh_file_sha256(rendering->files[i]->path, digests[i], NULL);
    rendering->inputs = json_array();
    cgh_status status = CGH_OK;
    for (int i = 0; status == CGH_OK && i < rendering->file_count; i++) {
        if (!*digests[i]) /* again, for the reason */
            status = cgh_file_sha256(rendering->files[i]->path, digests[i], job->error);
        if (status == CGH_OK &&
            json_array_append_new(
                rendering->inputs,
                json_pack("{ss ss}", "file", rendering->files[i]->name, "sha256", digests[i])))
            status = cgh_out_of_memory(job->error);
    }
    free(digests);
    return status;
}

static cgh_status open_destination(cgh_rendering *rendering) {
    const int64_t *grid = rendering->job.geometry.grid;
    json_t *findings = json_pack(
        "{s[II] so sO}", "working_size", (json_int_t)grid[CGH_X], (json_int_t)grid[CGH_Y],
        "distances", cgh_objects_distances(&rendering->objects), "inputs", rendering->inputs);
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
    choose_geometry(rendering, colour);
    cgh_objects_choose_colour(&rendering->objects, colour);
    const cgh_source *sources = rendering->objects.sources;
    const cgh_sink measuring = cgh_measuring_sink(encoder);
    const bool measures = cgh_encoder_measures(&rendering->scene);
    if (colour == 0) {
        CGH_TRY(cgh_job_allocate(job));
        CGH_TRY(cgh_rehearse(job, sources, &measuring, measures, (size_t)rendering->scene.colours));
    }
    if (measures)
        CGH_TRY(cgh_propagate(job, sources, &measuring));
    cgh_encoder_settle(encoder, colour);
    if (!rendering->destination.is_assembled)
        CGH_TRY(open_destination(rendering));
    const cgh_sink sink = cgh_encoding_sink(encoder);
    const cgh_status status = (measures ? cgh_deliver_again : cgh_propagate)(job, sources, &sink);
    CGH_TRY(cgh_destination_check(&rendering->destination)); /* the cause, if it stopped the pass */
    return status;
}

static cgh_status optimize_colour(cgh_rendering *rendering, int colour) {
    choose_geometry(rendering, colour);
    cgh_objects_choose_colour(&rendering->objects, colour);
    cgh_encoder_settle(&rendering->encoder, colour);
    CGH_TRY(cgh_optimizer_run(rendering->optimizer, &rendering->encoder, colour));
    if (!rendering->destination.is_assembled)
        CGH_TRY(open_destination(rendering));
    const cgh_sink sink = cgh_encoding_sink(&rendering->encoder);
    const cgh_status status = cgh_optimizer_deliver(rendering->optimizer, &sink);
    CGH_TRY(cgh_destination_check(&rendering->destination));
    return status;
}

cgh_status cgh_rendering_run(cgh_rendering *rendering) {
    cgh_job *job = &rendering->job;
    cgh_destination *destination = &rendering->destination;
    if (job->options.dry_run)
        return cgh_job_publish(job, NULL, 0);
    CGH_TRY(cgh_objects_load(&rendering->objects));
    CGH_TRY(hash_files(rendering));
    cgh_job_charge(job, CGH_STAGE_READ);
    CGH_TRY(cgh_job_progress(job, 0));
    CGH_TRY(cgh_destination_allocate(destination));
    for (int colour = 0; colour < rendering->scene.colours; colour++)
        CGH_TRY((rendering->optimizer ? optimize_colour : render_colour)(rendering, colour));
    if (destination->is_assembled)
        CGH_TRY(open_destination(rendering));
    CGH_TRY(cgh_destination_publish(destination));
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
    json_decref(rendering->inputs);
    free(rendering->files);
    free(rendering->scene.layers);
    cgh_job_end(&rendering->job);
}

cgh_status cgh_render(const cgh_scene *scene, const char *output_path, const cgh_options *options,
                      cgh_error *error) {
    cgh_rendering rendering;
    cgh_status status = cgh_rendering_begin(&rendering, scene, output_path, options, error);
    if (status == CGH_OK)
        status = cgh_rendering_run(&rendering);
    cgh_rendering_end(&rendering);
    return status;
}
