/* Gets a job its engine and its matrices. Those in memory are borrowed from the workspace. */
#include <stdio.h>
#include <stdlib.h>

#include "job.h"

static hifft_status open_in_files(cgh_job *job, int matrix, hifft_error *cause) {
    const cgh_plan *plan = &job->plan;
    int64_t size[2];
    cgh_plan_matrix(&job->problem, plan, matrix, size);
    if (cgh_plan_place(plan, matrix) != HIFFT_IN_FILES || size[CGH_Y] == 0)
        return HIFFT_OK;
    const cgh_record *record = plan->keeps_progress ? job->journal.record : NULL;
    const int stripes = record ? record->stripes : job->scratch.count;
    const char *paths[CGH_MOST_SCRATCH_FOLDERS + 1] = {NULL};
    os_path *names = calloc((size_t)stripes, sizeof *names);
    if (!names) {
        snprintf(cause->message, sizeof cause->message, "out of memory");
        return HIFFT_NO_MEMORY;
    }
    for (int i = 0; i < stripes; i++) {
        names[i] = record
                       ? cgh_journal_file(&job->journal, cgh_matrix_file_index(record, matrix, i))
                       : cgh_partial_path(os_path_in(job->scratch.folders[i], "cgh").text,
                                          os_random_tag());
        paths[i] = names[i].text;
    }
    const hifft_files files = {sizeof files, paths, plan->file_buffer_bytes, plan->panel_columns};
    const hifft_status status =
        hifft_matrix_open(job->engine, job->problem.precision, size[CGH_X], size[CGH_Y], &files,
                          &job->matrices[matrix], cause);
    for (int i = 0; !record && paths[i]; i++)
        os_remove(paths[i]);
    free(names);
    return status;
}

/* The ranks hold the parts in turn or, of a whole grid, the rows. */
static hifft_status spread_field(cgh_job *job, hifft_error *cause) {
    const cgh_plan *plan = &job->plan;
    int64_t size[2];
    cgh_plan_matrix(&job->problem, plan, CGH_FIELD, size);
    const cgh_span own = cgh_overlap((cgh_span){job->ranks->rank * size[CGH_Y], size[CGH_Y]},
                                     (cgh_span){0, plan->field_rows * plan->fold * plan->splits});
    return hifft_matrix_spread(job->matrices[CGH_FIELD], own.count, &job->field, cause);
}

static hifft_status borrow(cgh_job *job, hifft_error *cause) {
    const cgh_plan *plan = &job->plan;
    const cgh_engine_key key = {.options = cgh_job_engine_options(job, plan->device),
                                .precision = job->problem.precision,
                                .grid = {job->problem.grid[CGH_X], job->problem.grid[CGH_Y]},
                                .cpu_lines = plan->cpu_lines,
                                .gpu_block_bytes = plan->gpu_block_bytes};
    cgh_matrix_shape shapes[CGH_MATRIX_COUNT] = {0};
    for (int i = 0; i < CGH_MATRIX_COUNT; i++) {
        if (cgh_plan_place(plan, i) != HIFFT_IN_FILES)
            cgh_plan_matrix(&job->problem, plan, i, shapes[i].size);
        shapes[i].place =
            cgh_plan_is_unpinned(plan, i) ? HIFFT_ON_HOST_UNPINNED : cgh_plan_place(plan, i);
    }
    return cgh_workspace_borrow(job->options.workspace, &key, shapes,
                                plan->host_bytes - plan->process_bytes, &job->slot, cause);
}

cgh_status cgh_job_start(cgh_job *job) {
    hifft_error cause;
    CGH_TRY(cgh_job_status(job, borrow(job, &cause), &cause));
    job->engine = job->slot->engine;
    job->at_start = *hifft_engine_info(job->engine);
    for (int i = 0; i < CGH_MATRIX_COUNT; i++) {
        job->matrices[i] = job->slot->matrices[i];
        CGH_TRY(cgh_job_status(job, open_in_files(job, i, &cause), &cause));
    }
    if (job->ranks->count > 1)
        CGH_TRY(cgh_job_status(job, spread_field(job, &cause), &cause));
    else
        job->field = job->matrices[CGH_FIELD];
    cgh_job_charge(job, CGH_STAGE_START);
    return CGH_OK;
}

static void count_usage(cgh_job *job) {
    const hifft_info *now = hifft_engine_info(job->engine), *before = &job->at_start;
    job->usage.cpu_lines = now->cpu_lines - before->cpu_lines;
    job->usage.gpu_lines = now->gpu_lines - before->gpu_lines;
    job->usage.fft_seconds = now->fft_seconds - before->fft_seconds;
    job->usage.move_seconds = now->move_seconds - before->move_seconds;
    job->usage.gpu_bytes = (double)(now->gpu_peak + now->gpu_overhead);
}

void cgh_job_stop(cgh_job *job, cgh_status status) {
    if (job->engine)
        count_usage(job);
    if (job->ranks->count > 1)
        hifft_matrix_destroy(job->field);
    job->field = NULL;
    for (int i = 0; i < CGH_MATRIX_COUNT; i++) {
        if (cgh_plan_place(&job->plan, i) == HIFFT_IN_FILES)
            hifft_matrix_destroy(job->matrices[i]);
        job->matrices[i] = NULL;
    }
    /* An engine keeps its buffer for files, which the next job would not count. */
    if (job->slot)
        cgh_workspace_give_back(job->options.workspace, job->slot,
                                (status != CGH_OK && status != CGH_CANCELLED) ||
                                    job->plan.field_place == HIFFT_IN_FILES);
    job->slot = NULL;
    job->engine = NULL;
}
