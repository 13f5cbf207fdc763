#include "fit_passes.h"

/* The planes of a group share one transform of the hologram's columns each way. */
enum { LARGEST_GROUP = 8 };

static int slot_count(const cgh_fit_space *space) {
    return space->sum_slot ? space->sum_slot + 1 : space->group;
}

void cgh_fit_space_plan(cgh_fit_space *space, cgh_objects *objects) {
    const cgh_scene *scene = objects->scene;
    cgh_problem *problem = &objects->job->problem;
    const bool has_groups = problem->source_count > LARGEST_GROUP;
    *space = (cgh_fit_space){.objects = objects,
                             .part = {.count = 1, .fold = 1},
                             .group = has_groups ? LARGEST_GROUP : problem->source_count,
                             .light_slot = has_groups ? LARGEST_GROUP : 0,
                             .sum_slot = has_groups ? LARGEST_GROUP + 1 : 0};
    for (int colour = 0; colour < scene->colours; colour++) {
        const cgh_geometry geometry = cgh_geometry_of(scene, colour, cgh_longest_path(scene));
        const cgh_bins band = cgh_lit_band(&geometry, CGH_X, objects->nearest);
        space->part.first_bin = cgh_min(space->part.first_bin, band.low);
        space->part.count = cgh_max(space->part.count, band.high - band.low + 1);
    }
    const double column = (double)(scene->size[CGH_Y] * cgh_value_bytes(scene->precision));
    problem->own_bytes +=
        column * (slot_count(space) * (double)space->part.count + (double)scene->size[CGH_X]);
    problem->held_bytes += column;
    problem->uploaded_bytes += 2 * CGH_GPU_PAGE_BYTES;
    cgh_targets_count(objects, problem);
    cgh_levels_count(scene, problem);
}

cgh_status cgh_fit_space_prepare(cgh_fit_space *space, const cgh_modulator *modulator, int colour) {
    cgh_job *job = space->objects->job;
    const cgh_scene *scene = space->objects->scene;
    const int64_t *size = scene->size;
    CGH_TRY(cgh_ensure_matrix(job, scene->precision, space->part.count,
                              slot_count(space) * size[CGH_Y], job->plan.field_place,
                              &space->work));
    CGH_TRY(cgh_ensure_matrix(job, scene->precision, size[CGH_X], size[CGH_Y],
                              job->plan.field_place, &space->states));
    CGH_TRY(
        cgh_ensure_matrix(job, scene->precision, size[CGH_Y], 1, HIFFT_ON_HOST, &space->row_sums));
    space->carrier = cgh_carrier_of(scene, colour);
    space->carrier.tilt.per_column +=
        (double)space->part.first_bin / (double)job->geometry.grid[CGH_X];
    CGH_TRY(cgh_levels_prepare(&space->levels, job, scene, modulator));
    return cgh_targets_prepare(&space->targets, space->objects);
}

void cgh_fit_space_free(cgh_fit_space *space) {
    cgh_targets_free(&space->targets);
    cgh_levels_free(&space->levels, space->objects->job);
    hifft_matrix_destroy(space->work);
    hifft_matrix_destroy(space->states);
    hifft_matrix_destroy(space->row_sums);
}

/* In a slot, each row lies at its place in the hologram. */
static cgh_slab slab_in(const cgh_fit_space *space, int slot, cgh_span rows) {
    return (cgh_slab){space->work, slot * space->objects->all_rows.count + rows.first};
}

static hifft_window slot_window(const cgh_fit_space *space, int slot, hifft_axis axis) {
    const int64_t height = space->objects->all_rows.count;
    return axis == HIFFT_ROWS ? (hifft_window){.matrix = space->work,
                                               .axis = axis,
                                               .line_shift = slot * height,
                                               .count = space->part.count}
                              : (hifft_window){.matrix = space->work,
                                               .axis = axis,
                                               .matrix_start = slot * height,
                                               .count = height};
}

static cgh_status begin_columns(const cgh_fit_space *space, cgh_pass *pass) {
    cgh_job *job = space->objects->job;
    CGH_TRY(cgh_pass_begin(job, (cgh_span){0, space->part.count}, job->geometry.grid[CGH_Y], pass));
    cgh_pass_stage(pass, CGH_STAGE_PROPAGATE);
    return CGH_OK;
}

/* Begins a pass with a slot's rows in the main buffer, in space. */
static cgh_status begin_rows(const cgh_fit_space *space, int slot, cgh_span rows, cgh_pass *pass) {
    cgh_job *job = space->objects->job;
    CGH_TRY(cgh_pass_begin(job, rows, job->geometry.grid[CGH_X], pass));
    cgh_pass_stage(pass, CGH_STAGE_PROPAGATE);
    hifft_pass_clear(pass->steps, HIFFT_MAIN, space->part.count, pass->length - space->part.count);
    hifft_pass_load(pass->steps, HIFFT_MAIN, slot_window(space, slot, HIFFT_ROWS));
    cgh_pass_fft(pass, HIFFT_MAIN, HIFFT_INVERSE);
    return CGH_OK;
}

static void store_rows(const cgh_fit_space *space, int slot, cgh_pass *pass) {
    cgh_pass_fft(pass, HIFFT_MAIN, HIFFT_FORWARD);
    hifft_pass_store(pass->steps, HIFFT_MAIN, slot_window(space, slot, HIFFT_ROWS));
}

/* Carries the hologram's light to a group of planes, as a reconstruction does. */
static cgh_status spread(const cgh_fit_space *space, const cgh_geometry *geometry,
                         const cgh_source *planes, int count) {
    const cgh_span *all = &space->objects->all_rows;
    const cgh_source hologram = {.rows = *all, .runs = all, .run_count = 1};
    cgh_pass pass;
    CGH_TRY(begin_columns(space, &pass));
    cgh_transform_columns(&pass, &hologram, slab_in(space, space->light_slot, *all));
    for (int i = 0; i < count; i++) {
        const double distance = planes[i].distance;
        cgh_transfer(&pass, cgh_transfer_over(geometry, -distance, distance), space->part, false);
        cgh_return_columns(&pass, planes[i].rows, slab_in(space, i, planes[i].rows));
    }
    pass.job->usage.transforms += 1 + count;
    return cgh_pass_run(&pass);
}

/* The adjoint of `spread`: puts or adds a group's light into the sum. */
static cgh_status gather(const cgh_fit_space *space, const cgh_geometry *geometry,
                         const cgh_source *planes, int count, bool adds) {
    cgh_pass pass;
    CGH_TRY(begin_columns(space, &pass));
    for (int i = 0; i < count; i++) {
        const double distance = planes[i].distance;
        cgh_transform_columns(&pass, &planes[i], slab_in(space, i, planes[i].rows));
        cgh_transfer(&pass, cgh_transfer_over(geometry, distance, distance), space->part, i > 0);
    }
    cgh_pass_fft(&pass, HIFFT_SECOND, HIFFT_INVERSE);
    const hifft_window sum = slot_window(space, space->sum_slot, HIFFT_COLUMNS);
    if (adds) {
        hifft_pass_load(pass.steps, HIFFT_MAIN, sum);
        cgh_pass_apply(&pass, &cgh_add_op, NULL);
    }
    hifft_pass_store(pass.steps, HIFFT_SECOND, sum);
    pass.job->usage.transforms += 1 + count;
    return cgh_pass_run(&pass);
}

/* Adds a plane's misses to the sums and, if it `returns`, leaves them in its slot. */
static cgh_status judge(const cgh_fit_space *space, const cgh_plane *plane, int slot, bool returns,
                        cgh_misses *misses) {
    const cgh_miss_args step = {(int32_t)plane->columns.first, (int32_t)plane->columns.count,
                                plane->rank, misses->scale};
    cgh_pass pass;
    CGH_TRY(begin_rows(space, slot, plane->rows, &pass));
    hifft_pass_load(pass.steps, HIFFT_SECOND, cgh_targets_window(&space->targets, plane));
    cgh_pass_apply(&pass, &cgh_miss_op, &step);
    hifft_pass_store(pass.steps, HIFFT_SECOND,
                     (hifft_window){.matrix = space->row_sums, .axis = HIFFT_COLUMNS, .count = 1});
    if (returns)
        store_rows(space, slot, &pass);
    CGH_TRY(cgh_pass_run(&pass));
    const hifft_precision precision = space->objects->scene->precision;
    const void *sums = hifft_matrix_data(space->row_sums);
    for (int64_t row = plane->rows.first; !pass.job->rehearsing && row < cgh_end(plane->rows);
         row++) {
        misses->squares += cgh_sample_at(cgh_real_of(precision), sums, 2 * row);
        misses->products += cgh_sample_at(cgh_real_of(precision), sums, 2 * row + 1);
    }
    return CGH_OK;
}

cgh_status cgh_fit_measure(cgh_fit_space *space, double scale, bool returns, cgh_misses *misses) {
    const cgh_targets *targets = &space->targets;
    const cgh_geometry geometry = cgh_unfiltered(&space->objects->job->geometry);
    *misses = (cgh_misses){.scale = scale};
    for (int first = 0; first < targets->count; first += space->group) {
        const int count = (int)cgh_min(space->group, targets->count - first);
        CGH_TRY(spread(space, &geometry, targets->sources + first, count));
        for (int i = 0; i < count; i++)
            CGH_TRY(judge(space, &targets->planes[first + i], i, returns, misses));
        if (returns)
            CGH_TRY(gather(space, &geometry, targets->sources + first, count, first > 0));
    }
    return CGH_OK;
}

static hifft_window state_rows(const cgh_fit_space *space) {
    return (hifft_window){
        .matrix = space->states, .axis = HIFFT_ROWS, .count = space->objects->scene->size[CGH_X]};
}

cgh_status cgh_fit_move(cgh_fit_space *space, cgh_phase_args step) {
    step.carrier = space->carrier;
    step.width = (int32_t)space->objects->scene->size[CGH_X];
    step.rounds = step.locks_within >= 0 || space->levels.has_gap;
    step.cells = space->levels.cells;
    step.levels_on_host = space->levels.table.on_host;
    step.levels_on_gpu = space->levels.table.on_gpu;
    cgh_pass pass;
    CGH_TRY(begin_rows(space, space->sum_slot, space->objects->all_rows, &pass));
    cgh_levels_offset(&space->levels, &pass, -1);
    if (step.rule != CGH_TAKE_PHASE)
        hifft_pass_load(pass.steps, HIFFT_SECOND, state_rows(space));
    cgh_pass_apply(&pass, &cgh_phase_op, &step);
    hifft_pass_store(pass.steps, HIFFT_SECOND, state_rows(space));
    cgh_levels_offset(&space->levels, &pass, 1);
    store_rows(space, space->light_slot, &pass);
    return cgh_pass_run(&pass);
}

cgh_status cgh_fit_start(cgh_fit_space *space) {
    cgh_job *job = space->objects->job;
    for (int first = 0; first < job->problem.source_count; first += space->group) {
        const cgh_source *sources = space->objects->sources + first;
        const int count = (int)cgh_min(space->group, job->problem.source_count - first);
        for (int i = 0; i < count; i++)
            CGH_TRY(cgh_transform_rows(job, &sources[i], space->part,
                                       slab_in(space, i, sources[i].rows)));
        CGH_TRY(gather(space, &job->geometry, sources, count, first > 0));
    }
    return cgh_fit_move(space, (cgh_phase_args){.rule = CGH_TAKE_PHASE});
}

cgh_status cgh_fit_deliver(cgh_fit_space *space, const cgh_sink *sink) {
    const cgh_phase_args step = {.rule = CGH_KEEP_PHASE, .width = sink->coding.width};
    cgh_pass pass;
    CGH_TRY(cgh_pass_begin(space->objects->job, sink->rows, step.width, &pass));
    cgh_pass_stage(&pass, CGH_STAGE_ENCODE);
    hifft_pass_load(pass.steps, HIFFT_SECOND, state_rows(space));
    cgh_pass_apply(&pass, &cgh_phase_op, &step);
    cgh_levels_offset(&space->levels, &pass, 1);
    return cgh_deliver_light(&pass, sink);
}
