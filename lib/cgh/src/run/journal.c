#include "journal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Waiting for the disk costs a shorter job more than it saves. Its files then outlive the process,
 * and not a crash of the machine. */
static const double SECONDS_WORTH_SYNCING = 600;
static const char ENDING[] = ".resume";

static os_path record_path(const cgh_journal *journal) {
    return os_path_in(journal->folder.text, "progress");
}

static cgh_status refuse(const cgh_journal *journal, const char *subject, const char *problem) {
    return cgh_fail(journal->caller->error, CGH_INVALID,
                    "%s: cannot resume: %s %s; leave out %s to start again", journal->folder.text,
                    subject, problem, CGH_NAME(journal->caller, "resume"));
}

static cgh_text this_boot(void) {
    cgh_text name;
    os_boot_id(name.text, sizeof name.text);
    return name;
}

static bool is_elsewhere(const cgh_record *record, int index) {
    return os_is_absolute(record->files[index].text);
}

os_path cgh_journal_file(const cgh_journal *journal, int index) {
    const cgh_record *record = journal->record;
    return os_path_in(is_elsewhere(record, index) ? "" : journal->folder.text,
                      record->files[index].text);
}

/* Zeros if there is no such file. */
static os_facts facts_of(os_path path) {
    os_facts facts;
    os_facts_at(path.text, &facts);
    return facts;
}

/* A copy of the folder must not touch the files that the original has in other folders. */
static bool owns_file(const cgh_journal *journal, int index) {
    return !is_elsewhere(journal->record, index) ||
           journal->record->inode == facts_of(journal->folder).inode;
}

double cgh_journal_leftover_bytes(const cgh_journal *journal, uint64_t device) {
    double bytes = 0;
    for (int i = 0; journal->record && i < cgh_record_file_count(journal->record); i++) {
        const os_facts facts = facts_of(cgh_journal_file(journal, i));
        bytes += facts.device == device && owns_file(journal, i) ? (double)facts.disk_bytes : 0;
    }
    return journal->goes_on ? 0 : bytes;
}

static bool has_progress(const cgh_record *record) {
    return record && (record->done.pass > 0 || record->done.lines > 0);
}

static cgh_status bind_to_earlier_run(cgh_journal *journal) {
    const cgh_record *record = journal->record;
    if (strcmp(record->scene.text, journal->scene.text) != 0) {
        const cgh_caller *caller = journal->caller;
        cgh_error request;
        cgh_set_message(&request, "the scene, or its %s, %s or %s,", CGH_NAME(caller, "settings"),
                        CGH_NAME(caller, "tile"), CGH_NAME(caller, "schedule"));
        return refuse(journal, request.message, "has changed");
    }
    if (*record->boot.text && strcmp(record->boot.text, this_boot().text) != 0) {
        cgh_say(journal->caller, CGH_WARNING,
                "%s: starting again: a job this short does not sync its files, and the "
                "machine is another or has restarted",
                journal->folder.text);
        return CGH_OK;
    }
    journal->earlier = record->plan;
    journal->goes_on = true;
    return CGH_OK;
}

cgh_status cgh_journal_find(cgh_journal *journal, const char *output_path, cgh_digest scene) {
    journal->scene = scene;
    journal->folder = cgh_working_path(output_path, ENDING);
    const cgh_status status =
        cgh_record_load(record_path(journal).text, &journal->record, journal->caller->error);
    journal->has_leftovers = os_is_folder(journal->folder.text);
    if (journal->caller->options.resume == CGH_RESUME && status == CGH_INVALID)
        return refuse(journal, "its record", "is damaged, or from another release");
    if (journal->caller->options.resume == CGH_RESUME && has_progress(journal->record))
        return bind_to_earlier_run(journal);
    if (has_progress(journal->record))
        cgh_say(journal->caller, CGH_WARNING,
                "%s holds an unfinished run, which rendering without %s discards",
                journal->folder.text, CGH_NAME(journal->caller, "resume"));
    return status == CGH_INVALID ? CGH_OK : status;
}

static void remove_files(const cgh_journal *journal, int first) {
    for (int i = first; i < cgh_record_file_count(journal->record); i++) {
        const char *ending = strrchr(journal->record->files[i].text, '.');
        if (ending && strcmp(ending, ENDING) == 0 && owns_file(journal, i))
            os_remove(cgh_journal_file(journal, i).text);
    }
}

/* Those that a missing or damaged record fails to list. */
static bool remove_unlisted(void *context, const char *name) {
    const cgh_journal *journal = context;
    const char *ending = strrchr(name, '.');
    if (strncmp(name, "cgh-", 4) == 0 && ending && strcmp(ending, ENDING) == 0)
        os_remove(os_path_in(journal->folder.text, name).text);
    return true;
}

/* The record goes last, so that a kill leaves no file unlisted. It first gives up its progress. */
static void discard_record(cgh_journal *journal) {
    if (has_progress(journal->record)) {
        journal->record->done = (cgh_mark){0};
        cgh_record_save(journal->record, record_path(journal).text, NULL);
    }
    if (journal->record)
        remove_files(journal, 0);
    os_list_folder(journal->folder.text, remove_unlisted, journal);
    os_remove(record_path(journal).text);
    os_remove(os_path_with(record_path(journal).text, ".next").text);
    free(journal->record);
    journal->record = NULL;
}

static cgh_status restore(cgh_journal *journal, const cgh_journal_subject *subject) {
    /* The earlier run may have gone on until the name was free. */
    cgh_record *record;
    CGH_TRY(cgh_record_load(record_path(journal).text, &record, journal->caller->error));
    const bool is_same = record && journal->record && record->tag == journal->record->tag;
    free(journal->record);
    journal->record = record;
    if (!is_same)
        return refuse(journal, "another run", "has replaced its record");
    if (record->input_count != subject->input_count || record->state_bytes != subject->state_bytes)
        return refuse(journal, "its record", "is damaged");
    for (int i = 0; i < subject->input_count; i++)
        if (strcmp(cgh_record_inputs(record)[i].text, subject->digests[i].text) != 0)
            return refuse(journal, subject->inputs[i]->name, "has changed");
    for (int i = 0; i < cgh_record_file_count(record); i++) {
        const os_path path = cgh_journal_file(journal, i);
        if (!owns_file(journal, i))
            return refuse(journal, "it is a copy, and its scratch files", "belong to the original");
        if (facts_of(path).bytes < record->file_bytes[i])
            return refuse(journal, path.text, "is missing or cut short");
    }
    memcpy(subject->state, cgh_record_state(record), (size_t)subject->state_bytes);
    journal->done = record->done;
    cgh_say(journal->caller, CGH_NOTE, "resuming from %s", journal->folder.text);
    return CGH_OK;
}

/* The record names the files before they are made, so that a kill leaves none unlisted. */
static cgh_status start_record(cgh_journal *journal, const cgh_journal_subject *subject) {
    const cgh_plan *plan = subject->plan;
    const int stripes = subject->scratch->count;
    cgh_record *record = journal->record =
        cgh_record_create(stripes, subject->input_count, subject->state_bytes);
    if (!record)
        return cgh_out_of_memory(journal->caller->error);
    record->scene = journal->scene;
    record->boot = plan->seconds < SECONDS_WORTH_SYNCING ? this_boot() : (cgh_text){""};
    record->plan = (cgh_earlier_plan){plan->setting.choice, plan->panel_columns};
    memcpy(cgh_record_inputs(record), subject->digests,
           (size_t)subject->input_count * sizeof(cgh_digest));
    record->tag = os_random_tag();
    record->inode = facts_of(journal->folder).inode;
    const os_path beside = os_folder_of(journal->folder.text);
    for (int i = 0; i < cgh_record_file_count(record); i++) {
        const char *folder = subject->scratch->folders[i > 0 ? (i - 1) % stripes : 0];
        const bool is_inside =
            (i == 0 && subject->result_is_output) || os_same_file(folder, beside.text);
        cgh_text name;
        snprintf(name.text, sizeof name.text, "cgh-%08x-%d%s", record->tag, i, ENDING);
        record->files[i] = os_path_in(is_inside ? "" : os_real_path(folder).text, name.text);
    }
    return cgh_record_save(record, record_path(journal).text, journal->caller->error);
}

cgh_status cgh_journal_open(cgh_journal *journal, const cgh_journal_subject *subject) {
    const bool keeps_progress = subject->plan->setting.choice.keeps_progress;
    if (!keeps_progress && !journal->has_leftovers)
        return CGH_OK;
    CGH_TRY(cgh_make_folder(journal->folder.text, journal->caller->error));
    journal->has_folder = true;
    if (!journal->goes_on)
        discard_record(journal);
    if (!keeps_progress)
        return CGH_OK;
    CGH_TRY((journal->goes_on ? restore : start_record)(journal, subject));
    journal->state = subject->state;
    return CGH_OK;
}

static cgh_status sync_file(const char *path, cgh_error *error) {
    const int problem = os_sync_path(path);
    return problem ? cgh_write_failure(path, problem, error) : CGH_OK;
}

cgh_status cgh_journal_mark(cgh_journal *journal, int64_t lines) {
    cgh_record *record = journal->record;
    if (!journal->state || journal->passes < record->done.pass ||
        (journal->passes == record->done.pass && lines <= record->done.lines))
        return CGH_OK;
    const bool syncs = !*record->boot.text;
    for (int i = 0; i < cgh_record_file_count(record); i++) {
        const os_path path = cgh_journal_file(journal, i);
        record->file_bytes[i] = facts_of(path).bytes;
        if (syncs && record->file_bytes[i] > 0)
            CGH_TRY(sync_file(path.text, journal->caller->error));
    }
    record->done = (cgh_mark){journal->passes, lines};
    memcpy(cgh_record_state(record), journal->state, (size_t)record->state_bytes);
    CGH_TRY(cgh_record_save(record, record_path(journal).text, journal->caller->error));
    /* The next pass may overwrite what the last record depends on. */
    if (syncs)
        CGH_TRY(sync_file(journal->folder.text, journal->caller->error));
    return CGH_OK;
}

cgh_status cgh_journal_drop_matrices(cgh_journal *journal) {
    cgh_record *record = journal->record;
    if (!journal->state)
        return CGH_OK;
    memset(record->file_bytes + 1, 0, sizeof record->file_bytes - sizeof *record->file_bytes);
    CGH_TRY(cgh_record_save(record, record_path(journal).text, journal->caller->error));
    remove_files(journal, 1);
    return CGH_OK;
}

void cgh_journal_close(cgh_journal *journal) {
    if (journal->has_folder && (journal->is_spent || !has_progress(journal->record))) {
        discard_record(journal);
        os_remove_folder(journal->folder.text);
    } else if (journal->state) {
        cgh_say(journal->caller, CGH_NOTE, "kept the progress in %s; add %s to go on",
                journal->folder.text, CGH_NAME(journal->caller, "resume"));
    }
    free(journal->record);
}
