#include "inputs.h"

#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "scene/recipe.h"

static cgh_status list_file(cgh_rendering *rendering, cgh_file *file) {
    cgh_digest *digest = &rendering->digests[rendering->file_count];
    if (file->digest) /* a survey has read it */
        *digest = *file->digest;
    if (rendering->destination.path) /* a buffer's recipe has no hashes */
        file->digest = digest;
    rendering->files[rendering->file_count++] = file;
    return cgh_is_in_memory(file) ? CGH_OK : cgh_job_add_input(&rendering->job, file->path);
}

cgh_status cgh_list_inputs(cgh_rendering *rendering) {
    cgh_scene *scene = &rendering->scene;
    const int named = cgh_scene_file_count(scene),
              most = named + (scene->model.file.name ? CGH_MOST_PARTS : 0);
    rendering->files = calloc((size_t)most, sizeof(cgh_file *));
    rendering->digests = calloc((size_t)most, sizeof(cgh_digest));
    if (!rendering->files || !rendering->digests)
        return cgh_out_of_memory(rendering->job.caller.error);
    for (int i = 0; i < named; i++) {
        cgh_file *file = cgh_scene_file(scene, i);
        file->digest = NULL;
        if (file->path)
            CGH_TRY(list_file(rendering, file));
    }
    return cgh_job_add_input(&rendering->job, scene->file);
}

cgh_status cgh_list_model_parts(cgh_rendering *rendering) {
    const cgh_source_summary *model = &rendering->sources.summaries[CGH_MODEL_SOURCE];
    for (int i = 0; i < model->part_count; i++)
        CGH_TRY(list_file(rendering, &model->parts[i]->file));
    return model->part_count ? cgh_job_protect(&rendering->job, rendering->destination.path)
                             : CGH_OK;
}

json_t *cgh_rendering_inputs(const cgh_rendering *rendering) {
    json_t *inputs = json_array();
    for (int i = 0; rendering->destination.path && i < rendering->file_count; i++)
        inputs = cgh_appended(inputs, json_pack("{ss ss}", "file", rendering->files[i]->name,
                                                "sha256", rendering->digests[i].text));
    return inputs;
}

static cgh_status read_input(void *context, int64_t index, cgh_error *error) {
    cgh_rendering *rendering = context;
    os_lock(&rendering->lock);
    const bool is_cancelled = cgh_is_cancelled(&rendering->job.caller, 0);
    os_unlock(&rendering->lock);
    if (is_cancelled)
        return cgh_fail(error, CGH_CANCELLED, "cancelled");
    const int64_t index_of_file = index - rendering->sources.total.load_count;
    if (index_of_file < 0)
        return cgh_sources_load(&rendering->sources, (int)index, rendering->job.plan.threads,
                                error);
    /* A file is hashed by whatever reads it. */
    const cgh_file *file = rendering->files[index_of_file];
    return file->digest && cgh_is_in_memory(file) ? cgh_file_digest(file, file->digest, error)
                                                  : CGH_OK;
}

cgh_status cgh_read_inputs(cgh_rendering *rendering) {
    cgh_job *job = &rendering->job;
    cgh_spares spares = cgh_workspace_take_spares(job->resources.workspace);
    const cgh_storage storage = {cgh_job_spill_folder(job), &spares,
                                 !cgh_plan_has_cpu_workers(&job->plan)};
    const cgh_status status =
        cgh_sources_allocate(&rendering->sources, &storage, job->caller.error);
    cgh_spares_free(&spares);
    CGH_TRY(status);
    CGH_TRY(cgh_for_each(job->plan.threads, job->plan.loaders,
                         rendering->sources.total.load_count + rendering->file_count, read_input,
                         rendering, job->caller.error));
    cgh_charge(&job->meter, CGH_STEP_READ);
    return cgh_tell_progress(&job->caller, 0);
}

void cgh_hint_at_frames(const cgh_rendering *rendering, cgh_error *error) {
    for (int i = 0; i < rendering->file_count && rendering->files[i]; i++) {
        const char *path = rendering->files[i]->path;
        if (strchr(path, '%') && !os_exists(path) && strstr(error->message, path)) {
            cgh_append_message(error, "; %%04d needs %s",
                               CGH_NAME(&rendering->job.caller, "frame_count"));
            return;
        }
    }
}
