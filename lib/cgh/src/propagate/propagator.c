#include "propagator.h"

void cgh_put_plane(cgh_program *program, const cgh_propagator *propagator, const cgh_plane *plane,
                   cgh_slab slab) {
    const cgh_row_request request = {.colour = propagator->geometry.colour,
                                     .turns_per_column = cgh_tilt_of(propagator),
                                     .fold = propagator->parts.fold};
    cgh_begin_lit_rows(program, plane, propagator->geometry.grid[CGH_X] / request.fold);
    cgh_charge_to(program, CGH_STEP_SOURCE);
    plane->kind->add_light(program, plane, request);
    propagator->kind->put_rows(program, propagator, slab, plane->rows.first);
}

void cgh_sum_planes(cgh_program *program, const cgh_propagator *propagator,
                    const cgh_crossing *crossing) {
    for (int i = 0; i < crossing->count; i = cgh_next_item(program, i, crossing->count))
        cgh_put_plane(program, propagator, &crossing->planes[i], cgh_slab_of(crossing, i));
    propagator->kind->forward(program, propagator, crossing);
}

void cgh_deliver(cgh_program *program, const cgh_propagator *propagator, cgh_slab slab,
                 int64_t slab_rows, cgh_span rows, const cgh_sink *sink) {
    cgh_begin_rows(program, rows, propagator->geometry.grid[CGH_X]);
    propagator->kind->take_rows(program, propagator, slab, rows.first, slab_rows);
    cgh_add_encoding(program, sink, cgh_tilt_of(propagator));
    cgh_add_saving(program, sink);
}
