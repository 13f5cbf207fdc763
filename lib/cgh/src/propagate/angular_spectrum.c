/* The angular spectrum as a propagator: transform, multiply by the transfer function, and transform
 * back. The adjoint multiplies by the conjugate, which is that of the opposite distance. */
#include <math.h>

#include "propagator.h"

static int64_t column_length(const cgh_propagator *propagator) {
    return propagator->geometry.grid[CGH_Y] << propagator->is_fine;
}

static void begin_columns(cgh_program *program, const cgh_propagator *propagator) {
    cgh_begin_columns(program, (cgh_span){0, cgh_own_columns(propagator)},
                      column_length(propagator));
}

/* As cgh_spectrum_matrix lays it out. */
static cgh_window spectrum_lines(const cgh_program *program, const cgh_propagator *propagator) {
    const bool holds_columns = program->setting.matrices[CGH_SPECTRUM].place == HIFFT_ON_GPU;
    return (cgh_window){CGH_SPECTRUM, holds_columns ? HIFFT_COLUMNS : HIFFT_ROWS,
                        .count = column_length(propagator)};
}

/* The columns' FFTs end a 2D transform, which only the first part counts. */
static void transform_columns(cgh_program *program, const cgh_propagator *propagator,
                              hifft_buffer buffer, hifft_direction direction) {
    cgh_add_fft(program, buffer, direction);
    cgh_open_pass(program)->transforms += propagator->part == 0;
}

/* Leaves the plane's spectrum in the main buffer. */
static void load_plane(cgh_program *program, const cgh_propagator *propagator,
                       const cgh_plane *plane, cgh_slab slab) {
    int count;
    const cgh_span *runs = cgh_runs_of(plane, &count);
    int64_t filled = 0;
    cgh_charge_to(program, CGH_STEP_PROPAGATE);
    for (const cgh_span *run = runs; run < runs + count; run++) {
        cgh_add_clear(program, HIFFT_MAIN, filled, run->first - filled);
        cgh_add_load(program, HIFFT_MAIN, cgh_slab_columns(slab, plane->rows.first, *run));
        filled = cgh_end(*run);
    }
    cgh_add_clear(program, HIFFT_MAIN, filled, column_length(propagator) - filled);
    transform_columns(program, propagator, HIFFT_MAIN, HIFFT_FORWARD);
}

/* Takes the spectrum in the second buffer back to those rows. */
static void store_plane(cgh_program *program, const cgh_propagator *propagator, cgh_span rows,
                        cgh_slab slab) {
    cgh_charge_to(program, CGH_STEP_PROPAGATE);
    transform_columns(program, propagator, HIFFT_SECOND, HIFFT_INVERSE);
    cgh_add_store(program, HIFFT_SECOND, cgh_slab_columns(slab, rows.first, rows));
}

/* Among fine planes, the hologram's rows have zeros between them. That repeats its spectrum, and
 * the transfer function keeps one copy. */
static void load_hologram(cgh_program *program, const cgh_propagator *propagator, cgh_span rows,
                          cgh_slab slab) {
    const int64_t coarse = propagator->geometry.grid[CGH_Y];
    if (!propagator->is_fine) {
        load_plane(program, propagator, &(cgh_plane){.rows = rows}, slab);
        return;
    }
    cgh_add_clear(program, HIFFT_SECOND, 0, 2 * coarse);
    cgh_add_load(program, HIFFT_SECOND, cgh_slab_columns(slab, rows.first, rows));
    cgh_add_interleave(program, 2, coarse);
    transform_columns(program, propagator, HIFFT_MAIN, HIFFT_FORWARD);
}

static void store_hologram(cgh_program *program, const cgh_propagator *propagator, cgh_span rows,
                           cgh_slab slab) {
    if (!propagator->is_fine) {
        store_plane(program, propagator, rows, slab);
        return;
    }
    cgh_charge_to(program, CGH_STEP_PROPAGATE);
    transform_columns(program, propagator, HIFFT_SECOND, HIFFT_INVERSE);
    cgh_add_decimation(program);
    cgh_add_store(program, HIFFT_MAIN, cgh_slab_columns(slab, rows.first, rows));
}

/* Puts or adds the main buffer's spectrum, carried over `distance`, into the second. */
static void transfer(cgh_program *program, const cgh_propagator *propagator, double distance,
                     bool adds) {
    const cgh_geometry *geometry = &propagator->geometry;
    cgh_transfer_args *args =
        cgh_add_apply(program, &cgh_transfer_op, (double)column_length(propagator));
    if (!args)
        return;
    *args = cgh_transfer_over(geometry, distance, fmax(fabs(distance), propagator->least_path));
    args->first_bin = cgh_first_bin(propagator);
    args->bin_stride = propagator->parts.fold;
    args->scale *= propagator->keeps_spectra ? (double)geometry->grid[CGH_X] : 1;
    args->add = adds;
}

/* A far plane lights fewer columns than the nearest, and needs no FFT for the others. */
static void limit_to_lit_columns(cgh_program *program, const cgh_propagator *propagator,
                                 const cgh_plane *plane) {
    const cgh_bins lit = cgh_lit_bins(&propagator->geometry, CGH_X, plane->distance);
    const int64_t lowest = cgh_first_bin(propagator), fold = propagator->parts.fold;
    const int64_t first = cgh_divide_up(cgh_max(lit.low - lowest, 0), fold),
                  end = cgh_divide_up(cgh_max(lit.high + 1 - lowest, 0), fold);
    cgh_limit_to(program, (cgh_span){first, cgh_max(end - first, 0)});
}

static void forward(cgh_program *program, const cgh_propagator *propagator,
                    const cgh_crossing *crossing) {
    begin_columns(program, propagator);
    cgh_charge_to(program, CGH_STEP_ACCUMULATE);
    if (crossing->loads_spectrum)
        cgh_add_load(program, HIFFT_SECOND, spectrum_lines(program, propagator));
    for (int i = 0; i < crossing->count; i = cgh_next_item(program, i, crossing->count)) {
        const cgh_plane *plane = &crossing->planes[i];
        const bool adds = i > 0 || crossing->loads_spectrum;
        if (adds && !program->setting.is_outline)
            limit_to_lit_columns(program, propagator, plane);
        load_plane(program, propagator, plane, cgh_slab_of(crossing, i));
        cgh_charge_to(program, CGH_STEP_ACCUMULATE);
        transfer(program, propagator, plane->distance, adds);
    }
    cgh_lift_limit(program);
    if (crossing->stores_spectrum)
        cgh_add_store(program, HIFFT_SECOND, spectrum_lines(program, propagator));
    else
        store_hologram(program, propagator, crossing->hologram_rows, crossing->hologram_slab);
}

static void adjoint(cgh_program *program, const cgh_propagator *propagator,
                    const cgh_crossing *crossing) {
    begin_columns(program, propagator);
    cgh_charge_to(program, CGH_STEP_PROPAGATE);
    if (crossing->loads_spectrum)
        cgh_add_load(program, HIFFT_MAIN, spectrum_lines(program, propagator));
    else
        load_hologram(program, propagator, crossing->hologram_rows, crossing->hologram_slab);
    if (crossing->stores_spectrum)
        cgh_add_store(program, HIFFT_MAIN, spectrum_lines(program, propagator));
    for (int i = 0; i < crossing->count; i = cgh_next_item(program, i, crossing->count)) {
        const cgh_plane *plane = &crossing->planes[i];
        transfer(program, propagator, -plane->distance, false);
        store_plane(program, propagator, plane->rows, cgh_slab_of(crossing, i));
    }
}

const cgh_propagator_kind cgh_angular_spectrum = {.put_rows = cgh_put_spectra,
                                                  .take_rows = cgh_take_spectra,
                                                  .forward = forward,
                                                  .adjoint = adjoint};
