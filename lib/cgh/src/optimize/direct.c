/* The direct method: propagate the planes, and encode their sum. */
#include "method.h"

static cgh_status describe(cgh_solver *solver, cgh_problem *problem) {
    cgh_extent *extent = solver->state;
    *extent = cgh_extent_of(solver, problem);
    cgh_describe_schedule(extent, problem);
    problem->freedom.is_lean &= !solver->sources->total.is_costly;
    problem->freedom.goes_abreast = extent->propagator && extent->occludes &&
                                    !extent->is_stepwise && solver->scene->colours > 1 &&
                                    solver->scene->subframes == 1;
    if (solver->caller->ranks->count > 1 && extent->is_stepwise && !extent->occludes)
        return cgh_fail(solver->caller->error, CGH_INVALID,
                        "%s stepwise runs in one process; expected no mpirun",
                        CGH_NAME(solver->caller, "schedule"));
    return CGH_OK;
}

static bool declare(const cgh_solver *solver, cgh_setting *setting) {
    return cgh_declare_schedule(solver->state, setting);
}

typedef struct wavelength {
    cgh_solver *solver;
    int colour;
} wavelength;

static void write_strand(cgh_program *program, const void *context, int64_t colour) {
    const cgh_solver *solver = ((const wavelength *)context)->solver;
    const cgh_propagation propagation =
        cgh_propagation_of(program, solver, solver->state, (int)colour, (cgh_sink){0});
    program->strand = 1 + (int)colour;
    cgh_add_occlusion(program, &propagation);
    program->strand = 0;
}

static void add_opening(cgh_program *program, cgh_solver *solver) {
    const wavelength all = {.solver = solver};
    if (program->setting.choice.is_abreast)
        cgh_add_laps(program, solver->scene->colours, write_strand, &all, sizeof all);
}

static cgh_propagation begin_subframe(cgh_program *program, const wavelength *own, int64_t subframe,
                                      cgh_sink sink) {
    cgh_solver *solver = own->solver;
    cgh_begin_page(program, solver, subframe, own->colour);
    cgh_propagation propagation =
        cgh_propagation_of(program, solver, solver->state, own->colour, sink);
    propagation.geometry.colour += CGH_RGB * (int)subframe;
    return propagation;
}

static void write_measurement(cgh_program *program, const void *context, int64_t subframe) {
    const wavelength *own = context;
    const cgh_propagation propagation =
        begin_subframe(program, own, subframe, cgh_measuring_sink(own->solver->encoder));
    cgh_add_propagation(program, &propagation);
}

static void add_computation(cgh_program *program, cgh_solver *solver, int colour) {
    const wavelength own = {solver, colour};
    if (!cgh_encoder_measures(solver->scene))
        return;
    cgh_add_laps(program, solver->scene->subframes, write_measurement, &own, sizeof own);
    cgh_add_call(program, CGH_STEP_ENCODE, cgh_encoder_settle, solver->encoder, colour);
}

static void write_subframe(cgh_program *program, const void *context, int64_t subframe) {
    const wavelength *own = context;
    const cgh_scene *scene = own->solver->scene;
    const cgh_propagation propagation = begin_subframe(
        program, own, subframe, cgh_encoding_sink(own->solver->encoder, own->colour));
    (cgh_encoder_measures(scene) && scene->subframes == 1
         ? cgh_add_second_delivery
         : cgh_add_propagation)(program, &propagation);
}

static void write_delivery(cgh_program *program, const void *context, int64_t lap) {
    (void)lap;
    const wavelength *own = context;
    cgh_add_laps(program, own->solver->scene->subframes, write_subframe, own, sizeof *own);
}

static void add_delivery(cgh_program *program, cgh_solver *solver, int colour) {
    const wavelength own = {solver, colour};
    if (cgh_encoder_measures(solver->scene))
        cgh_add_later(program, write_delivery, &own, sizeof own); /* once the scale is known */
    else
        write_delivery(program, &own, 0);
}

const cgh_method_kind cgh_direct_method = {.size = sizeof(cgh_extent),
                                           .describe = describe,
                                           .declare = declare,
                                           .add_opening = add_opening,
                                           .add_computation = add_computation,
                                           .add_delivery = add_delivery};
