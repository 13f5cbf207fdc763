/* A schedule orders the passes of a propagation, so that it fits the memory that there is. */
#ifndef CGH_SCHEDULE_H
#define CGH_SCHEDULE_H

#include "program/problem.h"
#include "propagator.h"

/* What decides the schedule and its matrices. It is the same for every wavelength. */
typedef struct cgh_extent {
    const cgh_propagator_kind *propagator; /* NULL if the one plane is the hologram's own */
    int64_t grid[2];
    int64_t lit_columns; /* of the spectrum */
    int64_t tallest_plane, output_rows;
    int plane_count;
    bool occludes, is_stepwise;
    int view_count; /* above 0 when the one plane is a hologram to refocus */
} cgh_extent;

/* One wavelength's planes, on their way to a sink. */
typedef struct cgh_propagation {
    const cgh_extent *extent;
    cgh_geometry geometry;
    /* In order of |distance|, nearest first; or, if they occlude, of distance, largest first. There
     * may be fewer than the extent allows for. */
    const cgh_plane *planes;
    int plane_count;
    double nearest; /* the least |distance| that the light travels */
    cgh_sink sink;
    /* For refocusing: the sink takes a view at each distance in turn, and is told of its end. */
    const double *distances;
    cgh_call_fn *ends_view;
} cgh_propagation;

/* Tells the planner of the extent's sizes and of what its schedule leaves open. */
void cgh_describe_schedule(const cgh_extent *extent, cgh_problem *problem);
/* As a problem's `declare`. */
bool cgh_declare_schedule(const cgh_extent *extent, cgh_setting *setting);

void cgh_add_propagation(cgh_program *program, const cgh_propagation *propagation);
/* Gives the last propagation's result to another sink. It is computed again only if it is gone. */
void cgh_add_second_delivery(cgh_program *program, const cgh_propagation *propagation);

/* Takes occluding planes as far as the field. Where wavelengths go abreast, this comes first for
 * each, and their propagations only deliver. */
void cgh_add_occlusion(cgh_program *program, const cgh_propagation *propagation);

/* ---- For the schedules themselves ---- */

typedef struct cgh_scheduler {
    bool (*declare)(const cgh_extent *extent, cgh_setting *setting);
    void (*propagate)(cgh_program *program, const cgh_propagation *propagation);
    void (*deliver_again)(cgh_program *program, const cgh_propagation *propagation);
} cgh_scheduler;

extern const cgh_scheduler cgh_in_parts, cgh_plane_by_plane, cgh_seven_steps, cgh_row_by_row;

/* Declares CGH_FIELD, of which each rank holds `own_rows` out of `all_rows`. */
void cgh_declare_field(cgh_setting *setting, int64_t width, int64_t own_rows, int64_t all_rows);

/* The field as all the ranks see it together. */
static inline int cgh_shared_field(const cgh_program *program) {
    return program->setting.ranks > 1 ? CGH_SPREAD_FIELD : CGH_FIELD;
}

/* With silhouettes, light goes from each plane to the next, and from the last to the hologram. */
static inline double cgh_gap_after(const cgh_propagation *propagation, int index) {
    const cgh_plane *plane = &propagation->planes[index];
    return plane->distance - (index + 1 < propagation->plane_count ? plane[1].distance : 0);
}

#endif
