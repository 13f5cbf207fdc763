/* Carries one field from plane to plane, each hiding what is behind it: 2L transforms.
 * Between planes the field's rows are spectra, and only those that a plane covers come back.
 *
 * It works in place, unless its passes must be replayable. Those over rows then go from the field
 * to a second grid, and those over columns back. */
#include <math.h>

#include "stages.h"

static hifft_matrix *covered_field(const cgh_job *job) {
    return job->plan.keeps_progress ? job->matrices[CGH_SLABS] : job->field;
}

/* With no `source` the rows only move. */
static cgh_status cover_run(cgh_job *job, const cgh_source *source, cgh_part part, cgh_span rows) {
    const int64_t width = job->geometry.grid[CGH_X];
    if (rows.count == 0 || (!source && covered_field(job) == job->field))
        return CGH_OK;
    cgh_pass pass;
    CGH_TRY(cgh_pass_begin(job, rows, width, &pass));
    cgh_pass_stage(&pass, CGH_STAGE_PROPAGATE);
    hifft_pass_load(pass.steps, HIFFT_MAIN, (hifft_window){job->field, HIFFT_ROWS, .count = width});
    if (source) {
        cgh_pass_fft(&pass, HIFFT_MAIN, HIFFT_INVERSE);
        cgh_pass_stage(&pass, CGH_STAGE_SOURCE);
        source->add_steps(
            source->context, &pass,
            (cgh_row_request){.turns_per_column = -(double)part.first_bin / (double)width,
                              .fold = 1,
                              .behind = 1 / (double)width});
        cgh_pass_stage(&pass, CGH_STAGE_PROPAGATE);
        cgh_pass_fft(&pass, HIFFT_MAIN, HIFFT_FORWARD);
    }
    hifft_pass_store(pass.steps, HIFFT_MAIN,
                     (hifft_window){covered_field(job), HIFFT_ROWS, .count = width});
    return cgh_pass_run(&pass);
}

static cgh_status cover_rows(cgh_job *job, const cgh_source *source, cgh_part part) {
    int64_t top = 0;
    for (int run = 0; source && run < source->run_count; run++) {
        CGH_TRY(cover_run(job, NULL, part, (cgh_span){top, source->runs[run].first - top}));
        CGH_TRY(cover_run(job, source, part, source->runs[run]));
        top = cgh_end(source->runs[run]);
    }
    return cover_run(job, NULL, part, (cgh_span){top, job->geometry.grid[CGH_Y] - top});
}

cgh_status cgh_run_occluding(cgh_job *job, const cgh_source *sources, const cgh_sink *sink) {
    const cgh_geometry unfiltered = cgh_unfiltered(&job->geometry);
    const cgh_part part = cgh_plan_part(job, unfiltered.band[CGH_X].low, 0);
    const cgh_span all = {0, unfiltered.grid[CGH_Y]};
    const cgh_source whole = {.rows = all, .runs = &all, .run_count = 1};
    const cgh_slab covered = {covered_field(job), 0},
                   farthest = {covered.matrix, sources->rows.first};
    const int count = job->problem.source_count;
    const bool filters_apart = job->problem.schedule == CGH_STEPWISE;
    CGH_TRY(cgh_transform_rows(job, sources, part, farthest));
    for (int i = 0; i < count; i++) {
        if (i > 0)
            CGH_TRY(cover_rows(job, &sources[i], part));
        const bool filters = i == count - 1 && !filters_apart;
        const double here = sources[i].distance,
                     step = here - (i < count - 1 ? sources[i + 1].distance : 0);
        /* Limited by the step alone, short steps would let light wrap round. */
        cgh_transfer_args transfer = cgh_transfer_over(filters ? &job->geometry : &unfiltered, step,
                                                       fmax(fabs(step), fabs(here)));
        transfer.scale *= filters ? 1 : (double)part.count; /* the rows stay spectra */
        CGH_TRY(cgh_filter_columns(job, i ? &whole : sources, i ? covered : farthest, job->field,
                                   transfer, part, CGH_STAGE_PROPAGATE));
    }
    if (filters_apart) {
        CGH_TRY(cover_rows(job, NULL, part));
        CGH_TRY(cgh_filter_columns(job, &whole, covered, job->field,
                                   cgh_transfer_over(&job->geometry, 0, 0), part,
                                   CGH_STAGE_OFF_AXIS));
    }
    return cgh_deliver_rows(job, sink, sink->rows, sink->rows.first, part.first_bin,
                            CGH_STAGE_PROPAGATE);
}
