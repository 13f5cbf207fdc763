/* Carries one field from plane to plane, each hiding what is behind it, in place: 2L transforms.
 * Between planes the field's rows are spectra, and only those that a plane covers come back. */
#include <math.h>

#include "stages.h"

static cgh_status cover_rows(cgh_job *job, const cgh_source *source, cgh_part part) {
    const int64_t width = job->geometry.grid[CGH_X];
    const hifft_window rows = {
        .matrix = job->matrices[CGH_FIELD], .axis = HIFFT_ROWS, .count = width};
    const cgh_row_request request = {.turns_per_column = -(double)part.first_bin / (double)width,
                                     .fold = 1,
                                     .behind = 1 / (double)width};
    for (int run = 0; run < source->run_count; run++) {
        cgh_pass pass;
        CGH_TRY(cgh_pass_begin(job, source->runs[run], width, &pass));
        cgh_pass_stage(&pass, CGH_STAGE_PROPAGATE);
        hifft_pass_load(pass.steps, HIFFT_MAIN, rows);
        cgh_pass_fft(&pass, HIFFT_MAIN, HIFFT_INVERSE);
        cgh_pass_stage(&pass, CGH_STAGE_SOURCE);
        source->add_steps(source->context, &pass, request);
        cgh_pass_stage(&pass, CGH_STAGE_PROPAGATE);
        cgh_pass_fft(&pass, HIFFT_MAIN, HIFFT_FORWARD);
        hifft_pass_store(pass.steps, HIFFT_MAIN, rows);
        CGH_TRY(cgh_pass_run(&pass));
    }
    return CGH_OK;
}

cgh_status cgh_run_occluding(cgh_job *job, const cgh_source *sources, const cgh_sink *sink) {
    const cgh_geometry unfiltered = cgh_unfiltered(&job->geometry);
    const cgh_part part = cgh_plan_part(job, unfiltered.band[CGH_X].low, 0);
    const cgh_span all = {0, unfiltered.grid[CGH_Y]};
    const cgh_source whole = {.rows = all, .runs = &all, .run_count = 1};
    const cgh_slab field = {job->matrices[CGH_FIELD], 0};
    const int count = job->problem.source_count;
    const bool filters_apart = job->problem.schedule == CGH_STEPWISE;
    CGH_TRY(cgh_transform_rows(job, sources, part, (cgh_slab){field.matrix, sources->rows.first}));
    for (int i = 0; i < count; i++) {
        if (i > 0)
            CGH_TRY(cover_rows(job, &sources[i], part));
        const bool filters = i == count - 1 && !filters_apart;
        const double here = sources[i].distance,
                     step = here - (i < count - 1 ? sources[i + 1].distance : 0);
        /* Limited by the step alone, short steps would let light wrap round. */
        cgh_transfer_step transfer = cgh_transfer_over(filters ? &job->geometry : &unfiltered, step,
                                                       fmax(fabs(step), fabs(here)));
        transfer.scale *= filters ? 1 : (double)part.count; /* the rows stay spectra */
        CGH_TRY(cgh_filter_columns(job, i ? &whole : sources,
                                   (cgh_slab){field.matrix, i ? 0 : sources->rows.first}, transfer,
                                   part, CGH_STAGE_PROPAGATE));
    }
    if (filters_apart)
        CGH_TRY(cgh_filter_columns(job, &whole, field, cgh_transfer_over(&job->geometry, 0, 0),
                                   part, CGH_STAGE_OFF_AXIS));
    return cgh_deliver_rows(job, sink, sink->rows, sink->rows.first, part.first_bin,
                            CGH_STAGE_PROPAGATE);
}
