/* Propagation as a linear operator. Its forward carries planes to the hologram and sums them there,
 * and its adjoint carries the hologram to planes. Rendering, refocusing and fitting all use it.
 *
 * Either way takes three passes: rows go into slabs, a pass over columns crosses to the other
 * side's slabs, and rows come out of those. The passes over rows are the caller's, so that making
 * or judging the rows costs no pass of its own.
 *
 * Rows go in and come out multiplied by a tilt, which moves the lowest lit bin to the start of
 * their spectra. The lit bins then lie side by side, and the others are never stored. */
#ifndef CGH_PROPAGATOR_H
#define CGH_PROPAGATOR_H

#include "geometry.h"
#include "plane.h"

/* A place in a matrix for one part of a plane's transformed rows, the first of them at `top`. */
typedef struct cgh_slab {
    int matrix;
    int64_t top;
} cgh_slab;

/* On a GPU, rows begin on whole memory transactions. */
static inline int64_t cgh_slab_width(int64_t columns, hifft_place place) {
    return place == HIFFT_ON_GPU ? cgh_divide_up(columns, 16) * 16 : columns;
}

/* Only passes over columns use CGH_SPECTRUM. A CPU is quicker if it lies transposed, and fused GPU
 * kernels if it does not. */
static inline cgh_matrix cgh_spectrum_matrix(int64_t columns, int64_t rows, hifft_place place,
                                             hifft_precision precision) {
    return place == HIFFT_ON_GPU
               ? (cgh_matrix){cgh_slab_width(columns, place), rows, place, precision}
               : (cgh_matrix){rows, columns, place, precision};
}

/* One pass over columns, between the hologram and a group of planes. */
typedef struct cgh_crossing {
    const cgh_plane *planes;
    int count;
    cgh_slab first_slab, second_slab;
    int64_t slab_rows; /* from the second plane's slab to the third's, and so on */
    cgh_span hologram_rows;
    cgh_slab hologram_slab;
    /* CGH_SPECTRUM carries the hologram's spectrum from one group's crossing to the next. Forward
     * it is the sum so far, and only a crossing that does not store it fills the hologram's slab.
     * In the adjoint, only a crossing that does not load it reads that slab. */
    bool loads_spectrum, stores_spectrum;
} cgh_crossing;

static inline cgh_slab cgh_slab_of(const cgh_crossing *crossing, int plane) {
    const cgh_slab second = crossing->second_slab;
    return plane == 0 ? crossing->first_slab
                      : (cgh_slab){second.matrix, second.top + (plane - 1) * crossing->slab_rows};
}

/* The spectrum's columns are computed in fold * splits parts. Part r * splits + s holds the bins
 * lowest + r + fold * j, for j from s * part_columns and below `residue_columns`. */
typedef struct cgh_parts {
    int fold, splits;
    int64_t residue_columns, part_columns;
} cgh_parts;

static inline cgh_parts cgh_one_part(int64_t columns) {
    return (cgh_parts){1, 1, columns, columns};
}

typedef struct cgh_propagator cgh_propagator;

typedef struct cgh_propagator_kind {
    /* Appends actions that take the open pass's rows, tilted and folded, from the main buffer to
     * the slab of a plane that begins at `first_row`. */
    void (*put_rows)(cgh_program *program, const cgh_propagator *propagator, cgh_slab slab,
                     int64_t first_row);
    /* The way back, from every part's slab at once. Those lie `slab_rows` apart. */
    void (*take_rows)(cgh_program *program, const cgh_propagator *propagator, cgh_slab slab,
                      int64_t first_row, int64_t slab_rows);
    /* Each appends a whole pass. */
    void (*forward)(cgh_program *program, const cgh_propagator *propagator,
                    const cgh_crossing *crossing);
    void (*adjoint)(cgh_program *program, const cgh_propagator *propagator,
                    const cgh_crossing *crossing);
    bool is_far; /* its one plane is the hologram's spectrum, and has no pass over rows */
} cgh_propagator_kind;

/* The far field's plane is the bins of the passband, from the lowest. A far view has only an
 * adjoint, and its rows come out at the geometry's steps across the target plane. */
extern const cgh_propagator_kind cgh_angular_spectrum, cgh_far_field, cgh_far_view;

struct cgh_propagator {
    const cgh_propagator_kind *kind;
    cgh_geometry geometry;
    int64_t lowest_bin;
    cgh_parts parts;
    int part;          /* the one that is being computed */
    double least_path; /* the band limit is for this distance, where a plane's own is less */
    /* The planes are sampled at half the pitch, so their rows are twice as many and twice as long.
     * Such a propagator has one part. */
    bool is_fine;
    bool keeps_spectra; /* its result is scaled as transformed rows, and not as rows in space */
};

static inline int64_t cgh_first_bin(const cgh_propagator *propagator) {
    const cgh_parts *parts = &propagator->parts;
    return propagator->lowest_bin + propagator->part / parts->splits +
           propagator->part % parts->splits * parts->part_columns * parts->fold;
}

static inline int64_t cgh_columns_of_part(const cgh_parts *parts, int part) {
    return cgh_min(parts->part_columns,
                   parts->residue_columns - part % parts->splits * parts->part_columns);
}

static inline int64_t cgh_own_columns(const cgh_propagator *propagator) {
    return cgh_columns_of_part(&propagator->parts, propagator->part);
}

/* Some rows of the slab of a plane that begins at `first_row`, for a pass over columns. */
static inline cgh_window cgh_slab_columns(cgh_slab slab, int64_t first_row, cgh_span rows) {
    return (cgh_window){slab.matrix, HIFFT_COLUMNS, .line_start = rows.first,
                        .matrix_start = slab.top + rows.first - first_row, .count = rows.count};
}

/* Of the rows that go into this part. Rows come out with that of the first part. */
static inline double cgh_tilt_of(const cgh_propagator *propagator) {
    return -(double)cgh_first_bin(propagator) / (double)propagator->geometry.grid[CGH_X];
}

/* The usual `put_rows` and `take_rows`, which transform the rows; and the second one's loads. */
void cgh_put_spectra(cgh_program *program, const cgh_propagator *propagator, cgh_slab slab,
                     int64_t first_row);
void cgh_take_spectra(cgh_program *program, const cgh_propagator *propagator, cgh_slab slab,
                      int64_t first_row, int64_t slab_rows);
void cgh_load_parts(cgh_program *program, const cgh_parts *parts, hifft_buffer buffer,
                    cgh_slab slab, int64_t first_row, int64_t slab_rows);

/* In the far field: loads or stores the passband of the main buffer's columns. */
void cgh_move_bins(cgh_program *program, const cgh_propagator *propagator, cgh_slab slab,
                   bool loads);

/* Appends the pass that makes a plane's rows and puts them into a slab. */
void cgh_put_plane(cgh_program *program, const cgh_propagator *propagator, const cgh_plane *plane,
                   cgh_slab slab);
/* The same for each plane of a crossing, and then the forward crossing itself. */
void cgh_sum_planes(cgh_program *program, const cgh_propagator *propagator,
                    const cgh_crossing *crossing);
/* Appends the pass that takes rows out of the slabs and into a sink. */
void cgh_deliver(cgh_program *program, const cgh_propagator *propagator, cgh_slab slab,
                 int64_t slab_rows, cgh_span rows, const cgh_sink *sink);

#endif
