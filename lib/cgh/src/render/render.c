#include "render.h"

#include <inttypes.h>
#include <stdlib.h>

#include "inputs.h"
#include "mask_order.h"
#include "run/ranks.h"
#include "scene/recipe.h"

/* ---- The program ---- */

static cgh_status open_destination(cgh_rendering *rendering) {
    const int64_t *grid = rendering->job.problem.grid;
    json_t *findings =
        json_pack("{s[II] so so}", "working_size", (json_int_t)grid[CGH_X], (json_int_t)grid[CGH_Y],
                  "distances", cgh_sources_distances(&rendering->sources), "inputs",
                  cgh_rendering_inputs(rendering));
    const cgh_bounds *target = &rendering->sources.total.bounds;
    const bool recorded =
        cgh_encoder_record(&rendering->encoder, findings) &&
        cgh_record_mask(&rendering->destination, findings) &&
        cgh_record_relief(&rendering->scene, findings) &&
        (!rendering->history || !json_object_set(findings, "continued", rendering->history)) &&
        (!rendering->scene.far.present ||
         !json_object_set_new(findings, "target",
                              json_pack("[ffff]", target->low[CGH_X], target->low[CGH_Y],
                                        target->high[CGH_X], target->high[CGH_Y])));
    char *recipe = cgh_recipe_text(&rendering->scene, findings);
    const cgh_status status = recorded && recipe
                                  ? cgh_destination_open(&rendering->destination, recipe)
                                  : cgh_out_of_memory(rendering->job.caller.error);
    free(recipe);
    return status;
}

static cgh_status open_stream(void *rendering, int64_t index, const cgh_runtime *runtime) {
    (void)index, (void)runtime;
    return open_destination(rendering);
}

static void write_colour(cgh_program *program, const void *context, int64_t colour) {
    cgh_rendering *rendering = *(cgh_rendering *const *)context;
    cgh_solver *solver = &rendering->solver;
    cgh_begin_page(program, solver, 0, (int)colour);
    solver->method->kind->add_computation(program, solver, (int)colour);
    if (!rendering->destination.is_assembled)
        cgh_add_call(program, CGH_STEP_SAVE, open_stream, rendering, 0);
    solver->method->kind->add_delivery(program, solver, (int)colour);
}

static void write_program(const void *context, cgh_program *program) {
    cgh_rendering *rendering = (cgh_rendering *)context;
    cgh_solver *solver = &rendering->solver;
    if (solver->method->kind->add_opening)
        solver->method->kind->add_opening(program, solver);
    cgh_add_laps(program, rendering->scene.colours, write_colour, &context, sizeof context);
}

static bool declare(const void *context, cgh_setting *setting) {
    const cgh_solver *solver = &((const cgh_rendering *)context)->solver;
    return solver->method->kind->declare(solver, setting);
}

/* ---- Planning ---- */

static cgh_status provide_levels(cgh_rendering *rendering, cgh_target *target) {
    const cgh_scene *scene = &rendering->scene;
    cgh_caller *caller = &rendering->job.caller;
    cgh_result *levels = target->levels;
    CGH_TRY(cgh_result_provide(levels, cgh_levels_array(scene, cgh_hologram_sample(scene)),
                               cgh_may_stay_on_gpu(caller) && !cgh_rounds_on_host(scene),
                               caller->error));
    cgh_stay_on_gpu_if(caller, cgh_gpu_writes(levels));
    rendering->job.problem.needs.held_bytes += cgh_result_bytes(levels);
    target->buffer = levels->on_host ? levels->on_host : levels->checked.data;
    return CGH_OK;
}

/* All that decides the result, but for the inputs' contents. NULL when there is no memory. */
static json_t *request_json(const cgh_rendering *rendering) {
    const cgh_options *options = &rendering->job.caller.options;
    return json_pack("[o I i]", cgh_scene_json(&rendering->scene), (json_int_t)options->tile,
                     options->schedule);
}

/* It lies in the scene and, escaped as ASCII, in the recipe's value, text and file. */
static double description_bytes(const char *text) {
    enum { COPIES = 6 };
    double bytes = 0;
    for (; text && *text; text++)
        bytes += *text & 0x80 ? 3 : *text < ' ' ? 6 : 1;
    return COPIES * bytes;
}

static cgh_status find_earlier_run(cgh_rendering *rendering) {
    cgh_job *job = &rendering->job;
    const char *path = rendering->destination.path;
    job->problem.wants_progress = job->caller.options.resume && job->caller.ranks->count == 1;
    if (!job->caller.options.resume || !path)
        return CGH_OK;
    cgh_digest request;
    CGH_TRY(cgh_json_digest(request_json(rendering), &request, job->caller.error));
    return cgh_journal_find(&job->journal, path, request);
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
    if (target.levels)
        CGH_TRY(provide_levels(rendering, &target));
    if (target.buffer)
        CGH_TRY(cgh_check_alone(&job->caller, false));
    for (int i = 0; i < scene->layer_count; i++)
        layers[i] = scene->layers[i];
    CGH_TRY(cgh_destination_choose(&rendering->destination, job, scene, target));
    CGH_TRY(cgh_list_inputs(rendering));
    CGH_TRY(cgh_job_protect(job, target.path));
    cgh_problem *problem = &job->problem;
    CGH_TRY(
        cgh_sources_survey(&rendering->sources, &rendering->scene, &job->caller, &problem->needs));
    CGH_TRY(cgh_list_model_parts(rendering));
    cgh_charge(&job->meter, CGH_STEP_READ);
    problem->needs.held_bytes += description_bytes(scene->description) + cgh_relief_bytes(scene);
    problem->needs.input_files = rendering->file_count;
    problem->declare = declare;
    problem->write = write_program;
    problem->context = rendering;
    cgh_encoder_describe(&rendering->encoder, &rendering->scene, &problem->needs);
    rendering->encoder.levels_on_gpu =
        cgh_gpu_writes(target.levels) ? &target.levels->checked : NULL;
    rendering->solver = (cgh_solver){.caller = &job->caller,
                                     .scene = &rendering->scene,
                                     .sources = &rendering->sources,
                                     .encoder = &rendering->encoder};
    CGH_TRY(cgh_solver_begin(&rendering->solver, problem));
    CGH_TRY(find_earlier_run(rendering));
    CGH_TRY(cgh_job_plan(job, target.path, &rendering->destination.layout));
    return cgh_encoder_load(&rendering->encoder, &job->caller);
}

/* ---- Running ---- */

/* Those of the other ranks, or an earlier one that was killed. */
static cgh_status join_other_runs(cgh_rendering *rendering) {
    cgh_job *job = &rendering->job;
    rendering->encoder.outlet = cgh_destination_settle(&rendering->destination);
    if (job->caller.ranks->count > 1)
        CGH_TRY(cgh_ranks_agree(
            &job->caller,
            json_pack("[o o o]", request_json(rendering), cgh_rendering_inputs(rendering),
                      cgh_text_json(os_base_name(rendering->destination.path)))));
    return cgh_journal_open(
        &job->journal,
        &(cgh_journal_subject){.plan = &job->plan,
                               .scratch = &job->resources.scratch,
                               .inputs = (const cgh_file **)rendering->files,
                               .digests = rendering->digests,
                               .input_count = rendering->file_count,
                               .state = rendering->encoder.state,
                               .state_bytes = rendering->encoder.state_bytes,
                               .result_is_output = !rendering->destination.is_assembled});
}

static cgh_status compute(cgh_rendering *rendering) {
    cgh_job *job = &rendering->job;
    cgh_solver *solver = &rendering->solver;
    const cgh_method_kind *method = solver->method->kind;
    const cgh_runtime *runtime = &job->loan.runtime;
    CGH_TRY(cgh_job_start(job));
    cgh_status status = cgh_sources_start(&rendering->sources, runtime);
    cgh_mirror *beam = &rendering->encoder.beam.table;
    if (status == CGH_OK && beam->on_host && job->problem.is_optimized)
        status = cgh_mirror_upload(beam, runtime);
    if (status == CGH_OK && method->start)
        status = method->start(solver, runtime);
    cgh_charge(&job->meter, CGH_STEP_READ);
    if (status == CGH_OK)
        status = cgh_job_execute(job);
    if (method->stop)
        method->stop(solver, runtime);
    cgh_mirror_release(beam, runtime);
    /* A pass that a file stopped does not know why, so the sources and the destination say. */
    const cgh_status of_sources = cgh_sources_stop(&rendering->sources, runtime);
    cgh_job_stop(job, status);
    CGH_TRY(of_sources);
    CGH_TRY(cgh_destination_check(&rendering->destination));
    if (status == CGH_OK && solver->report &&
        json_object_set(job->more_to_report, "optimization", solver->report))
        return cgh_out_of_memory(job->caller.error);
    return status;
}

cgh_status cgh_rendering_run(cgh_rendering *rendering) {
    cgh_job *job = &rendering->job;
    cgh_destination *destination = &rendering->destination;
    if (job->caller.options.dry_run)
        return cgh_job_publish(job, NULL, 0, NULL);
    CGH_TRY(cgh_job_claim(job, destination->path, &destination->layout));
    CGH_TRY(cgh_read_inputs(rendering));
    CGH_TRY(join_other_runs(rendering));
    CGH_TRY(cgh_destination_allocate(destination));
    CGH_TRY(compute(rendering));
    CGH_TRY(cgh_journal_drop_matrices(&job->journal));
    if (destination->is_assembled)
        CGH_TRY(open_destination(rendering));
    const bool is_numbered = cgh_is_numbered(&destination->layout);
    if (is_numbered &&
        json_object_set_new(job->more_to_report, "files", json_integer(destination->layout.pages)))
        return cgh_out_of_memory(job->caller.error);
    CGH_TRY(cgh_destination_publish(destination));
    if (destination->path)
        cgh_say(&job->caller, CGH_NOTE, "wrote %s%s, %" PRId64 " x %" PRId64 ", in %.2f s",
                is_numbered ? cgh_numbered_path(destination->path, 0).text : destination->path,
                is_numbered                ? " and the other subframes"
                : job->caller.options.tile ? ".tiles.json and its tiles"
                                           : "",
                destination->layout.width, destination->layout.height,
                cgh_charged_seconds(&job->meter));
    return CGH_OK;
}

void cgh_rendering_end(cgh_rendering *rendering) {
    cgh_destination_close(&rendering->destination);
    cgh_solver_free(&rendering->solver);
    cgh_encoder_free(&rendering->encoder);
    cgh_spares spares = {0};
    cgh_sources_free(&rendering->sources, &spares);
    cgh_workspace_keep_spares(rendering->job.resources.workspace, &spares);
    json_decref(rendering->history);
    free(rendering->digests);
    free(rendering->files);
    free(rendering->scene.layers);
    cgh_job_end(&rendering->job);
}

static cgh_status render(const cgh_scene *scene, cgh_target target, const cgh_options *options,
                         cgh_error *error) {
    if (!scene)
        return cgh_refuse_null(error, "`scene`");
    cgh_rendering rendering;
    cgh_error cause = {""};
    cgh_status status = cgh_rendering_begin(&rendering, scene, target, options, &cause);
    if (status == CGH_OK)
        status = cgh_rendering_run(&rendering);
    else
        cgh_hint_at_frames(&rendering, &cause);
    cgh_rendering_end(&rendering);
    hifft_ranks *ranks = rendering.job.caller.options.ranks;
    if (ranks)
        status = (cgh_status)hifft_ranks_conclude(ranks, (int)status, cause.message, sizeof cause);
    return status == CGH_OK ? CGH_OK : cgh_fail(error, status, "%s", cause.message);
}

cgh_status cgh_render(const cgh_scene *scene, const char *output_path, const cgh_options *options,
                      cgh_error *error) {
    return render(scene, (cgh_target){.path = output_path}, options, error);
}

int64_t cgh_scene_bytes(const cgh_scene *scene) {
    return !scene ? 0
                  : scene->size[CGH_X] * scene->size[CGH_Y] * cgh_page_count(scene) *
                        cgh_sample_bytes(cgh_hologram_sample(scene));
}

cgh_status cgh_render_to_memory(const cgh_scene *scene, void *buffer, int64_t buffer_bytes,
                                const cgh_options *options, cgh_error *error) {
    if (scene && (!buffer || buffer_bytes < cgh_scene_bytes(scene)))
        return cgh_fail(error, CGH_INVALID, "expected a buffer of %" PRId64 " bytes or more",
                        cgh_scene_bytes(scene));
    return render(scene, (cgh_target){.buffer = buffer}, options, error);
}

cgh_status cgh_render_array(const cgh_scene *scene, cgh_array *levels, const cgh_options *options,
                            cgh_error *error) {
    if (!scene)
        return cgh_refuse_null(error, "`scene`");
    cgh_result result = {.array = levels};
    return cgh_result_end(&result, render(scene, (cgh_target){.levels = &result}, options, error),
                          error);
}
