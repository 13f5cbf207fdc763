/* The two ends of a propagation: planes, which make rows of light, and the sink, which takes them.
 */
#ifndef CGH_PLANE_H
#define CGH_PLANE_H

#include "ops/ops.h"
#include "program/program.h"

/* How a plane's rows are wanted in the main buffer. */
typedef struct cgh_row_request {
    int colour;              /* the wavelength's index, plus 3 for each subframe */
    double turns_per_column; /* of a tilt to multiply them by */
    int fold;                /* a row is this many lines long, and its segments are summed */
    double behind;           /* unless 0, they are laid over this times what the buffer holds */
    bool skips_random_phase;
} cgh_row_request;

enum { CGH_MOST_RUNS = 16 };

typedef struct cgh_plane cgh_plane;
struct cgh_propagator;

/* Each appends actions to the open pass. Only the first is needed. */
typedef struct cgh_plane_kind {
    void (*add_light)(cgh_program *program, const cgh_plane *plane, cgh_row_request request);
    /* For light that was made without it. */
    void (*add_random_phase)(cgh_program *program, const cgh_plane *plane, int colour);
    /* Multiplies the main buffer by how clear the plane is, and adds no light. */
    void (*add_shadow)(cgh_program *program, const cgh_plane *plane);
    /* A picture in the far field has only this one. It makes the propagator's own columns. */
    void (*add_spectrum)(cgh_program *program, const cgh_plane *plane,
                         const struct cgh_propagator *propagator);
    /* This one appends a call, before a pass that uses the others: for rows that need work first.
     */
    void (*add_preparation)(cgh_program *program, const cgh_plane *plane);
} cgh_plane_kind;

/* The light at one distance from the hologram. */
struct cgh_plane {
    double distance;
    cgh_span rows;
    const cgh_span *runs; /* the rows that are not black, in order; NULL for all of `rows` */
    int run_count;
    bool is_foremost; /* it is made on the hologram itself, where nothing hides it */
    const cgh_plane_kind *kind;
    const void *context;
    int index; /* among the planes of its context */
    int order; /* in the scene, which settles ties */
};

static inline const cgh_span *cgh_runs_of(const cgh_plane *plane, int *count) {
    *count = plane->runs ? plane->run_count : 1;
    return plane->runs ? plane->runs : &plane->rows;
}

/* Each begins a pass: over the plane's runs, or over the other rows of a grid that tall. */
void cgh_begin_lit_rows(cgh_program *program, const cgh_plane *plane, int64_t length);
void cgh_begin_black_rows(cgh_program *program, const cgh_plane *plane, int64_t height,
                          int64_t length);

/* Each fills the open pass's main buffer from its second: as cgh_interleave_args says, or with the
 * even values first. */
void cgh_add_interleave(cgh_program *program, int64_t fold, int64_t run_length);
void cgh_add_decimation(cgh_program *program);

/* Rotates the main buffer by `sign` times the phases in the second, each the first of a pair. */
void cgh_add_rotation(cgh_program *program, int64_t width, int sign);
/* The same by phases from the host. */
void cgh_add_phases(cgh_program *program, int64_t width, hifft_io_fn *fetch_turns, void *context);

/* Takes rows of a field, turns them into samples by an op, and hands those to a function. */
typedef struct cgh_sink {
    cgh_span rows;
    const hifft_op *op;
    cgh_coding_args coding;
    int64_t row_bytes; /* of the samples that are handed over */
    hifft_io_fn *write;
    void *context;
    bool in_order;
    hifft_io_fn *fetch_turns;       /* unless NULL, phases to add first; it has the same context */
    const hifft_gpu_rows *gpu_rows; /* unless NULL, they take the samples in place of `write` */
    int64_t shrunk_width;           /* unless 0, rows of reals are averaged down to this */
} cgh_sink;

/* These end a pass whose main buffer holds the field's rows. The first also takes off the tilt
 * that a row request put on. */
void cgh_add_encoding(cgh_program *program, const cgh_sink *sink, double turns_per_column);
void cgh_add_saving(cgh_program *program, const cgh_sink *sink);

#endif
