/* A fit's program. Each iteration carries the hologram's light to the planes by the adjoint,
 * compares it there, carries what it lacks forward again, and moves the phases.
 *
 * CGH_FIELD holds each pixel's phase and velocity. CGH_SLABS holds a slab as tall as the hologram
 * for each plane of a group. With one group the hologram borrows the first of them, and otherwise
 * it has one more. */
#include <stdlib.h>

#include "fit.h"

enum { LARGEST_GROUP = 8 };

static cgh_status describe(cgh_solver *solver, cgh_problem *problem) {
    const cgh_scene *scene = solver->scene;
    const int planes = solver->sources->total.plane_count;
    cgh_fit *fit = solver->state;
    *fit = (cgh_fit){.solver = solver,
                     .loss = calloc(1, solver->method->loss->size),
                     .columns = 1,
                     .group = (int)cgh_min(planes, LARGEST_GROUP),
                     .has_groups = planes > LARGEST_GROUP};
    if (!fit->loss)
        return cgh_out_of_memory(solver->caller->error);
    for (int colour = 0; colour < scene->colours; colour++) {
        const cgh_geometry unfiltered = cgh_unfiltered(&solver->geometries[colour]);
        const cgh_bins lit = cgh_lit_bins(&unfiltered, CGH_X, solver->sources->total.nearest);
        fit->lowest_bin = cgh_min(fit->lowest_bin, lit.low);
        fit->columns = cgh_max(fit->columns, lit.high - lit.low + 1);
    }
    cgh_needs *needs = &problem->needs;
    needs->held_bytes +=
        (scene->optimize.iterations + 1.0) * scene->colours * CGH_REPORTED_NUMBER_BYTES;
    needs->uploaded_bytes += 3 * CGH_GPU_PAGE_BYTES;
    solver->method->loss->describe(fit->loss, solver, needs);
    cgh_levels_count(scene, needs);
    return CGH_OK;
}

static bool declare(const cgh_solver *solver, cgh_setting *setting) {
    const cgh_fit *fit = solver->state;
    const int64_t *size = solver->scene->size;
    const hifft_place place = setting->choice.field_place;
    cgh_matrix *matrices = setting->matrices;
    matrices[CGH_FIELD] = (cgh_matrix){size[CGH_X], size[CGH_Y], place, setting->precision};
    matrices[CGH_SLABS] =
        (cgh_matrix){cgh_slab_width(fit->columns, place),
                     (fit->group + fit->has_groups) * size[CGH_Y], place, setting->precision};
    if (fit->has_groups)
        matrices[CGH_SPECTRUM] = cgh_spectrum_matrix(fit->columns, solver->geometries->grid[CGH_Y],
                                                     place, setting->precision);
    cgh_levels_declare(solver->scene, setting);
    solver->method->loss->declare(fit->loss, setting);
    return true;
}

static cgh_status start(cgh_solver *solver, cgh_error *error) {
    return solver->method->loss->start(((cgh_fit *)solver->state)->loss, error);
}

/* ---- Passes ---- */

static cgh_span all_rows(const cgh_fit *fit) {
    return (cgh_span){0, fit->solver->scene->size[CGH_Y]};
}

static cgh_slab hologram_slab(const cgh_fit *fit) {
    return (cgh_slab){CGH_SLABS, fit->has_groups ? fit->group * all_rows(fit).count : 0};
}

static cgh_propagator propagator_of(const cgh_fit *fit, cgh_geometry geometry) {
    return (cgh_propagator){&cgh_angular_spectrum, geometry, fit->lowest_bin,
                            .parts = cgh_one_part(fit->columns)};
}

/* The forward crossing of a group of the planes. */
static cgh_crossing crossing_of(const cgh_fit *fit, const cgh_plane *planes, int count, int group) {
    const int first = group * fit->group;
    const int64_t height = all_rows(fit).count;
    return (cgh_crossing){.planes = planes + first,
                          .count = (int)cgh_min(fit->group, count - first),
                          .first_slab = {CGH_SLABS, 0},
                          .second_slab = {CGH_SLABS, height},
                          .slab_rows = height,
                          .hologram_rows = all_rows(fit),
                          .hologram_slab = hologram_slab(fit),
                          .loads_spectrum = first > 0,
                          .stores_spectrum = first + fit->group < count};
}

/* Puts the direct hologram's field into the hologram's slab. */
static void add_direct_sum(cgh_program *program, const cgh_fit *fit, int colour) {
    const cgh_propagator propagator = propagator_of(fit, fit->solver->geometries[colour]);
    int count;
    const cgh_plane *planes = cgh_planes_for(program, fit->solver->sources, &count);
    const int groups = (int)cgh_divide_up(count, fit->group);
    for (int group = 0; group < groups; group = cgh_next_item(program, group, groups)) {
        const cgh_crossing crossing = crossing_of(fit, planes, count, group);
        cgh_sum_planes(program, &propagator, &crossing);
    }
}

/* Compares the light in the hologram's slab on every plane, which uses that light up. If it
 * `returns`, what the planes lack takes its place. */
static void add_comparisons(cgh_program *program, const cgh_fit *fit, int colour, bool returns) {
    const cgh_loss_kind *loss = fit->solver->method->loss;
    const cgh_propagator propagator =
        propagator_of(fit, cgh_unfiltered(&fit->solver->geometries[colour]));
    int count;
    const cgh_plane *planes = loss->planes_for(program, fit->loss, &count);
    const int groups = (int)cgh_divide_up(count, fit->group);
    for (int group = 0; group < groups; group = cgh_next_item(program, group, groups)) {
        const cgh_crossing back = crossing_of(fit, planes, count, group);
        cgh_crossing out = back;
        out.loads_spectrum = out.stores_spectrum = false;
        propagator.kind->adjoint(program, &propagator, &out);
        for (int i = 0; i < out.count; i = cgh_next_item(program, i, out.count)) {
            const cgh_span rows = out.planes[i].rows;
            const int plane = group * fit->group + i;
            cgh_begin_rows(program, rows, propagator.geometry.grid[CGH_X]);
            propagator.kind->take_rows(program, &propagator, cgh_slab_of(&out, i), rows.first, 0);
            loss->add_comparison(program, fit->loss, plane);
            if (returns)
                propagator.kind->put_rows(program, &propagator, cgh_slab_of(&out, i), rows.first);
            cgh_add_call(program, CGH_STEP_PROPAGATE, loss->collect, fit->loss, plane);
        }
        if (returns)
            propagator.kind->forward(program, &propagator, &back);
    }
}

static cgh_window state_rows(const cgh_fit *fit) {
    return (cgh_window){CGH_FIELD, HIFFT_ROWS, .count = fit->solver->scene->size[CGH_X]};
}

/* Moves the phases by what is in the hologram's slab, and leaves their light there. The rules that
 * iterate take the numbers that cgh_fit_choose_move leaves. */
static void add_move(cgh_program *program, const cgh_fit *fit, int colour, cgh_phase_rule rule) {
    const cgh_propagator propagator = propagator_of(fit, fit->solver->geometries[colour]);
    const double width = (double)state_rows(fit).count;
    cgh_begin_rows(program, all_rows(fit), propagator.geometry.grid[CGH_X]);
    propagator.kind->take_rows(program, &propagator, hologram_slab(fit), 0, 0);
    cgh_add_offsets(program, -1);
    if (rule != CGH_TAKE_PHASE)
        cgh_add_load(program, HIFFT_SECOND, state_rows(fit));
    if (rule == CGH_TAKE_PHASE || rule == CGH_KEEP_PHASE) {
        cgh_phase_args *args = cgh_add_apply(program, &cgh_phase_op, width);
        if (args)
            *args = cgh_phase_args_of(fit, colour, rule);
    } else {
        cgh_add_shared_apply(program, &cgh_phase_op, width, &fit->move);
    }
    cgh_add_store(program, HIFFT_SECOND, state_rows(fit));
    cgh_add_offsets(program, 1);
    propagator.kind->put_rows(program, &propagator, hologram_slab(fit), 0);
}

static void write_iteration(cgh_program *program, const void *context, int64_t colour) {
    cgh_fit *fit = (cgh_fit *)context;
    add_comparisons(program, fit, (int)colour, true);
    cgh_add_call(program, CGH_STEP_PROPAGATE, cgh_fit_choose_move, fit, colour);
    add_move(program, fit, (int)colour, (cgh_phase_rule)fit->solver->method->rule);
}

static void add_computation(cgh_program *program, cgh_solver *solver, int colour) {
    cgh_fit *fit = solver->state;
    cgh_add_call(program, CGH_STEP_START, cgh_fit_prepare, fit, colour);
    cgh_add_offset_table(program, &solver->encoder->modulators[colour]);
    solver->method->loss->add_targets(program, fit->loss, colour);
    add_direct_sum(program, fit, colour);
    add_move(program, fit, colour, CGH_TAKE_PHASE);

    add_comparisons(program, fit, colour, false);
    cgh_add_call(program, CGH_STEP_PROPAGATE, cgh_fit_find_scale, fit, colour);
    add_move(program, fit, colour, CGH_KEEP_PHASE);

    cgh_add_loop(program, solver->scene->optimize.iterations, write_iteration, cgh_fit_goes_on, fit,
                 colour);
    add_comparisons(program, fit, colour, false);
    cgh_add_call(program, CGH_STEP_PROPAGATE, cgh_fit_finish, fit, colour);
}

static void add_delivery(cgh_program *program, cgh_solver *solver, int colour) {
    const cgh_window states = state_rows(solver->state);
    cgh_begin_rows(program, all_rows(solver->state), states.count);
    cgh_charge_to(program, CGH_STEP_ENCODE);
    cgh_add_load(program, HIFFT_SECOND, states);
    cgh_phase_args *args = cgh_add_apply(program, &cgh_phase_op, (double)states.count);
    if (args)
        *args = (cgh_phase_args){.rule = CGH_KEEP_PHASE, .width = (int32_t)states.count};
    cgh_add_offsets(program, 1);
    cgh_deliver_light(program, solver, colour);
}

static void stop(cgh_solver *solver, const cgh_runtime *runtime) {
    cgh_mirror_release(&((cgh_fit *)solver->state)->levels.table, runtime);
}

static void free_fit(cgh_solver *solver) {
    cgh_fit *fit = solver->state;
    if (fit->loss)
        solver->method->loss->free(fit->loss);
    free(fit->loss);
    cgh_mirror_free(&fit->levels.table);
    json_decref(fit->history);
}

const cgh_method_kind cgh_fit_method = {sizeof(cgh_fit), describe,     declare, start,
                                        add_computation, add_delivery, stop,    free_fit};
