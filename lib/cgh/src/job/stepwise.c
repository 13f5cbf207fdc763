/* The textbook order: each source is propagated and added in space, and then the sum is filtered.
 * 2L + 2 transforms, on two whole grids. */
#include "stages.h"

static hifft_window whole_rows(const cgh_job *job, int matrix) {
    return (hifft_window){
        .matrix = job->matrices[matrix], .axis = HIFFT_ROWS, .count = job->geometry.grid[CGH_X]};
}

static cgh_status accumulate(cgh_job *job, cgh_span rows, bool is_first) {
    cgh_pass pass;
    CGH_TRY(cgh_pass_begin(job, rows, job->geometry.grid[CGH_X], &pass));
    cgh_pass_stage(&pass, CGH_STAGE_PROPAGATE);
    hifft_pass_load(pass.steps, HIFFT_MAIN, whole_rows(job, CGH_SLABS));
    cgh_pass_fft(&pass, HIFFT_MAIN, HIFFT_INVERSE);
    cgh_pass_stage(&pass, CGH_STAGE_ACCUMULATE);
    if (!is_first) {
        hifft_pass_load(pass.steps, HIFFT_SECOND, whole_rows(job, CGH_FIELD));
        cgh_pass_apply(&pass, &cgh_add_op, NULL);
    }
    hifft_pass_store(pass.steps, is_first ? HIFFT_MAIN : HIFFT_SECOND, whole_rows(job, CGH_FIELD));
    return cgh_pass_run(&pass);
}

/* The off-axis filter is a propagation over no distance that keeps only the filter's band. */
static cgh_status filter_off_axis(cgh_job *job, cgh_span rows, cgh_part part) {
    cgh_pass pass;
    CGH_TRY(cgh_pass_begin(job, rows, job->geometry.grid[CGH_X], &pass));
    cgh_pass_stage(&pass, CGH_STAGE_OFF_AXIS);
    hifft_pass_load(pass.steps, HIFFT_MAIN, whole_rows(job, CGH_FIELD));
    cgh_pass_fft(&pass, HIFFT_MAIN, HIFFT_FORWARD);
    hifft_pass_store(pass.steps, HIFFT_MAIN, whole_rows(job, CGH_FIELD));
    CGH_TRY(cgh_pass_run(&pass));
    const cgh_source sum = {.rows = rows, .runs = &rows, .run_count = 1};
    return cgh_filter_columns(job, &sum, (cgh_slab){job->field, 0}, job->field,
                              cgh_transfer_over(&job->geometry, 0, 0), part, CGH_STAGE_OFF_AXIS);
}

cgh_status cgh_run_stepwise(cgh_job *job, const cgh_source *sources, const cgh_sink *sink) {
    const cgh_geometry unfiltered = cgh_unfiltered(&job->geometry);
    const cgh_slab work = {job->matrices[CGH_SLABS], 0};
    const cgh_part part = cgh_plan_part(job, unfiltered.band[CGH_X].low, 0);
    const cgh_span rows = {0, unfiltered.grid[CGH_Y]};
    for (int i = 0; i < job->problem.source_count; i++) {
        CGH_TRY(cgh_transform_rows(job, &sources[i], part, work));
        const double distance = sources[i].distance;
        CGH_TRY(cgh_filter_columns(job, &sources[i], work, work.matrix,
                                   cgh_transfer_over(&unfiltered, distance, distance), part,
                                   CGH_STAGE_PROPAGATE));
        CGH_TRY(accumulate(job, rows, i == 0));
    }
    CGH_TRY(filter_off_axis(job, rows, part));
    return cgh_deliver_rows(job, sink, sink->rows, sink->rows.first, part.first_bin,
                            CGH_STAGE_OFF_AXIS);
}
