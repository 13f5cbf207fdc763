#include "stages.h"

int64_t cgh_lit_columns(const cgh_geometry *geometry, double nearest) {
    const cgh_bins band = cgh_lit_band(geometry, CGH_X, nearest);
    return cgh_max(band.high - band.low + 1, 1);
}

cgh_status cgh_propagate(cgh_job *job, const cgh_source *sources, const cgh_sink *sink) {
    if (job->problem.occludes)
        return cgh_run_occluding(job, sources, sink);
    return (job->problem.schedule == CGH_STEPWISE ? cgh_run_stepwise : cgh_run_fused)(job, sources,
                                                                                      sink);
}

cgh_status cgh_deliver_again(cgh_job *job, const cgh_source *sources, const cgh_sink *sink) {
    if (job->plan.bands > 1)
        return cgh_propagate(job, sources, sink);
    return cgh_deliver_rows(job, sink, sink->rows, job->delivered.top, job->delivered.lowest_bin,
                            CGH_STAGE_ENCODE);
}

cgh_status cgh_rehearse(cgh_job *job, const cgh_source *sources, const cgh_sink *sink, bool again,
                        size_t times) {
    job->rehearsing = true;
    cgh_status status = cgh_propagate(job, sources, sink);
    if (status == CGH_OK && again)
        status = cgh_deliver_again(job, sources, sink);
    job->rehearsing = false;
    job->work_total *= (double)times;
    job->usage.transforms = 0;
    return status;
}

cgh_part cgh_plan_part(const cgh_job *job, int64_t lowest_bin, int index) {
    const cgh_plan *plan = &job->plan;
    const int64_t residue = index / plan->splits, first = index % plan->splits * plan->part_columns;
    return (cgh_part){.first_bin = lowest_bin + residue + first * plan->fold,
                      .count = cgh_min(plan->part_columns, plan->run_columns - first),
                      .fold = plan->fold};
}

cgh_span cgh_own_parts(const cgh_job *job) {
    const cgh_plan *plan = &job->plan;
    return cgh_overlap((cgh_span){(int64_t)job->ranks->rank * plan->own_parts, plan->own_parts},
                       (cgh_span){0, (int64_t)plan->fold * plan->splits});
}

cgh_status cgh_transform_rows(cgh_job *job, const cgh_source *source, cgh_part part,
                              cgh_slab slab) {
    const int64_t width = job->geometry.grid[CGH_X];
    for (int run = 0; run < source->run_count; run++) {
        cgh_pass pass;
        CGH_TRY(cgh_pass_begin(job, source->runs[run], width / part.fold, &pass));
        cgh_pass_stage(&pass, CGH_STAGE_SOURCE);
        source->add_steps(
            source->context, &pass,
            (cgh_row_request){.turns_per_column = -(double)part.first_bin / (double)width,
                              .fold = part.fold});
        cgh_pass_stage(&pass, CGH_STAGE_PROPAGATE);
        cgh_pass_fft(&pass, HIFFT_MAIN, HIFFT_FORWARD);
        hifft_pass_store(pass.steps, HIFFT_MAIN,
                         (hifft_window){.matrix = slab.matrix,
                                        .axis = HIFFT_ROWS,
                                        .line_shift = slab.top - source->rows.first,
                                        .count = part.count});
        CGH_TRY(cgh_pass_run(&pass));
    }
    return CGH_OK;
}

void cgh_transform_columns(cgh_pass *pass, const cgh_source *source, cgh_slab slab) {
    int64_t filled = 0;
    for (const cgh_span *run = source->runs; run < source->runs + source->run_count; run++) {
        hifft_pass_clear(pass->steps, HIFFT_MAIN, filled, run->first - filled);
        hifft_pass_load(pass->steps, HIFFT_MAIN,
                        (hifft_window){.matrix = slab.matrix,
                                       .axis = HIFFT_COLUMNS,
                                       .line_start = run->first,
                                       .matrix_start = slab.top + run->first - source->rows.first,
                                       .count = run->count});
        filled = cgh_end(*run);
    }
    hifft_pass_clear(pass->steps, HIFFT_MAIN, filled, pass->length - filled);
    cgh_pass_fft(pass, HIFFT_MAIN, HIFFT_FORWARD);
}

void cgh_transfer(cgh_pass *pass, cgh_transfer_args step, cgh_part part, bool add) {
    step.first_bin = part.first_bin;
    step.bin_stride = part.fold;
    step.add = add;
    cgh_pass_apply(pass, &cgh_transfer_op, &step);
}

void cgh_return_columns(cgh_pass *pass, cgh_span rows, cgh_slab slab) {
    cgh_pass_fft(pass, HIFFT_SECOND, HIFFT_INVERSE);
    hifft_pass_store(pass->steps, HIFFT_SECOND,
                     (hifft_window){.matrix = slab.matrix,
                                    .axis = HIFFT_COLUMNS,
                                    .line_start = rows.first,
                                    .matrix_start = slab.top,
                                    .count = rows.count});
}

cgh_status cgh_filter_columns(cgh_job *job, const cgh_source *source, cgh_slab slab,
                              hifft_matrix *target, cgh_transfer_args step, cgh_part part,
                              cgh_stage stage) {
    cgh_pass pass;
    CGH_TRY(cgh_pass_begin(job, (cgh_span){0, part.count}, job->geometry.grid[CGH_Y], &pass));
    cgh_pass_stage(&pass, stage);
    cgh_transform_columns(&pass, source, slab);
    cgh_transfer(&pass, step, part, false);
    cgh_return_columns(&pass, (cgh_span){0, pass.length}, (cgh_slab){target, 0});
    job->usage.transforms += 2;
    return cgh_pass_run(&pass);
}

cgh_geometry cgh_unfiltered(const cgh_geometry *geometry) {
    cgh_geometry unfiltered = *geometry;
    for (int axis = 0; axis < 2; axis++)
        unfiltered.band[axis] = cgh_whole_band(geometry->grid[axis]);
    return unfiltered;
}

static void gather_parts(cgh_pass *pass, int64_t field_top) {
    const cgh_plan *plan = &pass->job->plan;
    const hifft_buffer buffer = plan->fold > 1 ? HIFFT_SECOND : HIFFT_MAIN;
    int64_t filled = 0;
    for (int index = 0; index < plan->fold * plan->splits; index++) {
        const int64_t count = cgh_plan_part(pass->job, 0, index).count;
        hifft_pass_load(
            pass->steps, buffer,
            (hifft_window){.matrix = pass->job->field,
                           .axis = HIFFT_ROWS,
                           .line_shift = index * plan->field_rows + field_top - pass->lines.first,
                           .line_start = filled,
                           .count = count});
        filled += count;
    }
    const cgh_interleave_args step = {plan->fold, (int32_t)plan->run_columns};
    if (plan->fold > 1)
        cgh_pass_apply(pass, &cgh_interleave_op, &step);
    else
        hifft_pass_clear(pass->steps, HIFFT_MAIN, filled, pass->length - filled);
}

cgh_status cgh_run_into_sink(cgh_pass *pass, const cgh_sink *sink) {
    const cgh_coding_args *coding = &sink->coding;
    cgh_pass_stage(pass, CGH_STAGE_ENCODE);
    cgh_pass_apply(pass, sink->measures ? &cgh_measure_op : &cgh_encode_op, coding);
    cgh_pass_stage(pass, CGH_STAGE_SAVE);
    (sink->in_order ? hifft_pass_emit_in_order : hifft_pass_emit)(
        pass->steps, HIFFT_SECOND,
        sink->measures ? cgh_value_bytes(pass->job->problem.precision)
                       : coding->width * cgh_sample_bytes(coding->sample),
        sink->write, sink->context);
    return cgh_pass_run(pass);
}

cgh_status cgh_deliver_rows(cgh_job *job, const cgh_sink *sink, cgh_span rows, int64_t field_top,
                            int64_t lowest_bin, cgh_stage stage) {
    const int64_t width = job->geometry.grid[CGH_X];
    cgh_pass pass;
    CGH_TRY(cgh_pass_begin(job, rows, width, &pass));
    cgh_pass_stage(&pass, stage);
    pass.can_replay = job->plan.field_place == HIFFT_IN_FILES;
    job->delivered.top = field_top;
    job->delivered.lowest_bin = lowest_bin;
    gather_parts(&pass, field_top);
    cgh_pass_fft(&pass, HIFFT_MAIN, HIFFT_INVERSE);
    cgh_sink untilting = *sink;
    untilting.coding.carrier.tilt.per_column += (double)lowest_bin / (double)width;
    return cgh_run_into_sink(&pass, &untilting);
}
