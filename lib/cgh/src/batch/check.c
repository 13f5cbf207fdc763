/* All that a batch does before it renders anything. */
#include <math.h>
#include <stdlib.h>

#include "existing.h"
#include "runner.h"
#include "sources/maps.h"

static const double LARGEST_DEPTH_IN_MEMORY = 0x1p26;

/* No plan bounds the memory yet. */
static int checking_tracks(const cgh_runner *runner) {
    return runner->options.memory ? 1 : runner->job.resources.machine.threads;
}

typedef struct depth_survey {
    cgh_runner *runner;
    cgh_scene_source *source;
    cgh_extremes extent;
    cgh_depth_values meaning;
} depth_survey;

/* A frame that cannot be read is refused later, on its own. */
static bool survey_depth(void *context, int track, int64_t index) {
    (void)track;
    depth_survey *survey = context;
    cgh_runner *runner = survey->runner;
    const cgh_entry entry = {survey->source, .frame = runner->entries.batch.first_frame + index};
    cgh_scene *scene;
    const cgh_depth *depth = cgh_entry_load(&runner->entries, &entry, &scene, NULL) == CGH_OK
                                 ? cgh_scene_depth(scene)
                                 : NULL;
    const bool is_needed = depth && depth->file.is_numbered && !depth->has_range;
    cgh_extremes extent;
    const bool is_read =
        is_needed &&
        cgh_read_depth_extent(depth, runner->job.resources.scratch.folders[0],
                              runner->options.memory ? (double)runner->options.memory / 4
                                                     : LARGEST_DEPTH_IN_MEMORY,
                              &extent, NULL) == CGH_OK;
    os_lock(&runner->lock);
    if (is_read) {
        cgh_extremes_join(&survey->extent, &extent);
        survey->meaning = depth->values;
    }
    const bool goes_on = cgh_report_progress(runner);
    os_unlock(&runner->lock);
    cgh_scene_destroy(scene);
    return is_needed && goes_on;
}

/* Over the frames of every shard, so that all shards agree. */
static void find_depth_extents(cgh_runner *runner) {
    for (int64_t i = 0; i < runner->entries.source_count; i++) {
        cgh_scene_source *source = &runner->entries.sources[i];
        depth_survey survey = {.runner = runner, .source = source};
        cgh_run_tracks(checking_tracks(runner), runner->entries.batch.frame_count, survey_depth,
                       &survey);
        source->depth_extent = survey.extent;
        cgh_error doubt = {""};
        cgh_find_outliers(&survey.extent, survey.meaning, &doubt);
        if (*doubt.message)
            cgh_say(&runner->job.caller, CGH_WARNING, "%s: rgbd.depth: %s", source->path,
                    doubt.message);
    }
}

static bool identify(const char *path, cgh_file_identity *identity) {
    os_facts facts;
    if (!path || os_facts_at(path, &facts) != 0)
        return false;
    *identity = (cgh_file_identity){facts.device, facts.inode};
    return true;
}

static bool remember_input(cgh_runner *runner, const char *path) {
    const size_t count = runner->input_count;
    if ((count & (count - 1)) == 0) {
        cgh_file_identity *grown = realloc(runner->inputs, (2 * count + 1) * sizeof *grown);
        if (!grown)
            return false;
        runner->inputs = grown;
    }
    runner->input_count += identify(path, &runner->inputs[count]);
    return true;
}

static void learn_needs(cgh_runner *runner, const cgh_rendering *rendering) {
    const cgh_job *job = &rendering->job;
    const cgh_plan *plan = &job->plan;
    cgh_batch_needs *needs = &runner->needs;
    const double values = (double)job->problem.grid[CGH_X] * (double)job->problem.grid[CGH_Y];
    const bool uses_gpu = plan->device != CGH_CPU;
    if (uses_gpu > needs->uses_gpu ||
        (uses_gpu == needs->uses_gpu && values > needs->grid_values)) {
        runner->job.problem.grid[CGH_X] = job->problem.grid[CGH_X];
        runner->job.problem.grid[CGH_Y] = job->problem.grid[CGH_Y];
        runner->job.resources.machine = job->resources.machine;
        runner->job.resources.machine.threads = plan->threads;
        runner->job.plan = *plan;
        runner->job.resources.gpu = job->resources.gpu;
        runner->job.resources.simd = job->resources.simd;
    }
    needs->uses_gpu |= uses_gpu;
    needs->grid_values = fmax(needs->grid_values, values);
    needs->host_bytes = fmax(needs->host_bytes, plan->host_bytes - plan->process_bytes);
    needs->process_bytes = fmax(needs->process_bytes, plan->process_bytes);
    needs->gpu_bytes =
        fmax(needs->gpu_bytes, plan->gpu_bytes - (uses_gpu ? job->resources.gpu.overhead : 0));
    needs->scratch_bytes = fmax(needs->scratch_bytes, plan->scratch_bytes);
    if (rendering->destination.layout.writer->size_is_known)
        runner->output_bytes += cgh_layout_bytes(&rendering->destination.layout);
}

static bool check_entry(void *context, int track, int64_t index) {
    cgh_runner *runner = context;
    cgh_attempt attempt;
    cgh_status status = cgh_attempt_begin(&attempt, runner, index, track);
    const bool is_current =
        status == CGH_OK &&
        (runner->entries.batch.skip_existing || runner->options.resume == CGH_RESUME) &&
        cgh_output_is_current(&attempt.rendering);
    os_lock(&runner->lock);
    bool is_remembered = remember_input(runner, attempt.entry->source->path);
    for (int i = 0; attempt.scene && i < cgh_scene_file_count(attempt.scene); i++)
        is_remembered &= remember_input(runner, cgh_scene_file(attempt.scene, i)->path);
    const cgh_source_summary *model = &attempt.rendering.sources.summaries[CGH_MODEL_SOURCE];
    for (int i = 0; attempt.scene && i < model->part_count; i++)
        is_remembered &= remember_input(runner, model->parts[i]->file.path);
    runner->has_unread_scenes |= !attempt.scene;
    if (!is_remembered)
        status = cgh_out_of_memory(&attempt.error);
    if (status != CGH_OK || is_current)
        cgh_settle_entry(runner, attempt.entry, status == CGH_OK ? CGH_SKIPPED : CGH_REFUSED,
                         status, attempt.error.message);
    else
        learn_needs(runner, &attempt.rendering);
    const bool goes_on = cgh_report_progress(runner);
    os_unlock(&runner->lock);
    cgh_attempt_end(&attempt);
    return goes_on;
}

static int by_identity(const void *left, const void *right) {
    const cgh_file_identity *a = left, *b = right;
    return a->device != b->device ? (a->device > b->device) - (a->device < b->device)
                                  : (a->inode > b->inode) - (a->inode < b->inode);
}

bool cgh_is_batch_input(const cgh_runner *runner, const char *path) {
    cgh_file_identity identity;
    return runner->input_count && identify(path, &identity) &&
           bsearch(&identity, runner->inputs, runner->input_count, sizeof identity, by_identity);
}

/* NULL if the output may be written. */
static const char *objection_to(const cgh_runner *runner, const char *output) {
    if (cgh_is_batch_input(runner, output))
        return "it is an input of another scene";
    if (os_same_file(output, runner->job.caller.options.report_path))
        return "it is the report too";
    if (runner->has_unread_scenes && cgh_is_foreign_image(output))
        return "it is no hologram of ours, and may be an input of a bad scene or another shard";
    return NULL;
}

void cgh_check_entries(cgh_runner *runner) {
    runner->has_unread_scenes = runner->entries.batch.shard_count > 1;
    find_depth_extents(runner);
    cgh_run_tracks(checking_tracks(runner), runner->entries.count, check_entry, runner);
    if (runner->input_count)
        qsort(runner->inputs, runner->input_count, sizeof *runner->inputs, by_identity);
    for (int64_t i = 0; i < runner->entries.count; i++) {
        cgh_entry *entry = &runner->entries.items[i];
        const os_path output = cgh_entry_output(&runner->entries, entry, runner->folder.text);
        const char *objection =
            entry->outcome == CGH_PENDING ? objection_to(runner, output.text) : NULL;
        if (!objection)
            continue;
        cgh_error error;
        cgh_set_message(&error, "%s: cannot write: %s", output.text, objection);
        cgh_settle_entry(runner, entry, CGH_REFUSED, CGH_INVALID, error.message);
    }
}
