#include "render.h"

#include <inttypes.h>
#include <stdlib.h>

#include "job/schedule.h"

/* A layer's keys, steps and part of the recipe. */
enum { LAYER_RECORD_BYTES = 8 << 10 };

static cgh_status choose_layout(cgh_rendering *rendering) {
    const cgh_scene *scene = rendering->scene;
    cgh_job *job = &rendering->job;
    cgh_layout *layout = &rendering->layout;
    *layout = (cgh_layout){.width = scene->size[CGH_X],
                           .height = scene->size[CGH_Y],
                           .pages = 1,
                           .sample = scene->bits > 8 ? CGH_UINT16 : CGH_UINT8,
                           .bilevel = scene->encoding == CGH_PHASE && scene->bits == 1,
                           .pitch = {scene->pitch[CGH_X], scene->pitch[CGH_Y]}};
    if (rendering->path)
        CGH_TRY(cgh_format_of(rendering->path, &layout->format, job->error));
    else if (!job->options.dry_run)
        return cgh_fail(job->error, CGH_INVALID, "expected the name of an output file");
    if (scene->encoding != CGH_COMPLEX)
        return CGH_OK;
    if (layout->format == CGH_PNG)
        return cgh_fail(job->error, CGH_INVALID,
                        "%s: encoding: found \"complex\", which a PNG cannot hold; expected an "
                        "output that ends in .tif or .npy",
                        scene->file);
    layout->sample = scene->precision == HIFFT_DOUBLE ? CGH_COMPLEX128 : CGH_COMPLEX64;
    if (scene->bits_given)
        cgh_job_say(job, CGH_WARNING,
                    "%s: bits: a complex field is stored as floats, not in %d bits", scene->file,
                    scene->bits);
    return CGH_OK;
}

static cgh_status blame_layer(const cgh_rendering *rendering, int layer, cgh_status status) {
    if (status != CGH_OK)
        cgh_add_context(rendering->job.error, "%s: layers.%d.image", rendering->scene->file, layer);
    return status;
}

static void warn_about_layer(cgh_rendering *rendering, int layer, const char *text) {
    cgh_job_say(&rendering->job, CGH_WARNING, "%s: layers.%d: %s %s", rendering->scene->file, layer,
                rendering->scene->layers[layer].image, text);
}

static cgh_status survey_layer(cgh_rendering *rendering, int index) {
    const cgh_layer *layer = &rendering->scene->layers[index];
    cgh_layer_image *image = &rendering->images[index];
    cgh_job *job = &rendering->job;
    CGH_TRY(cgh_job_protect(job, rendering->path, layer->path));
    CGH_TRY(blame_layer(rendering, index,
                        cgh_layer_survey(rendering->scene, layer, image, job->error)));
    const cgh_placement *x = &image->placement[CGH_X], *y = &image->placement[CGH_Y];
    if (x->is_cut || y->is_cut)
        warn_about_layer(rendering, index, "reaches outside the hologram, and is cut");
    if (image->raster.has_more_pages)
        warn_about_layer(rendering, index, "has several pages; the first is used");

    cgh_problem *problem = &job->problem;
    problem->tallest_source = cgh_max(problem->tallest_source, image->rows.count);
    problem->source_rows += (double)image->rows.count;
    problem->source_pixels += (double)x->covered.count * (double)y->covered.count;
    problem->held_bytes += (double)image->table_bytes + LAYER_RECORD_BYTES;
    problem->uploaded_bytes += (double)image->table_bytes;
    problem->loading_bytes = fmax(problem->loading_bytes, cgh_layer_loading_bytes(image));
    return CGH_OK;
}

cgh_status cgh_rendering_begin(cgh_rendering *rendering, const cgh_scene *scene, const char *path,
                               const cgh_options *options, cgh_error *error) {
    *rendering = (cgh_rendering){.scene = scene, .path = path};
    cgh_job *job = &rendering->job;
    CGH_TRY(cgh_job_begin(job, options, error));
    CGH_TRY(choose_layout(rendering));
    CGH_TRY(cgh_job_protect(job, path, scene->file));
    const size_t count = (size_t)scene->layer_count;
    rendering->images = calloc(count, sizeof *rendering->images);
    rendering->gpu_tables = calloc(count, sizeof *rendering->gpu_tables);
    rendering->inputs = calloc(count, sizeof *rendering->inputs);
    if (!rendering->images || !rendering->gpu_tables || !rendering->inputs)
        return cgh_out_of_memory(error);

    double nearest = HUGE_VAL;
    for (int i = 0; i < scene->layer_count; i++) {
        CGH_TRY(survey_layer(rendering, i));
        nearest = fmin(nearest, fabs(scene->layers[i].distance));
    }
    cgh_job_charge(job, CGH_STAGE_READ);
    job->geometry = cgh_geometry_of(scene, cgh_longest_path(scene), true);
    job->problem.precision = scene->precision;
    job->problem.lit_columns = cgh_lit_columns(&job->geometry, nearest);
    job->problem.output_rows = scene->size[CGH_Y];
    job->problem.source_count = scene->layer_count;
    job->problem.can_fold = true;
    return cgh_job_plan(job, path, &rendering->layout);
}

static cgh_status load_layer(cgh_rendering *rendering, int index, cgh_error *error) {
    cgh_layer_image *image = &rendering->images[index];
    rendering->inputs[index].values = image->values;
    CGH_TRY(cgh_layer_load(image, error));
    return cgh_file_sha256(image->layer->path, rendering->inputs[index].sha256, error);
}

static cgh_status load_layers(cgh_rendering *rendering) {
    cgh_job *job = &rendering->job;
    const int count = rendering->scene->layer_count;
    int first_failed = count;
    cgh_status status = CGH_OK;
#pragma omp parallel for schedule(dynamic) num_threads(job->plan.loaders)
    for (int i = 0; i < count; i++) {
        cgh_error error;
        const cgh_status own = load_layer(rendering, i, &error);
#pragma omp critical(cgh_load_layers)
        if (own != CGH_OK && i < first_failed) {
            first_failed = i;
            status = cgh_fail(job->error, own, "%s", error.message);
        }
    }
    CGH_TRY(blame_layer(rendering, first_failed, status));
    for (int i = 0; i < count; i++) {
        const cgh_layer_image *image = &rendering->images[i];
        if (image->is_black)
            warn_about_layer(rendering, i, "gives no light within the hologram");
        if (job->plan.device == CGH_CPU)
            continue;
        hifft_error cause;
        const hifft_status uploaded = hifft_upload(job->engine, image->tables, image->table_bytes,
                                                   &rendering->gpu_tables[i], &cause);
        CGH_TRY(cgh_job_status(job, uploaded, &cause));
    }
    cgh_job_charge(job, CGH_STAGE_READ);
    return cgh_job_progress(job, 0);
}

static cgh_status open_output(cgh_rendering *rendering) {
    cgh_job *job = &rendering->job;
    char *recipe = cgh_recipe_text(rendering->scene, job->geometry.grid, rendering->inputs);
    if (!recipe)
        return cgh_out_of_memory(job->error);
    cgh_layout layout = rendering->layout;
    layout.text = recipe;
    const cgh_status status =
        cgh_job_open_output(job, rendering->path, &layout, &rendering->output);
    free(recipe);
    return status;
}

static void add_layer_steps(const void *context, cgh_pass *pass, double turns_per_column,
                            int fold) {
    cgh_source_step step = *(const cgh_source_step *)context;
    step.tilt.per_column = turns_per_column;
    step.fold = fold;
    cgh_pass_apply(pass, CGH_STEP_SOURCE, &step, sizeof step);
}

static cgh_source make_source(const cgh_rendering *rendering, int index, cgh_source_step *step) {
    const cgh_layer_image *image = &rendering->images[index];
    const cgh_layer *layer = image->layer;
    *step = (cgh_source_step){.on_host = cgh_layer_view(image, image->tables),
                              .seed = (uint64_t)rendering->scene->seed,
                              .layer = (uint32_t)index,
                              .random = layer->phase == CGH_RANDOM};
    if (rendering->gpu_tables[index])
        step->on_gpu = cgh_layer_view(image, rendering->gpu_tables[index]);
    if (layer->phase == CGH_MATCHED)
        step->tilt.at_origin = remainder(-layer->distance / rendering->scene->wavelength, 1);
    return (cgh_source){.distance = layer->distance,
                        .rows = image->rows,
                        .runs = image->runs,
                        .run_count = image->run_count,
                        .add_steps = add_layer_steps,
                        .context = step};
}

/* Ties keep the scene's order, so that sums round the same way everywhere. */
static int nearer_first(const void *left, const void *right) {
    const cgh_source *a = left, *b = right;
    if (fabs(a->distance) != fabs(b->distance))
        return fabs(a->distance) < fabs(b->distance) ? -1 : 1;
    return (a->context > b->context) - (a->context < b->context);
}

static int write_rows(void *output, int64_t first_row, int64_t count, void *rows, int64_t pitch) {
    return !cgh_output_write(output, 0, (cgh_span){first_row, count}, rows, pitch);
}

static cgh_status propagate_layers(cgh_rendering *rendering, cgh_source *sources,
                                   cgh_source_step *steps) {
    const cgh_scene *scene = rendering->scene;
    cgh_job *job = &rendering->job;
    for (int i = 0; i < scene->layer_count; i++)
        sources[i] = make_source(rendering, i, &steps[i]);
    qsort(sources, (size_t)scene->layer_count, sizeof *sources, nearer_first);
    const cgh_sink sink = {
        .rows = {0, scene->size[CGH_Y]},
        .coding = {.tilt = cgh_carrier(scene),
                   .quantity = scene->encoding == CGH_COMPLEX ? CGH_AS_FIELD : CGH_AS_PHASE,
                   .sample = rendering->layout.sample,
                   .levels = 1 << scene->bits,
                   .width = (int32_t)scene->size[CGH_X]},
        .write = write_rows,
        .context = rendering->output,
        .in_order = cgh_output_needs_order(rendering->output)};
    CGH_TRY(cgh_rehearse(job, sources, &sink, 1));
    const cgh_status status = cgh_propagate(job, sources, &sink);
    CGH_TRY(
        cgh_output_check(rendering->output, job->error)); /* the cause, if it stopped the pass */
    return status;
}

cgh_status cgh_rendering_run(cgh_rendering *rendering) {
    cgh_job *job = &rendering->job;
    if (job->options.dry_run)
        return cgh_job_publish(job, NULL, 0);
    CGH_TRY(load_layers(rendering));
    CGH_TRY(open_output(rendering));
    CGH_TRY(cgh_job_allocate(job));
    const size_t count = (size_t)rendering->scene->layer_count;
    cgh_source *sources = calloc(count, sizeof *sources);
    cgh_source_step *steps = calloc(count, sizeof *steps);
    const cgh_status status = sources && steps ? propagate_layers(rendering, sources, steps)
                                               : cgh_out_of_memory(job->error);
    free(steps);
    free(sources);
    CGH_TRY(status);
    CGH_TRY(cgh_output_finish(rendering->output, job->error));
    CGH_TRY(cgh_job_publish(job, &rendering->output, 1));
    cgh_job_say(job, CGH_NOTE, "wrote %s, %" PRId64 " x %" PRId64 ", in %.2f s", rendering->path,
                rendering->layout.width, rendering->layout.height,
                job->stage_started - job->started);
    return CGH_OK;
}

void cgh_rendering_end(cgh_rendering *rendering) {
    cgh_output_close(rendering->output);
    for (int i = 0; rendering->images && i < rendering->scene->layer_count; i++) {
        if (rendering->gpu_tables)
            hifft_release(rendering->job.engine, rendering->gpu_tables[i],
                          rendering->images[i].table_bytes);
        cgh_layer_free(&rendering->images[i]);
    }
    free(rendering->images);
    free(rendering->gpu_tables);
    free(rendering->inputs);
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
