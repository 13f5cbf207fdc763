/* One job of a batch, whose messages and progress become the batch's. */
#include <inttypes.h>
#include <string.h>

#include "os/text.h"
#include "runner.h"

bool cgh_report_progress(cgh_runner *runner) {
    double done = (double)runner->counts[CGH_RENDERED];
    for (int track = 0; track < CGH_MOST_SLOTS; track++)
        done += runner->fractions[track];
    const double total = (double)(runner->counts[CGH_PENDING] + runner->counts[CGH_RENDERED]);
    return !cgh_is_cancelled(&runner->job.caller, done < total ? done / total : done > 0);
}

static int pass_on_progress(void *context, double fraction) {
    const cgh_attempt *attempt = context;
    cgh_runner *runner = attempt->runner;
    os_lock(&runner->lock);
    runner->fractions[attempt->track] = fraction;
    const bool goes_on = cgh_report_progress(runner);
    os_unlock(&runner->lock);
    return !goes_on;
}

/* Frames repeat their scene's warnings, and so does rendering after checking. */
static void pass_on_message(void *context, cgh_message_kind kind, const char *text) {
    cgh_runner *runner = ((const cgh_attempt *)context)->runner;
    os_lock(&runner->lock);
    if (kind == CGH_CAPTION)
        cgh_say(&runner->job.caller, kind, "%s", text);
    if (kind == CGH_WARNING && !json_object_get(runner->warned, text)) {
        json_object_set_new_nocheck(runner->warned, text, json_true());
        cgh_say(&runner->job.caller, kind, "%s", text);
    }
    os_unlock(&runner->lock);
}

cgh_status cgh_attempt_begin(cgh_attempt *attempt, cgh_runner *runner, int64_t index, int track) {
    cgh_entry *entry = &runner->entries.items[index];
    *attempt =
        (cgh_attempt){.runner = runner,
                      .entry = entry,
                      .track = track,
                      .output = cgh_entry_output(&runner->entries, entry, runner->folder.text)};
    CGH_TRY(cgh_entry_load(&runner->entries, entry, &attempt->scene, &attempt->error));
    if (entry->source->rival)
        return cgh_fail(&attempt->error, CGH_INVALID,
                        "%s: its output would be %s, as that of %s is; rename one of them",
                        entry->source->path, attempt->output.text, entry->source->rival);

    cgh_options options = runner->options;
    options.message = pass_on_message;
    options.progress = pass_on_progress;
    options.context = attempt;
    attempt->has_begun = true;
    return cgh_rendering_begin(&attempt->rendering, attempt->scene,
                               (cgh_target){.path = attempt->output.text}, &options,
                               &attempt->error);
}

void cgh_attempt_end(cgh_attempt *attempt) {
    if (attempt->has_begun)
        cgh_rendering_end(&attempt->rendering);
    cgh_scene_destroy(attempt->scene);
}

void cgh_settle_entry(cgh_runner *runner, cgh_entry *entry, cgh_outcome outcome, cgh_status status,
                      const char *message) {
    runner->counts[entry->outcome]--;
    runner->counts[outcome]++;
    entry->outcome = outcome;
    entry->status = status;
    if (outcome != CGH_REFUSED)
        return;
    cgh_error named;
    cgh_set_message(&named, "%s", message);
    if (strncmp(message, entry->source->path, strlen(entry->source->path)) != 0)
        cgh_add_context(&named, "%s", entry->source->path);
    if (entry->frame != CGH_NO_FRAME)
        cgh_add_context(&named, "frame %" PRId64, entry->frame);
    entry->message = os_strdup(named.message);
    cgh_say(&runner->job.caller, CGH_ERROR, "%s", named.message);
}
