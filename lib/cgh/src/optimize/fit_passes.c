/* A fit's program. Each iteration carries every subframe's light to some focuses by the adjoint,
 * compares it there, carries what it lacks forward again, and moves the pixels. */
#include <stdlib.h>

#include "fit.h"

/* STATES has each subframe's pixels, one below another. LIGHT has a slab for each subframe at the
 * hologram, and then for each subframe a slab at each focus of a group. */
enum { STATES = CGH_LEVELS_MATRIX + 1, LIGHT };
enum { LARGEST_GROUP = 8 };

static void find_lit_columns(cgh_fit *fit) {
    const cgh_scene *scene = fit->solver->scene;
    double nearest = HUGE_VAL;
    for (int focus = 0; focus < fit->aim.focus_count; focus++)
        nearest = fmin(nearest, fabs(fit->aim.focuses[focus]));
    cgh_bins all = scene->far.present ? fit->solver->geometries->passband[CGH_X] : (cgh_bins){0, 0};
    for (int colour = 0; colour < scene->colours; colour++) {
        const cgh_geometry geometry = cgh_fit_geometry(fit, colour, cgh_widest_pupil(scene));
        const cgh_bins lit = cgh_lit_bins(&geometry, CGH_X, nearest);
        all = (cgh_bins){cgh_min(all.low, lit.low), cgh_max(all.high, lit.high)};
    }
    fit->lowest_bin = all.low;
    fit->columns = all.high - all.low + 1;
}

static cgh_status describe(cgh_solver *solver, cgh_problem *problem) {
    const cgh_scene *scene = solver->scene;
    cgh_fit *fit = solver->state;
    cgh_needs *needs = &problem->needs;
    fit->solver = solver;
    fit->loss_kind = scene->far.present ? &cgh_far_loss : &cgh_camera_loss;
    if (!(fit->loss = calloc(1, fit->loss_kind->size)))
        return cgh_out_of_memory(solver->caller->error);
    CGH_TRY(fit->loss_kind->describe(fit->loss, solver, &fit->aim, needs));
    fit->extent = cgh_extent_of(solver, problem);
    fit->groups = (int)cgh_divide_up(fit->aim.focus_count, LARGEST_GROUP);
    find_lit_columns(fit);
    needs->held_bytes += (double)cgh_field_row_bytes(scene) * (double)scene->size[CGH_Y] +
                         (scene->optimize.iterations + 8.0 * (fit->aim.focus_count + 1)) *
                             scene->colours * CGH_REPORTED_NUMBER_BYTES;
    solver->solution_bytes = (int64_t)fmin(
        (double)sizeof(cgh_fit_solution) +
            (double)cgh_field_row_bytes(scene) * (double)scene->size[CGH_Y] * cgh_page_count(scene),
        0x1p62);
    needs->uploaded_bytes += 4 * CGH_GPU_PAGE_BYTES;
    cgh_levels_count(scene, needs);
    return CGH_OK;
}

/* Of the slabs that a subframe has at the focuses. */
static int64_t subframe_rows(const cgh_fit *fit) {
    return cgh_max(cgh_group_size(fit) * fit->aim.rows.count, fit->aim.judged_rows.count);
}

static bool declare(const cgh_solver *solver, cgh_setting *setting) {
    const cgh_fit *fit = solver->state;
    const cgh_scene *scene = solver->scene;
    const hifft_place place = setting->choice.field_place;
    setting->matrices[STATES] = (cgh_matrix){
        scene->size[CGH_X], scene->subframes * scene->size[CGH_Y], place, setting->precision};
    setting->matrices[LIGHT] = (cgh_matrix){
        cgh_slab_width(fit->columns, place),
        scene->subframes * (scene->size[CGH_Y] + subframe_rows(fit)), place, setting->precision};
    cgh_levels_declare(scene, setting);
    fit->loss_kind->declare(fit->loss, setting);
    return fit->loss_kind->make_first_field || cgh_declare_schedule(&fit->extent, setting);
}

static cgh_status start(cgh_solver *solver, const cgh_runtime *runtime) {
    cgh_fit *fit = solver->state;
    fit->direct_field =
        malloc((size_t)(cgh_field_row_bytes(solver->scene) * solver->scene->size[CGH_Y]));
    return fit->direct_field ? fit->loss_kind->start(fit->loss, runtime)
                             : cgh_out_of_memory(runtime->caller->error);
}

/* ---- Where things lie ---- */

static cgh_span all_rows(const cgh_fit *fit) {
    return (cgh_span){0, fit->solver->scene->size[CGH_Y]};
}

static cgh_window state_rows(const cgh_fit *fit, int64_t subframe) {
    return (cgh_window){STATES, HIFFT_ROWS, .line_shift = subframe * all_rows(fit).count,
                        .count = fit->solver->scene->size[CGH_X]};
}

static cgh_slab hologram_slab(const cgh_fit *fit, int subframe) {
    return (cgh_slab){LIGHT, subframe * all_rows(fit).count};
}

/* `index` counts within a group. */
static cgh_slab focus_slab(const cgh_fit *fit, int subframe, int index) {
    return (cgh_slab){LIGHT, fit->solver->scene->subframes * all_rows(fit).count +
                                 subframe * subframe_rows(fit) + index * fit->aim.rows.count};
}

static cgh_propagator propagator_of(const cgh_fit *fit, int colour, double pupil, bool is_fine) {
    return (cgh_propagator){fit->solver->propagator, cgh_fit_geometry(fit, colour, pupil),
                            fit->lowest_bin, .parts = cgh_one_part(fit->columns),
                            .is_fine = is_fine};
}

/* ---- Moving the pixels ---- */

static const hifft_op *moving_op(const cgh_fit *fit) {
    return cgh_is_real(fit->solver->scene->encoding) ? &cgh_bit_op : &cgh_phase_op;
}

static void apply_rule(cgh_program *program, const cgh_fit *fit, cgh_phase_args args) {
    cgh_phase_args *room = cgh_add_apply(program, moving_op(fit), args.width);
    if (room)
        *room = args;
}

/* A dim pixel's pull is divided by its light, so that it moves as far as a bright one. */
static void add_beam(cgh_program *program, const cgh_fit *fit, bool undoes) {
    if (fit->solver->scene->beam.present)
        cgh_add_lighting(program, &fit->solver->encoder->beam, (cgh_beam_args){.undoes = undoes});
}

/* Ends a pass by keeping a subframe's states, and its light in the hologram's slab. */
static void keep_subframe(cgh_program *program, const cgh_fit *fit,
                          const cgh_propagator *propagator, int subframe) {
    cgh_add_store(program, HIFFT_SECOND, state_rows(fit, subframe));
    cgh_add_offsets(program, 1);
    add_beam(program, fit, false);
    propagator->kind->put_rows(program, propagator, hologram_slab(fit, subframe), 0);
}

/* These copy rows of the direct field out of a pass, and back into one. */
static int keep_direct_rows(void *state, int64_t first_row, int64_t count, void *rows,
                            int64_t stride) {
    const cgh_fit *fit = state;
    const int64_t bytes = cgh_field_row_bytes(fit->solver->scene);
    cgh_copy_rows(fit->direct_field + first_row * bytes, bytes, rows, stride, count, bytes);
    return 0;
}

static int fetch_direct_rows(void *state, int64_t first_row, int64_t count, void *rows,
                             int64_t stride) {
    const cgh_fit *fit = state;
    const int64_t bytes = cgh_field_row_bytes(fit->solver->scene);
    cgh_copy_rows(rows, stride, fit->direct_field + first_row * bytes, bytes, count, bytes);
    return 0;
}

static cgh_status make_first_field(void *state, int64_t index, const cgh_runtime *runtime) {
    (void)index;
    cgh_fit *fit = state;
    return fit->loss_kind->make_first_field(fit->loss, fit->direct_field, runtime->caller->error);
}

static void add_direct_field(cgh_program *program, cgh_fit *fit, int colour) {
    const cgh_scene *scene = fit->solver->scene;
    const cgh_sink sink = {.rows = all_rows(fit),
                           .op = &cgh_encode_op,
                           .coding = {.quantity = CGH_AS_FIELD,
                                      .sample = cgh_complex_sample(scene),
                                      .width = (int32_t)scene->size[CGH_X]},
                           .row_bytes = cgh_field_row_bytes(scene),
                           .write = keep_direct_rows,
                           .context = fit};
    const cgh_propagation propagation =
        cgh_propagation_of(program, fit->solver, &fit->extent, colour, sink);
    cgh_add_propagation(program, &propagation);
}

static void add_guesses(cgh_program *program, cgh_fit *fit, int colour) {
    const cgh_scene *scene = fit->solver->scene;
    const cgh_propagator propagator = propagator_of(fit, colour, 1, false);
    const int64_t width = scene->size[CGH_X], length = propagator.geometry.grid[CGH_X];
    for (int subframe = 0; subframe < scene->subframes;
         subframe = cgh_next_item(program, subframe, scene->subframes)) {
        cgh_begin_rows(program, all_rows(fit), length);
        cgh_charge_to(program, CGH_STEP_SOURCE);
        cgh_add_io(program, CGH_FETCH, HIFFT_MAIN, cgh_field_row_bytes(scene), fetch_direct_rows,
                   fit);
        if (!fit->loss_kind->make_first_field)
            add_beam(program, fit, true);
        cgh_add_shared_apply(program, &cgh_guess_op, (double)width, &fit->guesses[subframe]);
        cgh_add_offsets(program, -1);
        apply_rule(program, fit, cgh_phase_args_of(fit, colour, CGH_TAKE_PHASE, false));
        apply_rule(program, fit, cgh_phase_args_of(fit, colour, CGH_KEEP_PHASE, true));
        keep_subframe(program, fit, &propagator, subframe);
    }
}

/* ---- Going on from an earlier run ---- */

/* Blends them with the guesses that the states hold. */
static void add_earlier_states(cgh_program *program, cgh_fit *fit, int colour) {
    const cgh_scene *scene = fit->solver->scene;
    const cgh_propagator propagator = propagator_of(fit, colour, 1, false);
    for (int subframe = 0; subframe < scene->subframes;
         subframe = cgh_next_item(program, subframe, scene->subframes)) {
        cgh_add_call(program, CGH_STEP_SOURCE, cgh_fit_choose_page, fit,
                     cgh_page_of(scene, subframe, colour));
        cgh_begin_rows(program, all_rows(fit), propagator.geometry.grid[CGH_X]);
        cgh_charge_to(program, CGH_STEP_SOURCE);
        cgh_add_io(program, CGH_FETCH, HIFFT_MAIN, cgh_field_row_bytes(scene), cgh_fit_fetch_states,
                   fit);
        cgh_add_load(program, HIFFT_SECOND, state_rows(fit, subframe));
        cgh_add_shared_apply(program, &cgh_blend_op, (double)scene->size[CGH_X], &fit->blend);
        apply_rule(program, fit, cgh_phase_args_of(fit, colour, CGH_KEEP_PHASE, true));
        keep_subframe(program, fit, &propagator, subframe);
    }
}

static void add_keeping(cgh_program *program, cgh_fit *fit, int64_t subframe, int colour) {
    const cgh_scene *scene = fit->solver->scene;
    cgh_add_call(program, CGH_STEP_SAVE, cgh_fit_choose_page, fit,
                 cgh_page_of(scene, subframe, colour));
    cgh_begin_rows(program, all_rows(fit), scene->size[CGH_X]);
    cgh_charge_to(program, CGH_STEP_SAVE);
    cgh_add_load(program, HIFFT_SECOND, state_rows(fit, subframe));
    cgh_add_io(program, CGH_EMIT, HIFFT_SECOND, cgh_field_row_bytes(scene), cgh_fit_keep_states,
               fit);
}

/* ---- Iterating ---- */

/* Moves the pixels by what is in the hologram's slabs, with the numbers that cgh_fit_choose_move
 * leaves. */
static void add_moves(cgh_program *program, const cgh_fit *fit, const cgh_propagator *propagator) {
    const cgh_scene *scene = fit->solver->scene;
    for (int subframe = 0; subframe < scene->subframes;
         subframe = cgh_next_item(program, subframe, scene->subframes)) {
        cgh_begin_rows(program, all_rows(fit), propagator->geometry.grid[CGH_X]);
        propagator->kind->take_rows(program, propagator, hologram_slab(fit, subframe), 0, 0);
        add_beam(program, fit, true);
        cgh_add_offsets(program, -1);
        cgh_add_load(program, HIFFT_SECOND, state_rows(fit, subframe));
        cgh_add_shared_apply(program, moving_op(fit), (double)scene->size[CGH_X], &fit->move);
        keep_subframe(program, fit, propagator, subframe);
    }
}

static void cross_subframes(cgh_program *program, const cgh_fit *fit,
                            const cgh_propagator *propagator, const cgh_plane *planes, int count,
                            bool returns) {
    const int subframes = fit->solver->scene->subframes;
    for (int subframe = 0; subframe < subframes;
         subframe = cgh_next_item(program, subframe, subframes)) {
        const cgh_crossing crossing = {planes,
                                       count,
                                       focus_slab(fit, subframe, 0),
                                       focus_slab(fit, subframe, 1),
                                       fit->aim.rows.count,
                                       .hologram_rows = all_rows(fit),
                                       .hologram_slab = hologram_slab(fit, subframe)};
        (returns ? propagator->kind->forward : propagator->kind->adjoint)(program, propagator,
                                                                          &crossing);
    }
}

/* Compares the hologram's light at a group's focuses. If it `returns`, what they lack takes its
 * place. */
static void add_comparisons(cgh_program *program, const cgh_fit *fit,
                            const cgh_propagator *propagator, int group, bool returns) {
    cgh_plane planes[LARGEST_GROUP] = {0};
    int count = 0;
    for (int focus = group; focus < fit->aim.focus_count; focus += fit->groups)
        planes[count++] = (cgh_plane){.distance = fit->aim.focuses[focus], .rows = fit->aim.rows};
    cross_subframes(program, fit, propagator, planes, count, false);
    for (int i = 0; i < count; i = cgh_next_item(program, i, count))
        fit->loss_kind->add_comparison(program, fit->loss,
                                       &(cgh_focused_light){propagator, group + i * fit->groups,
                                                            focus_slab(fit, 0, i),
                                                            subframe_rows(fit)},
                                       returns);
    if (returns)
        cross_subframes(program, fit, propagator, planes, count, true);
}

static void add_all_comparisons(cgh_program *program, const cgh_fit *fit, int colour) {
    const cgh_propagator propagator = propagator_of(fit, colour, 1, fit->aim.is_fine);
    for (int group = 0; group < fit->groups; group++)
        add_comparisons(program, fit, &propagator, group, false);
}

static void add_iterations(cgh_program *program, cgh_fit *fit, int colour, int first_place) {
    for (int place = first_place; place < CGH_ROUND; place++) {
        const cgh_iteration iteration = cgh_iteration_at(fit, place);
        const cgh_propagator propagator =
            propagator_of(fit, colour, iteration.pupil, fit->aim.is_fine);
        add_comparisons(program, fit, &propagator, iteration.group, true);
        cgh_add_call(program, CGH_STEP_PROPAGATE, cgh_fit_choose_move, fit, colour);
        add_moves(program, fit, &propagator);
    }
}

static void write_round(cgh_program *program, const void *context, int64_t colour) {
    add_iterations(program, (cgh_fit *)context, (int)colour, 0);
}

typedef struct wavelength {
    cgh_fit *fit;
    int colour;
} wavelength;

static void write_judgement(cgh_program *program, const void *context, int64_t focus) {
    const cgh_fit *fit = ((const wavelength *)context)->fit;
    const cgh_propagator propagator =
        propagator_of(fit, ((const wavelength *)context)->colour, 1, true);
    const cgh_plane plane = {.distance = fit->aim.focuses[focus], .rows = fit->aim.judged_rows};
    cross_subframes(program, fit, &propagator, &plane, 1, false);
    fit->loss_kind->add_judgement(
        program, fit->loss,
        &(cgh_focused_light){&propagator, (int)focus, focus_slab(fit, 0, 0), subframe_rows(fit)});
}

static void add_computation(cgh_program *program, cgh_solver *solver, int colour) {
    cgh_fit *fit = solver->state;
    const cgh_scene *scene = solver->scene;
    cgh_add_call(program, CGH_STEP_START, cgh_fit_prepare, fit, colour);
    cgh_add_offset_table(program, &solver->encoder->modulators[colour]);
    fit->loss_kind->add_targets(program, fit->loss, colour);
    if (fit->loss_kind->make_first_field)
        cgh_add_call(program, CGH_STEP_SOURCE, make_first_field, fit, 0);
    else
        add_direct_field(program, fit, colour);

    cgh_add_call(program, CGH_STEP_SOURCE, cgh_fit_guess_plainly, fit, colour);
    add_guesses(program, fit, colour);
    add_all_comparisons(program, fit, colour);
    cgh_add_call(program, CGH_STEP_SOURCE, cgh_fit_guess, fit, colour);
    if (solver->earlier) {
        add_earlier_states(program, fit, colour);
        add_all_comparisons(program, fit, colour);
        cgh_add_call(program, CGH_STEP_SOURCE, cgh_fit_weigh_change, fit, colour);
    }
    add_guesses(program, fit, colour);
    if (solver->earlier)
        add_earlier_states(program, fit, colour);

    add_iterations(program, fit, colour, CGH_ROUND - scene->optimize.iterations % CGH_ROUND);
    if (scene->optimize.iterations >= CGH_ROUND)
        cgh_add_loop(program, scene->optimize.iterations / CGH_ROUND, write_round, cgh_fit_goes_on,
                     fit, colour);
    cgh_add_laps(program, fit->aim.focus_count, write_judgement, &(wavelength){fit, colour},
                 sizeof(wavelength));
    cgh_add_call(program, CGH_STEP_PROPAGATE, cgh_fit_finish, fit, colour);
}

static void write_subframe(cgh_program *program, const void *context, int64_t subframe) {
    const wavelength *at = context;
    const cgh_window states = state_rows(at->fit, subframe);
    if (at->fit->solver->found)
        add_keeping(program, at->fit, subframe, at->colour);
    cgh_begin_page(program, at->fit->solver, subframe, at->colour);
    cgh_begin_rows(program, all_rows(at->fit), states.count);
    cgh_charge_to(program, CGH_STEP_ENCODE);
    cgh_add_load(program, HIFFT_SECOND, states);
    apply_rule(program, at->fit,
               (cgh_phase_args){.rule = CGH_KEEP_PHASE, .width = (int32_t)states.count});
    cgh_add_offsets(program, 1);
    cgh_deliver_light(program, at->fit->solver, at->colour);
}

static void add_delivery(cgh_program *program, cgh_solver *solver, int colour) {
    cgh_add_laps(program, solver->scene->subframes, write_subframe,
                 &(wavelength){solver->state, colour}, sizeof(wavelength));
}

static void stop(cgh_solver *solver, const cgh_runtime *runtime) {
    cgh_fit *fit = solver->state;
    fit->loss_kind->stop(fit->loss, runtime);
    cgh_mirror_release(&fit->levels.table, runtime);
}

static void free_fit(cgh_solver *solver) {
    cgh_fit *fit = solver->state;
    if (fit->loss)
        fit->loss_kind->free(fit->loss);
    free(fit->loss);
    free(fit->direct_field);
    cgh_mirror_free(&fit->levels.table);
    json_decref(fit->history);
}

const cgh_method_kind cgh_fit_method = {.size = sizeof(cgh_fit),
                                        .describe = describe,
                                        .declare = declare,
                                        .start = start,
                                        .add_computation = add_computation,
                                        .add_delivery = add_delivery,
                                        .stop = stop,
                                        .free = free_fit};
