#include "pass.h"

#include <stdlib.h>
#include <string.h>

struct cgh_kept_arguments {
    struct cgh_kept_arguments *next;
    max_align_t bytes[];
};

/* A kill loses about this share of the job, where a pass can be replayed. */
static const double SLICE_OF_THE_WORK = 0.025;
enum { ROW_UNIT = 16 };

cgh_status cgh_pass_begin_with(cgh_job *job, hifft_pass_options options, cgh_pass *pass) {
    *pass = (cgh_pass){.job = job,
                       .lines = {options.first_line, options.line_count},
                       .length = options.length,
                       .can_replay = job->plan.slab_place == HIFFT_IN_FILES};
    options.struct_size = sizeof options;
    options.gpu_only = !cgh_plan_has_cpu_workers(&job->plan);
    hifft_error cause;
    return cgh_job_status(job, hifft_pass_create(job->engine, &options, &pass->steps, &cause),
                          &cause);
}

cgh_status cgh_pass_begin(cgh_job *job, cgh_span lines, int64_t length, cgh_pass *pass) {
    const hifft_pass_options options = {.precision = job->problem.precision,
                                        .length = length,
                                        .first_line = lines.first,
                                        .line_count = lines.count,
                                        .cpu_lines = job->plan.cpu_lines,
                                        .gpu_block_bytes = job->plan.gpu_block_bytes};
    return cgh_pass_begin_with(job, options, pass);
}

void cgh_pass_stage(cgh_pass *pass, cgh_stage stage) {
    hifft_pass_account(pass->steps, &pass->job->usage.seconds[stage]);
}

void cgh_pass_apply(cgh_pass *pass, const hifft_op *op, const void *arguments) {
    struct cgh_kept_arguments *kept = malloc(sizeof *kept + op->argument_bytes);
    pass->lacks_memory |= !kept;
    if (!kept)
        return;
    kept->next = pass->arguments;
    pass->arguments = kept;
    if (op->argument_bytes)
        memcpy(kept->bytes, arguments, op->argument_bytes);
    hifft_pass_apply(pass->steps, op, kept->bytes, pass->job->problem.precision);
}

void cgh_pass_fft(cgh_pass *pass, hifft_buffer buffer, hifft_direction direction) {
    hifft_pass_fft(pass->steps, buffer, direction);
    pass->work += (double)pass->length * (double)pass->lines.count;
}

static double work_of(const cgh_pass *pass, int64_t lines) {
    return pass->work * (double)lines / (double)pass->lines.count;
}

static int on_progress(void *context, int64_t lines_done) {
    const cgh_pass *pass = context;
    return cgh_job_progress(pass->job, pass->job->work_done + work_of(pass, lines_done)) != CGH_OK;
}

static double total_seconds(const cgh_job *job) {
    double total = 0;
    for (int stage = 0; stage < CGH_STAGE_COUNT; stage++)
        total += job->usage.seconds[stage];
    return total;
}

static cgh_status run_lines(cgh_pass *pass, int64_t first, int64_t count) {
    cgh_job *job = pass->job;
    hifft_error cause;
    /* What the steps do not account for went to FFT plans and buffers. */
    const double before = total_seconds(job);
    const hifft_status status = hifft_pass_run_part(pass->steps, pass->lines.first + first, count,
                                                    on_progress, pass, &cause);
    job->stage_started += total_seconds(job) - before;
    cgh_job_charge(job, CGH_STAGE_START);
    job->work_done += work_of(pass, count);
    return cgh_job_status(job, status, &cause);
}

/* Whole panels, so that no slice shares one with the next. */
static int64_t slice_lines(const cgh_pass *pass) {
    const cgh_job *job = pass->job;
    if (!pass->can_replay || !job->plan.keeps_progress)
        return pass->lines.count;
    const int64_t unit = cgh_max(job->plan.panel_columns, ROW_UNIT);
    const double slices = cgh_clamp(pass->work / job->work_total / SLICE_OF_THE_WORK, 1, 64);
    return cgh_divide_up(cgh_divide_up(pass->lines.count, (int64_t)slices), unit) * unit;
}

static cgh_status run_what_is_left(cgh_pass *pass) {
    cgh_job *job = pass->job;
    cgh_journal *journal = &job->journal;
    const int64_t all = pass->lines.count, slice = slice_lines(pass);
    const int64_t done = journal->passes < journal->done.pass    ? all
                         : journal->passes == journal->done.pass ? journal->done.lines
                                                                 : 0;
    job->work_total -= work_of(pass, done);
    for (int64_t first = done; first < all; first += slice) {
        if (first > done)
            CGH_TRY(cgh_journal_mark(job, first));
        CGH_TRY(run_lines(pass, first, cgh_min(slice, all - first)));
    }
    journal->passes++;
    return pass->can_replay ? cgh_journal_mark(job, 0) : CGH_OK;
}

cgh_status cgh_pass_run(cgh_pass *pass) {
    cgh_status status = CGH_OK;
    if (pass->lacks_memory)
        status = cgh_out_of_memory(pass->job->error);
    else if (pass->job->rehearsing)
        pass->job->work_total += pass->work;
    else
        status = run_what_is_left(pass);
    hifft_pass_destroy(pass->steps);
    for (struct cgh_kept_arguments *kept = pass->arguments, *next; kept; kept = next) {
        next = kept->next;
        free(kept);
    }
    return status;
}
