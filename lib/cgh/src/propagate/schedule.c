#include "schedule.h"

/* The seven steps work in place, so silhouettes in files or on ranks go plane by plane instead.
 * That can be resumed, and moves the field half as often. */
static const cgh_scheduler *scheduler_for(const cgh_extent *extent, const cgh_setting *setting) {
    const bool is_far = setting->ranks > 1 || setting->choice.field_place == HIFFT_IN_FILES;
    if (!extent->propagator)
        return &cgh_row_by_row;
    if (extent->is_stepwise && !(extent->occludes && is_far))
        return &cgh_seven_steps;
    return extent->occludes ? &cgh_plane_by_plane : &cgh_in_parts;
}

void cgh_describe_schedule(const cgh_extent *extent, cgh_problem *problem) {
    const bool divides = extent->propagator && !extent->is_stepwise && !extent->occludes,
               refocuses = extent->view_count;
    problem->schedule = extent->is_stepwise ? "stepwise" : "fused";
    problem->description = extent->occludes ? "plane by plane, for occlusion" : problem->schedule;
    problem->grid[CGH_X] = extent->grid[CGH_X];
    problem->grid[CGH_Y] = extent->grid[CGH_Y];
    problem->lit_columns = extent->lit_columns;
    problem->plane_count = extent->plane_count;
    problem->output_rows = extent->output_rows;
    problem->field_bytes = cgh_matrix_bytes((cgh_matrix){
        divides ? extent->lit_columns : extent->grid[CGH_X],
        divides ? extent->output_rows : extent->grid[CGH_Y], .precision = problem->precision});
    problem->freedom = (cgh_freedom){
        .divides = divides,
        .folds = !refocuses,
        .largest_group = refocuses ? extent->view_count : extent->plane_count,
        .is_lean = divides && extent->view_count <= 1,
        .leaves_memory = extent->propagator,
        .resumes = divides || extent->occludes,
        .wants_hybrid = extent->is_stepwise && extent->grid[CGH_X] == extent->grid[CGH_Y]};
}

bool cgh_declare_schedule(const cgh_extent *extent, cgh_setting *setting) {
    return scheduler_for(extent, setting)->declare(extent, setting);
}

void cgh_declare_field(cgh_setting *setting, int64_t width, int64_t own_rows, int64_t all_rows) {
    setting->matrices[CGH_FIELD] =
        (cgh_matrix){width, own_rows, setting->choice.field_place, setting->precision};
    if (setting->ranks > 1)
        setting->matrices[CGH_SPREAD_FIELD] =
            (cgh_matrix){width, all_rows, HIFFT_ON_RANKS, setting->precision};
}

/* The seven steps know no adjoint, so each view is a hologram at the opposite distance. */
static void write_view_in_steps(cgh_program *program, const void *context, int64_t view) {
    cgh_propagation own = *(const cgh_propagation *)context;
    cgh_plane hologram = *own.planes;
    hologram.distance = -own.distances[view];
    own.planes = &hologram;
    cgh_seven_steps.propagate(program, &own);
    cgh_add_call(program, CGH_STEP_SAVE, own.ends_view, own.sink.context, view);
}

void cgh_add_propagation(cgh_program *program, const cgh_propagation *propagation) {
    const cgh_extent *extent = propagation->extent;
    if (extent->view_count && extent->is_stepwise)
        cgh_add_laps(program, extent->view_count, write_view_in_steps, propagation,
                     sizeof *propagation);
    else
        scheduler_for(extent, &program->setting)->propagate(program, propagation);
}

void cgh_add_second_delivery(cgh_program *program, const cgh_propagation *propagation) {
    scheduler_for(propagation->extent, &program->setting)->deliver_again(program, propagation);
}
