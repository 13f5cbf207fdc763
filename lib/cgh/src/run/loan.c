#include "loan.h"

#include <stdlib.h>

/* FFTW takes a few seconds to time its plans, once, which jobs of this many values soon repay. */
static const double VALUES_WORTH_MEASURING = 2e8;

static cgh_engine_key engine_key(const cgh_caller *caller, const cgh_problem *problem,
                                 const cgh_plan *plan) {
    cgh_engine_key key = {.options = cgh_engine_options(caller, plan->device),
                          .precision = problem->precision,
                          .grid = {problem->grid[CGH_X], problem->grid[CGH_Y]},
                          .cpu_lines = plan->cpu_lines,
                          .gpu_block_bytes = plan->gpu_block_bytes};
    const double values =
        (double)problem->grid[CGH_X] * (double)problem->grid[CGH_Y] * (problem->plane_count + 1);
    key.options.threads = plan->threads;
    key.options.kernel_folder = caller->options.cache_folder;
    if (plan->device == CGH_CPU && values >= VALUES_WORTH_MEASURING)
        key.options.wisdom_folder = caller->options.cache_folder;
    return key;
}

/* Files that keep no progress lose their names at once, so that a kill leaves nothing behind. */
static cgh_status open_in_files(cgh_runtime *runtime, int matrix, const cgh_scratch *scratch,
                                const cgh_plan *plan, const cgh_journal *journal) {
    const cgh_matrix shape = plan->setting.matrices[matrix];
    const cgh_record *record = plan->setting.choice.keeps_progress ? journal->record : NULL;
    const int stripes = record ? record->stripes : scratch->count;
    const char *paths[CGH_MOST_SCRATCH_FOLDERS + 1] = {NULL};
    os_path *names = calloc((size_t)stripes, sizeof *names);
    if (!names)
        return cgh_out_of_memory(runtime->caller->error);
    for (int i = 0; i < stripes; i++) {
        names[i] =
            record ? cgh_journal_file(journal, cgh_matrix_file_index(record, matrix, i))
                   : cgh_partial_path(os_path_in(scratch->folders[i], "cgh").text, os_random_tag());
        paths[i] = names[i].text;
    }
    const hifft_files files = {sizeof files, paths, plan->file_buffer_bytes, plan->panel_columns};
    hifft_error cause;
    const hifft_status status =
        hifft_matrix_open(runtime->engine, shape.precision, shape.width, shape.height, &files,
                          &runtime->matrices[matrix], &cause);
    for (int i = 0; !record && paths[i]; i++)
        os_remove(paths[i]);
    free(names);
    return cgh_engine_status(runtime->caller, status, &cause);
}

/* The last ranks may hold fewer rows than their matrices have room for, or none. */
static cgh_status spread_field(cgh_runtime *runtime, const cgh_setting *setting) {
    const int64_t room = setting->matrices[CGH_FIELD].height;
    const cgh_span own = cgh_overlap((cgh_span){runtime->caller->ranks->rank * room, room},
                                     (cgh_span){0, setting->matrices[CGH_SPREAD_FIELD].height});
    hifft_error cause;
    return cgh_engine_status(runtime->caller,
                             hifft_matrix_spread(runtime->matrices[CGH_FIELD], own.count,
                                                 &runtime->matrices[CGH_SPREAD_FIELD], &cause),
                             &cause);
}

cgh_status cgh_loan_take(cgh_loan *loan, cgh_caller *caller, const cgh_resources *resources,
                         const cgh_problem *problem, const cgh_plan *plan,
                         const cgh_journal *journal) {
    const cgh_matrix *shapes = plan->setting.matrices;
    const cgh_engine_key key = engine_key(caller, problem, plan);
    cgh_matrix in_memory[CGH_MOST_MATRICES] = {0};
    for (int i = 0; i < CGH_MOST_MATRICES; i++)
        if (shapes[i].place != HIFFT_IN_FILES && shapes[i].place != HIFFT_ON_RANKS)
            in_memory[i] = shapes[i];
    hifft_error cause;
    CGH_TRY(cgh_engine_status(caller,
                              cgh_workspace_borrow(resources->workspace, &key, in_memory,
                                                   plan->host_bytes - plan->process_bytes,
                                                   &loan->slot, &cause),
                              &cause));
    cgh_runtime *runtime = &loan->runtime;
    *runtime = (cgh_runtime){caller, loan->slot->engine, .has_gpu = plan->device != CGH_CPU,
                             .is_gpu_alone = !cgh_plan_has_cpu_workers(plan),
                             .gpu_block_bytes = plan->gpu_block_bytes};
    loan->at_start = *hifft_engine_info(runtime->engine);
    for (int i = 0; i < CGH_MOST_MATRICES; i++) {
        runtime->matrices[i] = loan->slot->matrices[i];
        if (shapes[i].place == HIFFT_IN_FILES && shapes[i].height > 0)
            CGH_TRY(open_in_files(runtime, i, &resources->scratch, plan, journal));
    }
    return caller->ranks->count > 1 ? spread_field(runtime, &plan->setting) : CGH_OK;
}

static void count_usage(const cgh_loan *loan, cgh_usage *usage) {
    const hifft_info *now = hifft_engine_info(loan->runtime.engine), *before = &loan->at_start;
    usage->cpu_lines = now->cpu_lines - before->cpu_lines;
    usage->gpu_lines = now->gpu_lines - before->gpu_lines;
    usage->fused_lines = now->fused_lines - before->fused_lines;
    usage->fft_seconds = now->fft_seconds - before->fft_seconds;
    usage->move_seconds = now->move_seconds - before->move_seconds;
    usage->gpu_bytes = (double)(now->gpu_peak + now->gpu_overhead);
}

void cgh_loan_return(cgh_loan *loan, const cgh_resources *resources, cgh_status status,
                     cgh_usage *usage) {
    if (!loan->slot)
        return;
    if (loan->runtime.engine)
        count_usage(loan, usage);
    /* An engine keeps its buffer for files, which the next job would not count. */
    bool empties = status != CGH_OK && status != CGH_CANCELLED;
    for (int i = 0; i < CGH_MOST_MATRICES; i++) {
        if (loan->runtime.matrices[i] && !loan->slot->matrices[i]) {
            hifft_matrix_destroy(loan->runtime.matrices[i]);
            empties = true;
        }
    }
    cgh_workspace_give_back(resources->workspace, loan->slot, empties);
    *loan = (cgh_loan){0};
}
