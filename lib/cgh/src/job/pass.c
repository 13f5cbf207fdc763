#include "pass.h"

cgh_status cgh_pass_begin(cgh_job *job, cgh_span lines, int64_t length, cgh_pass *pass) {
    *pass = (cgh_pass){.job = job, .lines = lines, .length = length};
    const hifft_pass_options options = {.struct_size = sizeof options,
                                        .precision = job->problem.precision,
                                        .length = length,
                                        .first_line = lines.first,
                                        .line_count = lines.count,
                                        .cpu_lines = job->plan.cpu_lines,
                                        .gpu_block_bytes = job->plan.gpu_block_bytes};
    hifft_error cause;
    return cgh_job_status(job, hifft_pass_create(job->engine, &options, &pass->steps, &cause),
                          &cause);
}

void cgh_pass_stage(cgh_pass *pass, cgh_stage stage) {
    hifft_pass_account(pass->steps, &pass->job->usage.seconds[stage]);
}

hifft_step_fn *cgh_pass_cpu_step(const cgh_pass *pass, cgh_step step) {
    return cgh_cpu_steps(pass->job->problem.precision, pass->job->simd)[step];
}

void cgh_pass_apply_with(cgh_pass *pass, hifft_step_fn *on_cpu, cgh_step on_gpu,
                         const void *arguments, size_t size) {
    hifft_step_fn *const *gpu = cgh_gpu_steps(pass->job->problem.precision);
    hifft_pass_apply(pass->steps, cgh_plan_has_cpu_workers(&pass->job->plan) ? on_cpu : NULL,
                     gpu ? gpu[on_gpu] : NULL, arguments, size);
}

void cgh_pass_apply(cgh_pass *pass, cgh_step step, const void *arguments, size_t size) {
    cgh_pass_apply_with(pass, cgh_pass_cpu_step(pass, step), step, arguments, size);
}

void cgh_pass_fft(cgh_pass *pass, hifft_buffer buffer, hifft_direction direction) {
    hifft_pass_fft(pass->steps, buffer, direction);
    pass->work += (double)pass->length * (double)pass->lines.count;
}

static int on_progress(void *context, int64_t lines_done) {
    const cgh_pass *pass = context;
    const double done = pass->work * (double)lines_done / (double)pass->lines.count;
    return cgh_job_progress(pass->job, pass->job->work_done + done) != CGH_OK;
}

static double total_seconds(const cgh_job *job) {
    double total = 0;
    for (int stage = 0; stage < CGH_STAGE_COUNT; stage++)
        total += job->usage.seconds[stage];
    return total;
}

cgh_status cgh_pass_run(cgh_pass *pass) {
    cgh_job *job = pass->job;
    hifft_error cause;
    hifft_status status = HIFFT_OK;
    if (job->rehearsing) {
        job->work_total += pass->work;
    } else {
        /* What the steps do not account for went to FFT plans and buffers. */
        const double before = total_seconds(job);
        status = hifft_pass_run(pass->steps, on_progress, pass, &cause);
        job->stage_started += total_seconds(job) - before;
        cgh_job_charge(job, CGH_STAGE_START);
        job->work_done += pass->work;
    }
    hifft_pass_destroy(pass->steps);
    return cgh_job_status(job, status, &cause);
}
