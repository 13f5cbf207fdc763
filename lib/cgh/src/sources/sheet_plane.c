#include "sheet_plane.h"

#include <string.h>

cgh_layer_args cgh_sheet_args(const cgh_scene *scene, const cgh_plane *plane, cgh_phase phase,
                              int layer, int colour) {
    cgh_layer_args args = {.seed = (uint64_t)scene->seed,
                           .layer = (uint32_t)layer,
                           .colour = (uint32_t)colour,
                           .fold = 1,
                           .plane = plane->index,
                           .mixes_power = phase == CGH_RANDOM,
                           .random = phase == CGH_RANDOM};
    if (phase == CGH_MATCHED)
        args.tilt.at_origin = remainder(-plane->distance / scene->wavelength[colour % CGH_RGB], 1);
    return args;
}

static cgh_layer_args args_of(const cgh_plane *plane, int colour) {
    return ((const cgh_sheet_kind *)plane->kind)->args_of(plane, colour);
}

static void apply(cgh_program *program, const hifft_op *op, cgh_layer_args args) {
    void *room = cgh_add_apply(program, op, args.on_host.x.count);
    if (room)
        memcpy(room, &args, sizeof args);
}

void cgh_add_sheet_light(cgh_program *program, const cgh_plane *plane, cgh_row_request request) {
    cgh_layer_args args = args_of(plane, request.colour);
    args.tilt.per_column = request.turns_per_column;
    args.fold = request.fold;
    args.behind = request.behind;
    args.add = request.behind != 0;
    args.random &= !request.skips_random_phase;
    const bool has_maps = args.on_host.planes.values || args.on_host.phase.values;
    if (args.add && !has_maps)
        apply(program, &cgh_mask_op, args);
    apply(program,
          !has_maps  ? &cgh_layer_op
          : args.add ? &cgh_occlude_op
                     : &cgh_mapped_layer_op,
          args);
    if (args.backdrop_step)
        apply(program, &cgh_backdrop_op, args);
}

void cgh_add_sheet_phase(cgh_program *program, const cgh_plane *plane, int colour) {
    const cgh_layer_args args = args_of(plane, colour);
    if (args.random)
        apply(program, &cgh_random_phase_op, args);
}

void cgh_add_sheet_shadow(cgh_program *program, const cgh_plane *plane) {
    cgh_layer_args args = args_of(plane, 0);
    args.behind = 1;
    apply(program, &cgh_mask_op, args);
}
