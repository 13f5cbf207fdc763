/* The schedule for light that is made on the hologram itself: one pass, and no matrix. */
#include "schedule.h"

static bool declare(const cgh_extent *extent, cgh_setting *setting) {
    (void)extent, (void)setting;
    return true;
}

static void propagate(cgh_program *program, const cgh_propagation *propagation) {
    const cgh_plane *plane = propagation->planes;
    cgh_begin_rows(program, propagation->sink.rows, propagation->extent->grid[CGH_X]);
    cgh_charge_to(program, CGH_STEP_SOURCE);
    plane->kind->add_light(program, plane,
                           (cgh_row_request){.colour = propagation->geometry.colour, .fold = 1});
    cgh_add_encoding(program, &propagation->sink, 0);
    cgh_add_saving(program, &propagation->sink);
}

const cgh_scheduler cgh_row_by_row = {declare, propagate, propagate};
