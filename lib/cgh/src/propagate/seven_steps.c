/* The stepwise schedule: the seven steps of a hologram, one after another, on whole grids. It takes
 * 2L + 2 transforms for L planes. On a square grid in host memory, each is the published HI-FFT
 * algorithm. The other schedules give the same field sooner. */
#include <math.h>

#include "schedule.h"

/* The grids: the layer that is on its way, and the sum of those that have arrived. */
enum { LAYER = CGH_SLABS, SUM = CGH_FIELD };

static cgh_window rows_of(const cgh_program *program, int grid) {
    return (cgh_window){grid, HIFFT_ROWS, .count = program->setting.matrices[grid].width};
}

/* Transforms a grid, multiplies its spectrum by a transfer function, and transforms it back. */
static void filter(cgh_program *program, int grid, cgh_transfer_args transfer) {
    const cgh_matrix shape = program->setting.matrices[grid];
    const int64_t half = (shape.height + 1) / 2; /* the rows after it are the negative bins */
    cgh_add_transform(program, grid, HIFFT_FORWARD);
    for (int64_t top = 0; top < shape.height; top += half) {
        cgh_begin_rows(program, (cgh_span){top, cgh_min(half, shape.height - top)}, shape.width);
        cgh_add_load(program, HIFFT_MAIN, rows_of(program, grid));
        cgh_transfer_args *args = cgh_add_apply(program, &cgh_transfer_op, (double)shape.width);
        if (args)
            *args = cgh_transfer_on_rows(transfer, top ? -shape.height : 0);
        cgh_add_store(program, HIFFT_SECOND, rows_of(program, grid));
    }
    cgh_add_transform(program, grid, HIFFT_INVERSE);
}

/* 1. Begins a pass with the layer's amplitudes, placed on the grid, in the main buffer. */
static void read_layer(cgh_program *program, const cgh_plane *plane, int colour) {
    cgh_begin_lit_rows(program, plane, rows_of(program, SUM).count);
    cgh_charge_to(program, CGH_STEP_SOURCE);
    plane->kind->add_light(
        program, plane, (cgh_row_request){.colour = colour, .fold = 1, .skips_random_phase = true});
}

/* 2. Turns each pixel by its own random phase. */
static void add_random_phase(cgh_program *program, const cgh_plane *plane, int colour) {
    if (plane->kind->add_random_phase)
        plane->kind->add_random_phase(program, plane, colour);
}

/* 3. Carries a grid over `distance` by the angular spectrum, with the band limit of `path`. */
static void propagate(cgh_program *program, const cgh_geometry *geometry, int grid, double distance,
                      double path) {
    const cgh_geometry unfiltered = cgh_unfiltered(geometry);
    cgh_charge_to(program, CGH_STEP_PROPAGATE);
    filter(program, grid, cgh_transfer_over(&unfiltered, distance, path));
}

/* 4. Ends a pass by adding its main buffer to the sum. */
static void accumulate(cgh_program *program) {
    cgh_charge_to(program, CGH_STEP_ACCUMULATE);
    cgh_add_load(program, HIFFT_SECOND, rows_of(program, SUM));
    cgh_add_apply(program, &cgh_add_op, (double)rows_of(program, SUM).count);
    cgh_add_store(program, HIFFT_SECOND, rows_of(program, SUM));
}

/* 5. Drops the frequencies that the carrier would alias. The carrier's own phase is added as each
 * pixel is encoded, where it is rounded once. */
static void shift_off_axis(cgh_program *program, const cgh_geometry *geometry) {
    cgh_charge_to(program, CGH_STEP_OFF_AXIS);
    filter(program, SUM, cgh_transfer_over(geometry, 0, 0));
}

/* 6. Begins a pass with the hologram's rows, as levels, in the second buffer. */
static void encode_phase(cgh_program *program, const cgh_sink *sink) {
    cgh_begin_rows(program, sink->rows, rows_of(program, SUM).count);
    cgh_charge_to(program, CGH_STEP_ENCODE);
    cgh_add_load(program, HIFFT_MAIN, rows_of(program, SUM));
    cgh_add_encoding(program, sink, 0);
}

/* 7. Ends that pass by handing the levels to the file. */
static void save(cgh_program *program, const cgh_sink *sink) {
    cgh_add_saving(program, sink);
}

/* ---- The steps in order ---- */

static void clear_all_but(cgh_program *program, int grid, const cgh_plane *plane) {
    const cgh_matrix shape = program->setting.matrices[grid];
    cgh_begin_black_rows(program, plane, shape.height, shape.width);
    cgh_charge_to(program, CGH_STEP_SOURCE);
    cgh_add_clear(program, HIFFT_MAIN, 0, shape.width);
    cgh_add_store(program, HIFFT_MAIN, rows_of(program, grid));
}

static void add_layer(cgh_program *program, const cgh_propagation *all, int index) {
    const cgh_plane *plane = &all->planes[index];
    const int64_t *grid = all->geometry.grid;
    clear_all_but(program, LAYER, plane);
    read_layer(program, plane, all->geometry.colour);
    add_random_phase(program, plane, all->geometry.colour);
    cgh_add_store(program, HIFFT_MAIN, rows_of(program, LAYER));
    propagate(program, &all->geometry, LAYER, plane->distance, plane->distance);
    cgh_begin_rows(program, (cgh_span){0, grid[CGH_Y]}, grid[CGH_X]);
    cgh_add_load(program, HIFFT_MAIN, rows_of(program, LAYER));
    accumulate(program);
}

/* With silhouettes the sum itself travels, and each layer first casts its shadow on it. */
static void add_occluding_layer(cgh_program *program, const cgh_propagation *all, int index) {
    const cgh_plane *plane = &all->planes[index];
    if (plane->kind->add_shadow) {
        cgh_begin_lit_rows(program, plane, all->geometry.grid[CGH_X]);
        cgh_charge_to(program, CGH_STEP_ACCUMULATE);
        cgh_add_load(program, HIFFT_MAIN, rows_of(program, SUM));
        plane->kind->add_shadow(program, plane);
        cgh_add_store(program, HIFFT_MAIN, rows_of(program, SUM));
    }
    read_layer(program, plane, all->geometry.colour);
    add_random_phase(program, plane, all->geometry.colour);
    accumulate(program);
    const double gap = cgh_gap_after(all, index);
    propagate(program, &all->geometry, SUM, gap, fmax(fabs(gap), fabs(plane->distance)));
}

static void encode_and_save(cgh_program *program, const cgh_propagation *all) {
    encode_phase(program, &all->sink);
    save(program, &all->sink);
}

static void take_the_steps(cgh_program *program, const cgh_propagation *all) {
    clear_all_but(program, SUM, &(cgh_plane){0});
    for (int i = 0; i < all->plane_count; i = cgh_next_item(program, i, all->plane_count))
        (all->extent->occludes ? add_occluding_layer : add_layer)(program, all, i);
    shift_off_axis(program, &all->geometry);
    encode_and_save(program, all);
}

static bool declare(const cgh_extent *extent, cgh_setting *setting) {
    cgh_declare_field(setting, extent->grid[CGH_X], extent->grid[CGH_Y], extent->grid[CGH_Y]);
    if (!extent->occludes)
        setting->matrices[LAYER] = setting->matrices[SUM];
    return true;
}

const cgh_scheduler cgh_seven_steps = {declare, take_the_steps, encode_and_save};
