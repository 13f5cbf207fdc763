#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "job.h"

/* Waiting for the disk costs a shorter job more than it saves. Its files then outlive the process,
 * and not a crash of the machine. */
static const double SECONDS_WORTH_SYNCING = 600;
static const char ENDING[] = ".resume";

static os_path record_path(const cgh_journal *journal) {
    return os_path_in(journal->folder.text, "progress");
}

static cgh_status refuse(const cgh_job *job, const char *subject, const char *problem) {
    return cgh_fail(job->error, CGH_INVALID,
                    "%s: cannot resume: %s %s; leave out --resume to start again",
                    job->journal.folder.text, subject, problem);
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

double cgh_journal_leftover_bytes(const cgh_job *job, uint64_t device) {
    const cgh_journal *journal = &job->journal;
    double bytes = 0;
    for (int i = 0; journal->record && i < cgh_record_file_count(journal->record); i++) {
        const os_facts facts = facts_of(cgh_journal_file(journal, i));
        bytes += facts.device == device && owns_file(journal, i) ? (double)facts.disk_bytes : 0;
    }
    return job->problem.earlier ? 0 : bytes;
}

static bool has_progress(const cgh_record *record) {
    return record && (record->done.pass > 0 || record->done.lines > 0);
}

static cgh_status bind_to_earlier_run(cgh_job *job) {
    cgh_journal *journal = &job->journal;
    const cgh_record *record = journal->record;
    if (strcmp(record->scene.text, journal->scene.text) != 0)
        return refuse(job, "the scene, or its --set, --tile or --schedule,", "has changed");
    if (*record->boot.text && strcmp(record->boot.text, this_boot().text) != 0) {
        cgh_job_say(job, CGH_WARNING,
                    "%s: starting again: a job this short does not sync its files, and the "
                    "machine is another or has restarted",
                    journal->folder.text);
        return CGH_OK;
    }
    journal->earlier = (cgh_plan){.fold = record->fold,
                                  .splits = record->splits,
                                  .group = record->group,
                                  .bands = record->bands,
                                  .field_place = record->field_place,
                                  .slab_place = record->slab_place,
                                  .panel_columns = record->panel_columns};
    job->problem.earlier = &journal->earlier;
    return CGH_OK;
}

cgh_status cgh_journal_find(cgh_job *job, const char *output_path, cgh_digest scene) {
    cgh_journal *journal = &job->journal;
    journal->scene = scene;
    journal->folder = os_path_with(os_real_path(output_path).text, ENDING);
    const cgh_status status =
        cgh_record_load(record_path(journal).text, &journal->record, job->error);
    journal->has_leftovers = journal->record || status == CGH_INVALID;
    if (job->options.resume == CGH_RESUME && status == CGH_INVALID)
        return refuse(job, "its record", "is damaged, or from another release");
    if (job->options.resume == CGH_RESUME && has_progress(journal->record))
        return bind_to_earlier_run(job);
    if (has_progress(journal->record))
        cgh_job_say(job, CGH_WARNING,
                    "%s holds an unfinished run, which rendering without --resume discards",
                    journal->folder.text);
    return status == CGH_INVALID ? CGH_OK : status;
}

static cgh_status lock_folder(cgh_job *job) {
    cgh_journal *journal = &job->journal;
    CGH_TRY(cgh_make_folder(journal->folder.text, job->error));
    const int problem = os_lock_folder(journal->folder.text, &journal->lock);
    if (problem == EBUSY)
        return cgh_fail(job->error, CGH_FAILED, "%s: another run is making this output",
                        journal->folder.text);
    return problem ? cgh_write_failure(journal->folder.text, problem, job->error) : CGH_OK;
}

static void remove_files(const cgh_journal *journal, int first) {
    for (int i = first; i < cgh_record_file_count(journal->record); i++) {
        const char *ending = strrchr(journal->record->files[i].text, '.');
        if (ending && strcmp(ending, ENDING) == 0 && owns_file(journal, i))
            os_remove(cgh_journal_file(journal, i).text);
    }
}

/* The record goes last, so that a kill leaves no file unlisted. It first gives up its progress. */
static void discard_record(cgh_journal *journal) {
    if (has_progress(journal->record)) {
        journal->record->done = (cgh_mark){0};
        cgh_record_save(journal->record, record_path(journal).text, NULL);
    }
    if (journal->record)
        remove_files(journal, 0);
    os_remove(record_path(journal).text);
    os_remove(os_path_with(record_path(journal).text, ".next").text);
    free(journal->record);
    journal->record = NULL;
}

static cgh_status restore(cgh_job *job, const cgh_journal_parts *parts) {
    /* The earlier run may have gone on until the lock was free. */
    cgh_record *record;
    CGH_TRY(cgh_record_load(record_path(&job->journal).text, &record, job->error));
    const bool is_same = record && record->tag == job->journal.record->tag;
    free(job->journal.record);
    job->journal.record = record;
    if (!is_same)
        return refuse(job, "another run", "has replaced its record");
    if (record->input_count != parts->input_count || record->state_bytes != parts->state_bytes)
        return refuse(job, "its record", "is damaged");
    for (int i = 0; i < parts->input_count; i++)
        if (strcmp(cgh_record_inputs(record)[i].text, parts->digests[i].text) != 0)
            return refuse(job, parts->inputs[i]->name, "has changed");
    for (int i = 0; i < cgh_record_file_count(record); i++) {
        const os_path path = cgh_journal_file(&job->journal, i);
        if (!owns_file(&job->journal, i))
            return refuse(job, "it is a copy, and its scratch files", "belong to the original");
        if (facts_of(path).bytes < record->file_bytes[i])
            return refuse(job, path.text, "is missing or cut short");
    }
    memcpy(parts->state, cgh_record_state(record), (size_t)parts->state_bytes);
    job->journal.done = record->done;
    cgh_job_say(job, CGH_NOTE, "resuming from %s", job->journal.folder.text);
    return CGH_OK;
}

/* The record names the files before they are made, so that a kill leaves none unlisted. */
static cgh_status start_record(cgh_job *job, const cgh_journal_parts *parts) {
    cgh_journal *journal = &job->journal;
    const cgh_plan *plan = &job->plan;
    const int stripes = job->scratch.count;
    cgh_record *record = journal->record =
        cgh_record_create(stripes, parts->input_count, parts->state_bytes);
    if (!record)
        return cgh_out_of_memory(job->error);
    record->scene = journal->scene;
    record->boot = plan->seconds < SECONDS_WORTH_SYNCING ? this_boot() : (cgh_text){""};
    record->fold = plan->fold;
    record->splits = plan->splits;
    record->group = plan->group;
    record->bands = plan->bands;
    record->field_place = plan->field_place;
    record->slab_place = plan->slab_place;
    record->panel_columns = plan->panel_columns;
    memcpy(cgh_record_inputs(record), parts->digests,
           (size_t)parts->input_count * sizeof(cgh_digest));
    record->tag = os_random_tag();
    record->inode = facts_of(journal->folder).inode;
    const os_path beside = os_folder_of(journal->folder.text);
    for (int i = 0; i < cgh_record_file_count(record); i++) {
        const char *folder = job->scratch.folders[i > 0 ? (i - 1) % stripes : 0];
        const bool is_inside =
            (i == 0 && parts->result_is_output) || os_same_file(folder, beside.text);
        cgh_text name;
        snprintf(name.text, sizeof name.text, "cgh-%08x-%d%s", record->tag, i, ENDING);
        record->files[i] = os_path_in(is_inside ? "" : os_real_path(folder).text, name.text);
    }
    return cgh_record_save(record, record_path(journal).text, job->error);
}

cgh_status cgh_journal_open(cgh_job *job, const cgh_journal_parts *parts) {
    cgh_journal *journal = &job->journal;
    if (!job->plan.keeps_progress && !journal->has_leftovers)
        return CGH_OK;
    CGH_TRY(lock_folder(job));
    if (!job->problem.earlier)
        discard_record(journal);
    if (job->plan.keeps_progress)
        CGH_TRY((job->problem.earlier ? restore : start_record)(job, parts));
    journal->state = parts->state;
    return CGH_OK;
}

static cgh_status sync_file(const char *path, cgh_error *error) {
    const int problem = os_sync_path(path);
    return problem ? cgh_write_failure(path, problem, error) : CGH_OK;
}

cgh_status cgh_journal_mark(cgh_job *job, int64_t lines) {
    cgh_journal *journal = &job->journal;
    cgh_record *record = journal->record;
    if (!job->plan.keeps_progress || job->rehearsing || journal->passes < record->done.pass ||
        (journal->passes == record->done.pass && lines <= record->done.lines))
        return CGH_OK;
    const bool syncs = !*record->boot.text;
    for (int i = 0; i < cgh_record_file_count(record); i++) {
        const os_path path = cgh_journal_file(journal, i);
        record->file_bytes[i] = facts_of(path).bytes;
        if (syncs && record->file_bytes[i] > 0)
            CGH_TRY(sync_file(path.text, job->error));
    }
    record->done = (cgh_mark){journal->passes, lines};
    memcpy(cgh_record_state(record), journal->state, (size_t)record->state_bytes);
    CGH_TRY(cgh_record_save(record, record_path(journal).text, job->error));
    /* The next pass may overwrite what the last record depends on. */
    if (syncs)
        CGH_TRY(sync_file(journal->folder.text, job->error));
    cgh_job_charge(job, CGH_STAGE_SAVE);
    return CGH_OK;
}

cgh_status cgh_journal_drop_matrices(cgh_job *job) {
    cgh_record *record = job->journal.record;
    if (!job->plan.keeps_progress)
        return CGH_OK;
    memset(record->file_bytes + 1, 0, sizeof record->file_bytes - sizeof *record->file_bytes);
    CGH_TRY(cgh_record_save(record, record_path(&job->journal).text, job->error));
    remove_files(&job->journal, 1);
    return CGH_OK;
}

void cgh_journal_close(cgh_job *job) {
    cgh_journal *journal = &job->journal;
    if (os_is_open(journal->lock) && (journal->is_spent || !has_progress(journal->record))) {
        discard_record(journal);
        os_remove_folder(journal->folder.text);
    } else if (journal->state) {
        cgh_job_say(job, CGH_NOTE, "kept the progress in %s; add --resume to go on",
                    journal->folder.text);
    }
    os_close(&journal->lock);
    free(journal->record);
}
