/* The far field as a propagator. It is the hologram's spectrum, so it takes one transform. */
#include "propagator.h"

static int64_t column_length(const cgh_propagator *propagator) {
    return propagator->geometry.grid[CGH_Y];
}

static void begin_columns(cgh_program *program, const cgh_propagator *propagator) {
    cgh_begin_columns(program, (cgh_span){0, cgh_own_columns(propagator)},
                      column_length(propagator));
    cgh_open_pass(program)->transforms = propagator->part == 0;
    cgh_charge_to(program, CGH_STEP_PROPAGATE);
}

void cgh_move_bins(cgh_program *program, const cgh_propagator *propagator, cgh_slab slab,
                   bool loads) {
    const cgh_bins kept = propagator->geometry.passband[CGH_Y];
    const int64_t length = column_length(propagator);
    if (loads)
        cgh_add_clear(program, HIFFT_MAIN, 0, length);
    /* The negative bins lie at the line's end. */
    for (int64_t shift = 0; shift <= length; shift += length) {
        const cgh_span own = cgh_overlap((cgh_span){kept.low + shift, kept.high - kept.low + 1},
                                         (cgh_span){0, length});
        if (own.count > 0)
            (loads ? cgh_add_load : cgh_add_store)(program, HIFFT_MAIN,
                                                   cgh_slab_columns(slab, kept.low + shift, own));
    }
}

static void forward(cgh_program *program, const cgh_propagator *propagator,
                    const cgh_crossing *crossing) {
    const cgh_plane *plane = crossing->planes;
    const cgh_span rows = crossing->hologram_rows;
    begin_columns(program, propagator);
    if (plane->kind) {
        cgh_charge_to(program, CGH_STEP_SOURCE);
        plane->kind->add_spectrum(program, plane, propagator);
        cgh_charge_to(program, CGH_STEP_PROPAGATE);
    } else {
        cgh_move_bins(program, propagator, crossing->first_slab, true);
    }
    cgh_add_fft(program, HIFFT_MAIN, HIFFT_INVERSE);
    cgh_add_store(program, HIFFT_MAIN, cgh_slab_columns(crossing->hologram_slab, rows.first, rows));
}

static void transform_hologram(cgh_program *program, const cgh_propagator *propagator,
                               const cgh_crossing *crossing, hifft_buffer buffer) {
    const cgh_span rows = crossing->hologram_rows;
    begin_columns(program, propagator);
    cgh_add_load(program, buffer, cgh_slab_columns(crossing->hologram_slab, 0, rows));
    cgh_add_clear(program, buffer, rows.count, column_length(propagator) - rows.count);
    cgh_add_fft(program, buffer, HIFFT_FORWARD);
}

static void adjoint(cgh_program *program, const cgh_propagator *propagator,
                    const cgh_crossing *crossing) {
    transform_hologram(program, propagator, crossing, HIFFT_MAIN);
    cgh_move_bins(program, propagator, crossing->first_slab, false);
}

const cgh_propagator_kind cgh_far_field = {cgh_put_spectra, cgh_take_spectra, forward, adjoint,
                                           .is_far = true};

/* ---- Views ---- */

static void resample(cgh_program *program, const cgh_propagator *propagator, int axis) {
    const cgh_geometry *geometry = &propagator->geometry;
    const int64_t centre = geometry->size[axis] / 2;
    cgh_resample_args *args =
        cgh_add_apply(program, &cgh_resample_op, (double)geometry->view_size[axis]);
    if (!args)
        return;
    *args = geometry->view;
    args->optics = geometry->optics;
    args->along_rows = axis == CGH_X;
    args->first_bin = (int32_t)(axis == CGH_X ? propagator->lowest_bin : cgh_first_bin(propagator));
    args->count = (int32_t)geometry->view_size[axis];
    args->centre = (double)centre / (double)geometry->grid[axis];
}

static void view_columns(cgh_program *program, const cgh_propagator *propagator,
                         const cgh_crossing *crossing) {
    const cgh_span rows = crossing->planes->rows;
    transform_hologram(program, propagator, crossing, HIFFT_SECOND);
    resample(program, propagator, CGH_Y);
    cgh_add_store(program, HIFFT_MAIN, cgh_slab_columns(crossing->first_slab, rows.first, rows));
}

static void view_rows(cgh_program *program, const cgh_propagator *propagator, cgh_slab slab,
                      int64_t first_row, int64_t slab_rows) {
    cgh_load_parts(program, &propagator->parts, HIFFT_SECOND, slab, first_row, slab_rows);
    resample(program, propagator, CGH_X);
}

const cgh_propagator_kind cgh_far_view = {cgh_put_spectra, view_rows, .adjoint = view_columns,
                                          .is_far = true};
