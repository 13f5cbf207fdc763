/* A method gets from a scene's sources to the field that is encoded: directly, or by iteration. */
#ifndef CGH_METHOD_H
#define CGH_METHOD_H

#include "encode/encoder.h"
#include "propagate/schedule.h"
#include "solution.h"
#include "sources/sources.h"

typedef struct cgh_solver cgh_solver;

/* The functions are called in this order. `start`, `add_opening`, `stop` and `free` may be NULL. */
typedef struct cgh_method_kind {
    size_t size; /* of its own state, which starts as zeros */
    /* Tells the planner of its freedom and its needs, or refuses the scene. */
    cgh_status (*describe)(cgh_solver *solver, cgh_problem *problem);
    bool (*declare)(const cgh_solver *solver, cgh_setting *setting);
    /* Once the sources have started. */
    cgh_status (*start)(cgh_solver *solver, const cgh_runtime *runtime);
    /* What all the wavelengths do together. */
    void (*add_opening)(cgh_program *program, cgh_solver *solver);
    /* For each wavelength: all that must happen before the recipe is known, and then what hands
     * the field to the encoder. */
    void (*add_computation)(cgh_program *program, cgh_solver *solver, int colour);
    void (*add_delivery)(cgh_program *program, cgh_solver *solver, int colour);
    /* Releases its uploads. */
    void (*stop)(cgh_solver *solver, const cgh_runtime *runtime);
    void (*free)(cgh_solver *solver);
} cgh_method_kind;

/* A row of the table in method.c, for a value of the scene's `optimize.method`. */
typedef struct cgh_method_row {
    const cgh_method_kind *kind;
    /* For the methods that fit pictures. */
    int rule; /* a cgh_phase_rule */
    double momentum;
} cgh_method_row;

extern const cgh_method_kind cgh_direct_method, cgh_fit_method, cgh_search_method, cgh_spot_method;

/* A method at work on a scene. */
struct cgh_solver {
    const cgh_method_row *method;
    void *state;
    cgh_caller *caller;
    const cgh_scene *scene;
    const cgh_sources *sources;
    const cgh_propagator_kind *propagator; /* as in an extent */
    cgh_encoder *encoder;
    cgh_geometry geometries[CGH_RGB]; /* with the off-axis filter */
    json_t *report;                   /* an optimiser's settings and results; otherwise NULL */
    double (*row_sums)[2];            /* for the zero order */

    /* A method that can go on from an earlier run says what it would leave for the next. It reads
     * `earlier` and fills in `found`, unless they are NULL. It never has `earlier` without `found`.
     */
    int64_t solution_bytes;
    const void *earlier;
    void *found;
    cgh_sequel sequel;
};

/* Takes the scene's method, and describes it in the problem. The other members are set. */
cgh_status cgh_solver_begin(cgh_solver *solver, cgh_problem *problem);
void cgh_solver_free(cgh_solver *solver);

/* ---- For the methods ---- */

/* The sources' light on its way to the hologram. */
cgh_extent cgh_extent_of(const cgh_solver *solver, const cgh_problem *problem);
cgh_propagation cgh_propagation_of(const cgh_program *program, const cgh_solver *solver,
                                   const cgh_extent *extent, int colour, cgh_sink sink);
/* Comes before the passes that end in one of the encoder's sinks. */
void cgh_begin_page(cgh_program *program, cgh_solver *solver, int64_t subframe, int colour);

/* What a number takes in the report. */
enum { CGH_REPORTED_NUMBER_BYTES = 128 };

/* Adds one wavelength's facts, which it takes over, to the report. `power` is that of the light
 * that gives the scene's own amplitudes. */
cgh_status cgh_record_optimum(cgh_solver *solver, int colour, json_t *facts, double power);
/* Ends a pass whose main buffer holds the hologram's light, carrier included. */
void cgh_deliver_light(cgh_program *program, cgh_solver *solver, int colour);

static inline void cgh_set_pair(hifft_precision precision, void *pairs, int64_t index, double first,
                                double second) {
    cgh_set_real(cgh_real_of(precision), pairs, 2 * index, first);
    cgh_set_real(cgh_real_of(precision), pairs, 2 * index + 1, second);
}

#endif
