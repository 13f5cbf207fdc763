/* The schedule for silhouettes. One field goes from plane to plane, and each hides what is behind
 * it: 2L transforms. Between planes the field's rows stay transformed, and only those that a plane
 * covers come back to space.
 *
 * It works in place. But a pass that a kill cuts short must be able to run again, so where progress
 * is kept, passes over rows go from the field to a second grid, and those over columns come back.
 */
#include <math.h>

#include "base/colour.h"
#include "propagator.h"
#include "schedule.h"

static bool declare(const cgh_extent *extent, cgh_setting *setting) {
    const int64_t *grid = extent->grid;
    const int64_t rows = (setting->choice.is_abreast ? CGH_RGB : 1) * grid[CGH_Y];
    cgh_declare_field(setting, grid[CGH_X], cgh_divide_up(rows, setting->ranks), rows);
    if (setting->choice.keeps_progress)
        setting->matrices[CGH_SLABS] = setting->matrices[CGH_FIELD];
    return true;
}

static cgh_propagator propagator_of(const cgh_geometry *geometry) {
    const int64_t width = geometry->grid[CGH_X];
    return (cgh_propagator){&cgh_angular_spectrum, *geometry, cgh_all_bins(width).low,
                            .parts = cgh_one_part(width)};
}

static cgh_slab field_of(const cgh_program *program, const cgh_geometry *geometry) {
    return (cgh_slab){cgh_shared_field(program), program->setting.choice.is_abreast
                                                     ? geometry->colour * geometry->grid[CGH_Y]
                                                     : 0};
}

static void cover(cgh_program *program, const cgh_propagator *propagator, const cgh_plane *plane,
                  cgh_slab field, cgh_slab covered) {
    const int64_t *grid = propagator->geometry.grid;
    if (covered.matrix != field.matrix) {
        cgh_begin_black_rows(program, plane, grid[CGH_Y], grid[CGH_X]);
        cgh_add_load(program, HIFFT_MAIN, (cgh_window){field.matrix, .count = grid[CGH_X]});
        cgh_add_store(program, HIFFT_MAIN, (cgh_window){covered.matrix, .count = grid[CGH_X]});
    }
    cgh_begin_lit_rows(program, plane, grid[CGH_X]);
    propagator->kind->take_rows(program, propagator, field, 0, 0);
    cgh_charge_to(program, CGH_STEP_SOURCE);
    plane->kind->add_light(program, plane,
                           (cgh_row_request){.colour = propagator->geometry.colour,
                                             .turns_per_column = cgh_tilt_of(propagator),
                                             .fold = 1,
                                             .behind = 1 / (double)grid[CGH_X]});
    propagator->kind->put_rows(program, propagator, covered, 0);
}

static void deliver(cgh_program *program, const cgh_propagation *propagation) {
    const cgh_propagator propagator = propagator_of(&propagation->geometry);
    const cgh_span rows = propagation->sink.rows;
    cgh_slab slab = field_of(program, &propagation->geometry);
    slab.top += rows.first;
    cgh_deliver(program, &propagator, slab, 0, rows, &propagation->sink);
}

void cgh_add_occlusion(cgh_program *program, const cgh_propagation *propagation) {
    const cgh_geometry unfiltered = cgh_unfiltered(&propagation->geometry);
    const cgh_span all = {0, unfiltered.grid[CGH_Y]};
    const cgh_slab field = field_of(program, &unfiltered),
                   covered = {program->setting.choice.keeps_progress ? CGH_SLABS : field.matrix,
                              field.top};
    const int count = propagation->plane_count;
    for (int i = 0; i < count; i = cgh_next_item(program, i, count)) {
        const cgh_plane *plane = &propagation->planes[i];
        const bool is_last = i == count - 1;
        cgh_propagator propagator = propagator_of(is_last ? &propagation->geometry : &unfiltered);
        /* With a band limit for each short gap alone, light would wrap round the grid. */
        propagator.least_path = fabs(plane->distance);
        propagator.keeps_spectra = !is_last;
        cgh_plane leaving = i == 0 ? *plane : (cgh_plane){.rows = all};
        leaving.distance = cgh_gap_after(propagation, i);
        const cgh_crossing crossing = {&leaving,
                                       1,
                                       {covered.matrix, covered.top + leaving.rows.first},
                                       .hologram_rows = all,
                                       .hologram_slab = field};
        if (i == 0)
            cgh_put_plane(program, &propagator, plane, crossing.first_slab);
        else
            cover(program, &propagator, plane, field, covered);
        propagator.kind->forward(program, &propagator, &crossing);
    }
}

static void propagate(cgh_program *program, const cgh_propagation *propagation) {
    if (!program->setting.choice.is_abreast)
        cgh_add_occlusion(program, propagation);
    deliver(program, propagation);
}

const cgh_scheduler cgh_plane_by_plane = {declare, propagate, deliver};
