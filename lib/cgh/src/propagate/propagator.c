#include "propagator.h"

void cgh_put_spectra(cgh_program *program, const cgh_propagator *propagator, cgh_slab slab,
                     int64_t first_row) {
    cgh_charge_to(program, CGH_STEP_PROPAGATE);
    cgh_add_fft(program, HIFFT_MAIN, HIFFT_FORWARD);
    cgh_add_store(program, HIFFT_MAIN,
                  (cgh_window){slab.matrix, HIFFT_ROWS, .line_shift = slab.top - first_row,
                               .count = cgh_own_columns(propagator)});
}

void cgh_load_parts(cgh_program *program, const cgh_parts *parts, hifft_buffer buffer,
                    cgh_slab slab, int64_t first_row, int64_t slab_rows) {
    const int count = parts->fold * parts->splits;
    cgh_charge_to(program, CGH_STEP_PROPAGATE);
    if (parts->fold == 1)
        cgh_add_clear(program, buffer, parts->residue_columns,
                      cgh_open_pass(program)->length - parts->residue_columns);
    for (int part = 0; part < count; part = cgh_next_item(program, part, count))
        cgh_add_load(program, buffer,
                     (cgh_window){slab.matrix, HIFFT_ROWS,
                                  .line_shift = slab.top + part * slab_rows - first_row,
                                  .line_start = part / parts->splits * parts->residue_columns +
                                                part % parts->splits * parts->part_columns,
                                  .count = cgh_columns_of_part(parts, part)});
}

void cgh_take_spectra(cgh_program *program, const cgh_propagator *propagator, cgh_slab slab,
                      int64_t first_row, int64_t slab_rows) {
    const cgh_parts *parts = &propagator->parts;
    cgh_load_parts(program, parts, parts->fold > 1 ? HIFFT_SECOND : HIFFT_MAIN, slab, first_row,
                   slab_rows);
    if (parts->fold > 1)
        cgh_add_interleave(program, parts->fold, parts->residue_columns);
    cgh_add_fft(program, HIFFT_MAIN, HIFFT_INVERSE);
}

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
    for (int i = 0; i < crossing->count && !propagator->kind->is_far;
         i = cgh_next_item(program, i, crossing->count))
        cgh_put_plane(program, propagator, &crossing->planes[i], cgh_slab_of(crossing, i));
    propagator->kind->forward(program, propagator, crossing);
}

void cgh_deliver(cgh_program *program, const cgh_propagator *propagator, cgh_slab slab,
                 int64_t slab_rows, cgh_span rows, const cgh_sink *sink) {
    cgh_begin_rows(program, rows, propagator->geometry.grid[CGH_X]);
    propagator->kind->take_rows(program, propagator, slab, rows.first, slab_rows);
    cgh_add_encoding(program, sink,
                     propagator->kind == &cgh_far_view ? 0 : cgh_tilt_of(propagator));
    cgh_add_saving(program, sink);
}
