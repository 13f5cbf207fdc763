#include "method.h"

#include <math.h>
#include <stdlib.h>

#include "ops/fit_ops.h"
#include "scene/recipe.h"
#include "sources/far_picture.h"
#include "zero_order.h"

static const cgh_method_row methods[] = {
    [CGH_DIRECT] = {.kind = &cgh_direct_method},
    [CGH_GERCHBERG_SAXTON] = {&cgh_fit_method, CGH_PROJECT, 0.9},
    [CGH_GRADIENT] = {&cgh_fit_method, CGH_DESCEND, 0.985},
    [CGH_BINARY_SEARCH] = {.kind = &cgh_search_method},
    [CGH_WEIGHTED_GS] = {.kind = &cgh_spot_method},
};

static cgh_status begin_optimizer(cgh_solver *solver, cgh_problem *problem) {
    cgh_caller *caller = solver->caller;
    if (caller->options.schedule == CGH_STEPWISE)
        return cgh_fail(caller->error, CGH_INVALID,
                        "%s: optimize: it has passes of its own; expected no %s stepwise",
                        solver->scene->file, CGH_NAME(caller, "schedule"));
    if (caller->ranks->count > 1)
        return cgh_fail(caller->error, CGH_INVALID,
                        "an optimiser runs in one process; expected no mpirun");
    problem->schedule = problem->description = "optimizer";
    problem->is_optimized = true;
    CGH_TRY(cgh_zero_order_begin(solver, &problem->needs));
    solver->report = json_pack("{so s[]}", "settings",
                               cgh_optimization_json(&solver->scene->optimize), "results");
    return solver->report ? CGH_OK : cgh_out_of_memory(caller->error);
}

static const cgh_propagator_kind *propagator_for(const cgh_scene *scene) {
    if (scene->far.image.name)
        return &cgh_far_field;
    return scene->far.present || !cgh_has_objects(scene) ? NULL : &cgh_angular_spectrum;
}

static cgh_geometry geometry_for(const cgh_solver *solver, int colour) {
    const cgh_scene *scene = solver->scene;
    const cgh_source_summary *total = &solver->sources->total;
    const int padding = cgh_far_padding(scene);
    cgh_geometry geometry = cgh_geometry_of(scene, colour, cgh_longest_path(scene));
    if (solver->propagator == &cgh_angular_spectrum)
        cgh_keep_off_axis_bins(&geometry, scene, colour);
    else if (scene->far.present)
        geometry = cgh_far_geometry(
            scene, colour, (int64_t[]){padding * scene->size[CGH_X], padding * scene->size[CGH_Y]},
            &total->bounds, (double[]){0, 0}, 0);
    if (!solver->propagator) {
        geometry.grid[CGH_X] = total->line_length;
        geometry.grid[CGH_Y] = scene->size[CGH_Y];
    }
    return geometry;
}

cgh_status cgh_solver_begin(cgh_solver *solver, cgh_problem *problem) {
    const cgh_scene *scene = solver->scene;
    solver->propagator = propagator_for(scene);
    if (solver->propagator != &cgh_angular_spectrum &&
        solver->caller->options.schedule == CGH_STEPWISE)
        return cgh_fail(
            solver->caller->error, CGH_INVALID,
            "%s: it has no layers to take through the seven steps; expected no %s stepwise",
            scene->file, CGH_NAME(solver->caller, "schedule"));
    if (!solver->propagator && solver->caller->ranks->count > 1)
        return cgh_fail(solver->caller->error, CGH_INVALID,
                        "%s: spots and patterns are made in one process; expected no mpirun",
                        scene->file);
    for (int colour = 0; colour < scene->colours; colour++) {
        cgh_geometry *geometry = &solver->geometries[colour];
        *geometry = geometry_for(solver, colour);
        problem->lit_columns = cgh_max(problem->lit_columns,
                                       cgh_lit_columns(geometry, solver->sources->total.nearest));
    }
    for (int axis = 0; axis < 2; axis++) {
        problem->size[axis] = scene->size[axis];
        problem->grid[axis] = solver->geometries->grid[axis];
    }
    problem->precision = scene->precision;
    problem->plane_count = solver->sources->total.plane_count;
    if (scene->optimize.method != CGH_DIRECT)
        CGH_TRY(begin_optimizer(solver, problem));
    solver->method = &methods[scene->optimize.method];
    solver->state = calloc(1, solver->method->kind->size);
    CGH_TRY(solver->state ? solver->method->kind->describe(solver, problem)
                          : cgh_out_of_memory(solver->caller->error));
    problem->needs.held_bytes += scene->gains ? 2 * (double)solver->solution_bytes : 0;
    return CGH_OK;
}

void cgh_solver_free(cgh_solver *solver) {
    if (solver->state && solver->method->kind->free)
        solver->method->kind->free(solver);
    free(solver->state);
    free(solver->row_sums);
    json_decref(solver->report);
}

cgh_extent cgh_extent_of(const cgh_solver *solver, const cgh_problem *problem) {
    const cgh_source_summary *total = &solver->sources->total;
    return (cgh_extent){.propagator = solver->propagator,
                        .grid = {problem->grid[CGH_X], problem->grid[CGH_Y]},
                        .lit_columns = problem->lit_columns,
                        .tallest_plane = total->tallest,
                        .output_rows = solver->scene->size[CGH_Y],
                        .plane_count = total->plane_count,
                        .occludes = solver->scene->occludes,
                        .is_stepwise = solver->caller->options.schedule == CGH_STEPWISE};
}

cgh_propagation cgh_propagation_of(const cgh_program *program, const cgh_solver *solver,
                                   const cgh_extent *extent, int colour, cgh_sink sink) {
    cgh_propagation propagation = {extent, solver->geometries[colour], .sink = sink};
    propagation.planes = cgh_planes_for(program, solver->sources, &propagation.plane_count);
    propagation.nearest = fabs(propagation.planes->distance);
    return propagation;
}

void cgh_begin_page(cgh_program *program, cgh_solver *solver, int64_t subframe, int colour) {
    cgh_add_call(program, CGH_STEP_ENCODE, cgh_encoder_choose_page, solver->encoder,
                 cgh_page_of(solver->scene, subframe, colour));
}

cgh_status cgh_record_optimum(cgh_solver *solver, int colour, json_t *facts, double power) {
    solver->encoder->power[colour] = power;
    return json_array_append_new(json_object_get(solver->report, "results"), facts)
               ? cgh_out_of_memory(solver->caller->error)
               : CGH_OK;
}

void cgh_deliver_light(cgh_program *program, cgh_solver *solver, int colour) {
    cgh_sink sink = cgh_encoding_sink(solver->encoder, colour);
    sink.coding.carrier = (cgh_carrier){0};
    cgh_add_encoding(program, &sink, 0);
    cgh_add_saving(program, &sink);
    cgh_add_zero_order(program, solver, colour);
}
