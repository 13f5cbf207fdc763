/* The images and the room that the targets need. target_passes.c makes them. */
#include "targets.h"

#include <stdlib.h>

/* Never empty, so that every pass has lines. */
static void find_picture(const cgh_sources *sources, cgh_span picture[2]) {
    for (int axis = 0; axis < 2; axis++) {
        int64_t first = INT64_MAX, end = 0;
        for (int i = 0; i < sources->scene->layer_count; i++) {
            const cgh_placement *placement = cgh_layers_of(sources)[i].image.placement;
            if (placement[CGH_X].covered.count == 0 || placement[CGH_Y].covered.count == 0)
                continue;
            first = cgh_min(first, placement[axis].covered.first);
            end = cgh_max(end, cgh_end(placement[axis].covered));
        }
        picture[axis] = end > 0 ? (cgh_span){first, end - first} : (cgh_span){0, 1};
    }
}

/* The images have had their advice and warnings once. */
static cgh_caller silenced(const cgh_caller *caller) {
    cgh_caller quiet = *caller;
    quiet.options.message = NULL;
    quiet.warnings = NULL;
    return quiet;
}

/* Ordinary light adds in intensity, as that of a random phase does. */
static cgh_status survey_fine_images(cgh_targets *targets, const cgh_solver *solver,
                                     cgh_needs *needs) {
    cgh_scene *fine = &targets->fine_scene;
    *fine = *solver->scene;
    fine->is_fine = true;
    if (!(fine->layers = calloc((size_t)fine->layer_count, sizeof *fine->layers)))
        return cgh_out_of_memory(solver->caller->error);
    for (int i = 0; i < fine->layer_count; i++) {
        fine->layers[i] = solver->scene->layers[i];
        fine->layers[i].phase = CGH_RANDOM;
        fine->layers[i].has_phase = true;
        fine->layers[i].phase_image = (cgh_phase_image){0};
    }
    cgh_caller quiet = silenced(solver->caller);
    cgh_needs own = {0};
    CGH_TRY(cgh_sources_survey(&targets->sources, fine, &quiet, &own));
    const cgh_bulk *bulk = &own.bulk[CGH_IN_MEMORY];
    needs->held_bytes += own.held_bytes + bulk->held + bulk->loading + bulk->per_thread;
    needs->uploaded_bytes += own.uploaded_bytes;
    return CGH_OK;
}

cgh_status cgh_targets_describe(cgh_targets *targets, const cgh_solver *solver, bool has_coarse,
                                cgh_needs *needs) {
    *targets = (cgh_targets){.scene = solver->scene, .has_coarse = has_coarse};
    const cgh_stack *stack = &targets->stack;
    CGH_TRY(cgh_stack_of(solver->scene, &targets->stack, solver->caller->error));
    CGH_TRY(survey_fine_images(targets, solver, needs));
    find_picture(solver->sources, targets->picture[false]);
    find_picture(&targets->sources, targets->picture[true]);
    /* Padded for the widest blur, whatever the scene says of the light's own grid. */
    cgh_scene padded = *solver->scene;
    padded.padding = CGH_PAD_AUTO;
    const double depth = stack->planes[0].distance - stack->planes[stack->plane_count - 1].distance;
    const cgh_geometry geometry = cgh_geometry_of(
        &padded, 0, depth * 2 * stack->sine * fmax(padded.pitch[CGH_X], padded.pitch[CGH_Y]));
    for (int axis = 0; axis < 2; axis++)
        targets->grid[axis] = 2 * geometry.grid[axis];
    return CGH_OK;
}

void cgh_targets_declare(const cgh_targets *targets, cgh_setting *setting) {
    const cgh_stack *stack = &targets->stack;
    const int64_t *size = targets->scene->size;
    const hifft_place place = setting->choice.field_place;
    int64_t slabs = targets->has_coarse;
    for (int i = 0; i < stack->slice_count && stack->plane_count > 1; i++)
        slabs = cgh_max(
            slabs, 1 + (stack->slices[i].is_surface ? CGH_BLURRED_SURFACE : CGH_BLURRED_PAINT));
    setting->matrices[CGH_BLURRING] = (cgh_matrix){
        targets->grid[CGH_X], slabs * cgh_blurring_slab_rows(targets), place, setting->precision};
    for (int fine = !targets->has_coarse; fine < 2; fine++)
        setting->matrices[cgh_target_rows(targets, fine, 0).matrix] =
            (cgh_matrix){size[CGH_X] << fine, stack->focus_count * (size[CGH_Y] << fine), place,
                         setting->precision};
}

cgh_status cgh_targets_start(cgh_targets *targets, const cgh_runtime *runtime) {
    cgh_caller quiet = silenced(runtime->caller);
    cgh_runtime own = *runtime;
    own.caller = &quiet;
    cgh_spares none = {0};
    const cgh_storage storage = {NULL, &none, runtime->is_gpu_alone};
    CGH_TRY(cgh_sources_allocate(&targets->sources, &storage, quiet.error));
    for (int i = 0; i < targets->sources.total.load_count; i++)
        CGH_TRY(cgh_sources_load(&targets->sources, i, 1, quiet.error));
    return cgh_sources_start(&targets->sources, &own);
}

void cgh_targets_stop(cgh_targets *targets, const cgh_runtime *runtime) {
    cgh_sources_stop(&targets->sources, runtime); /* only spilled images can fail here */
}

void cgh_targets_free(cgh_targets *targets) {
    cgh_spares spares = {0};
    cgh_sources_free(&targets->sources, &spares);
    cgh_spares_free(&spares);
    free(targets->fine_scene.layers);
    cgh_stack_free(&targets->stack);
}
