/* An eye in front of a lit plate. docs/conventions.md gives what it sees.
 *
 * Times the wave that converges on the eye, the light that reaches the pupil is the plate's lowest
 * frequencies. That wave aliases just as the pixels diffract, which brings in the higher orders.
 * Away from the axis, the pupil's shape and the focus change across the plate. So the view is
 * worked out for a few places there, the nodes, and interpolated between them. */
#ifndef CGH_EYE_GEOMETRY_H
#define CGH_EYE_GEOMETRY_H

#include "ops/eye_ops.h"
#include "scene/scene.h"

typedef struct cgh_eyes {
    /* What is asked for. */
    const cgh_scene *scene;
    const double *places; /* x, y and z for each eye */
    const double *distances;
    int count, distance_count;
    double pupil, spectrum;
    double depths[2]; /* the least and the greatest distance of the objects */

    /* The same for every eye, distance and colour. */
    int wavelength_count;          /* that stand for an LED; 1 for a laser */
    double step;                   /* pixels from one sample of a view to the next */
    int64_t grid[2], view_grid[2]; /* the padded plate, in pixels and in samples */
    int64_t bins[2];               /* that hold a pupil; odd numbers */
    int64_t window;                /* the bins of a row's spectrum from which an eye's are made */
    cgh_span frame[2];             /* the samples that are wanted */
    /* Rows are transformed once for all eyes, times a wave that is between theirs. */
    double shared_distance, shared_strength;
} cgh_eyes;

/* One eye, in light of one wavelength. */
typedef struct cgh_look {
    const cgh_eyes *eyes;
    const double *place;
    int colour;
    double wavelength, share; /* of the colour's power */
} cgh_look;

/* Looks count through the eyes for each wavelength in turn. */
cgh_look cgh_look_at(const cgh_eyes *eyes, int colour, int64_t index);

/* How many wavelengths it takes to smear the LED's picture evenly. */
double cgh_wavelengths_wanted(const cgh_eyes *eyes);
/* Once there is a count of wavelengths, these fill in the rest: all but the frame, and then that,
 * from a region of pixels. The first is false if a grid would be too long. */
bool cgh_choose_eye_grids(cgh_eyes *eyes);
void cgh_choose_eye_frame(cgh_eyes *eyes, const int64_t region[4]);
/* In metres from the axis. Each sample is at the centre of its pixels. */
double cgh_sample_place(const cgh_eyes *eyes, int axis, double index);

cgh_carrier cgh_shared_wave(const cgh_eyes *eyes, int colour);
/* The first bin of the look's window, which may lie many bands away. */
int64_t cgh_window_start(const cgh_look *look);
/* Turns the window's light into the look's own, with the pupil in the first bins of both axes. */
cgh_converge_args cgh_convergence(const cgh_look *look);

/* Along an axis. It is above CGH_MOST_NODES where those are too few. */
int cgh_node_count(const cgh_look *look, double distance, int axis);
/* For the node `index` of `count` on each axis. */
cgh_pupil_args cgh_pupil_at(const cgh_look *look, double distance, const int index[2],
                            const int count[2]);
cgh_weigh_args cgh_node_weight(cgh_span frame, int index, int count);

/* Whether light at those shares of the frame's width and height is the lamp's, which is the zero
 * order: either the lamp itself, or the edge that it makes shine from just outside. */
bool cgh_is_glare(const cgh_look *look, double distance, const double shares[2]);

#endif
