/* The direct method: propagate the planes, and encode their sum. */
#include <math.h>

#include "method.h"
#include "propagate/schedule.h"

static cgh_status describe(cgh_solver *solver, cgh_problem *problem) {
    const cgh_source_summary *total = &solver->sources->total;
    cgh_extent *extent = solver->state;
    *extent = (cgh_extent){.grid = {problem->grid[CGH_X], problem->grid[CGH_Y]},
                           .lit_columns = problem->lit_columns,
                           .tallest_plane = total->tallest,
                           .output_rows = solver->scene->size[CGH_Y],
                           .plane_count = total->plane_count,
                           .occludes = solver->scene->occludes,
                           .is_stepwise = solver->caller->options.schedule == CGH_STEPWISE};
    cgh_describe_schedule(extent, problem);
    problem->freedom.is_lean &= !total->is_costly;
    if (solver->caller->ranks->count > 1 && extent->is_stepwise && !extent->occludes)
        return cgh_fail(solver->caller->error, CGH_INVALID,
                        "%s stepwise runs in one process; expected no mpirun",
                        CGH_NAME(solver->caller, "schedule"));
    return CGH_OK;
}

static bool declare(const cgh_solver *solver, cgh_setting *setting) {
    return cgh_declare_schedule(solver->state, setting);
}

static cgh_propagation propagation_to(const cgh_program *program, const cgh_solver *solver,
                                      int colour, cgh_sink sink) {
    cgh_propagation propagation = {solver->state, solver->geometries[colour], .sink = sink};
    propagation.planes = cgh_planes_for(program, solver->sources, &propagation.plane_count);
    propagation.nearest = fabs(propagation.planes->distance);
    return propagation;
}

static void add_computation(cgh_program *program, cgh_solver *solver, int colour) {
    if (!cgh_encoder_measures(solver->scene))
        return;
    const cgh_propagation propagation =
        propagation_to(program, solver, colour, cgh_measuring_sink(solver->encoder));
    cgh_add_propagation(program, &propagation);
    cgh_add_call(program, CGH_STEP_ENCODE, cgh_encoder_settle, solver->encoder, colour);
}

typedef struct delivery {
    cgh_solver *solver;
    int colour;
} delivery;

static void write_delivery(cgh_program *program, const void *context, int64_t lap) {
    (void)lap;
    const delivery *own = context;
    const cgh_propagation propagation = propagation_to(
        program, own->solver, own->colour, cgh_encoding_sink(own->solver->encoder, own->colour));
    (cgh_encoder_measures(own->solver->scene) ? cgh_add_second_delivery
                                              : cgh_add_propagation)(program, &propagation);
}

static void add_delivery(cgh_program *program, cgh_solver *solver, int colour) {
    const delivery own = {solver, colour};
    if (cgh_encoder_measures(solver->scene))
        cgh_add_later(program, write_delivery, &own, sizeof own); /* once the scale is known */
    else
        write_delivery(program, &own, 0);
}

const cgh_method_kind cgh_direct_method = {.size = sizeof(cgh_extent),
                                           .describe = describe,
                                           .declare = declare,
                                           .add_computation = add_computation,
                                           .add_delivery = add_delivery};
