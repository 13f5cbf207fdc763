/* Sums the sources as spectra, one part of the columns at a time: L + 1 transforms. */
#include "ranks.h"
#include "stages.h"

static cgh_slab field_slab(const cgh_job *job, int part_index) {
    return (cgh_slab){job->matrices[CGH_FIELD],
                      (part_index - cgh_own_parts(job).first) * job->plan.field_rows};
}

static cgh_slab source_slab(const cgh_job *job, int part_index, int place_in_group) {
    const int own = place_in_group - job->plan.slab_shares_field;
    if (own < 0)
        return field_slab(job, part_index);
    return (cgh_slab){job->matrices[CGH_SLABS], own * job->problem.tallest_source};
}

/* A far source lights fewer columns than the nearest, and needs no FFT for the others. */
static void limit_to_lit_columns(cgh_pass *pass, const cgh_source *source, cgh_part part) {
    const cgh_bins band = cgh_lit_band(&pass->job->geometry, CGH_X, source->distance);
    const int64_t first = cgh_divide_up(cgh_max(band.low - part.first_bin, 0), part.fold);
    const int64_t end = cgh_divide_up(cgh_max(band.high + 1 - part.first_bin, 0), part.fold);
    hifft_pass_limit(pass->steps, first, cgh_max(end - first, 0));
}

/* Adds a group of sources to the part's sum. The last group takes the sum back to `rows`. */
static cgh_status sum_group(cgh_job *job, const cgh_source *sources, cgh_span group, cgh_part part,
                            int part_index, cgh_span rows) {
    for (int i = 0; i < group.count; i++)
        CGH_TRY(cgh_transform_rows(job, &sources[group.first + i], part,
                                   source_slab(job, part_index, i)));
    cgh_pass pass;
    CGH_TRY(cgh_pass_begin(job, (cgh_span){0, part.count}, job->geometry.grid[CGH_Y], &pass));
    const hifft_window sum = {
        .matrix = job->matrices[CGH_SUM], .axis = HIFFT_ROWS, .count = pass.length};
    cgh_pass_stage(&pass, CGH_STAGE_ACCUMULATE);
    if (group.first > 0)
        hifft_pass_load(pass.steps, HIFFT_SECOND, sum);
    for (int i = 0; i < group.count; i++) {
        const cgh_source *source = &sources[group.first + i];
        const bool add = source > sources;
        if (add)
            limit_to_lit_columns(&pass, source, part);
        cgh_pass_stage(&pass, CGH_STAGE_PROPAGATE);
        cgh_transform_columns(&pass, source, source_slab(job, part_index, i));
        cgh_pass_stage(&pass, CGH_STAGE_ACCUMULATE);
        cgh_transfer(&pass, cgh_transfer_over(&job->geometry, source->distance, source->distance),
                     part, add);
    }
    hifft_pass_limit(pass.steps, 0, part.count);
    if (cgh_end(group) < job->problem.source_count) {
        hifft_pass_store(pass.steps, HIFFT_SECOND, sum);
    } else {
        cgh_pass_stage(&pass, CGH_STAGE_PROPAGATE);
        cgh_return_columns(&pass, rows, field_slab(job, part_index));
    }
    return cgh_pass_run(&pass);
}

static cgh_status make_part(cgh_job *job, const cgh_source *sources, int64_t lowest_bin, int index,
                            cgh_span rows) {
    const int count = job->problem.source_count, group = job->plan.group;
    for (int first = 0; first < count; first += group)
        CGH_TRY(sum_group(job, sources, (cgh_span){first, cgh_min(group, count - first)},
                          cgh_plan_part(job, lowest_bin, index), index, rows));
    return job->plan.field_place == HIFFT_IN_FILES ? cgh_journal_mark(job, 0) : CGH_OK;
}

static cgh_status make_band(cgh_job *job, const cgh_source *sources, const cgh_sink *sink,
                            cgh_span rows) {
    const int64_t lowest_bin = cgh_lit_band(&job->geometry, CGH_X, sources[0].distance).low;
    const cgh_span parts = cgh_own_parts(job);
    for (int turn = 0; turn < job->plan.own_parts; turn++) {
        if (turn < parts.count)
            CGH_TRY(make_part(job, sources, lowest_bin, (int)parts.first + turn, rows));
        CGH_TRY(cgh_ranks_meet(job)); /* so that a failure soon stops them all */
    }
    job->usage.transforms += job->problem.source_count + 1;
    CGH_TRY(cgh_deliver_rows(job, sink, rows, 0, lowest_bin, CGH_STAGE_PROPAGATE));
    return cgh_journal_mark(job, 0);
}

cgh_status cgh_run_fused(cgh_job *job, const cgh_source *sources, const cgh_sink *sink) {
    const int64_t end = cgh_end(sink->rows), band_rows = job->plan.band_rows;
    for (int64_t top = sink->rows.first; top < end; top += band_rows)
        CGH_TRY(make_band(job, sources, sink, (cgh_span){top, cgh_min(band_rows, end - top)}));
    return CGH_OK;
}
