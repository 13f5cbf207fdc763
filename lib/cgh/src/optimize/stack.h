/* A scene's focal stack: where a camera focuses, and the slices of the object that it blurs. */
#ifndef CGH_STACK_H
#define CGH_STACK_H

#include "loss.h"

typedef struct cgh_stacked_plane {
    double distance;
    int layer, index;
} cgh_stacked_plane;

/* Planes so close that they can share one blur. */
typedef struct cgh_slice {
    int first, count;
    double distance;
    bool is_surface; /* of a depth map with silhouettes, which has no gaps */
} cgh_slice;

typedef struct cgh_stack {
    double sine; /* of the steepest ray through the iris, for each metre of wavelength */
    double focuses[CGH_MOST_FOCUSES];
    cgh_stacked_plane *planes; /* the hindmost first */
    cgh_slice *slices;
    int focus_count, plane_count, slice_count;
} cgh_stack;

/* Free the stack whatever the status. */
cgh_status cgh_stack_of(const cgh_scene *scene, cgh_stack *stack, cgh_error *error);
void cgh_stack_free(cgh_stack *stack);

/* The radius, in metres, to which a point spreads over a distance. */
static inline double cgh_blur_radius(const cgh_stack *stack, double wavelength, double distance) {
    return (distance < 0 ? -distance : distance) * stack->sine * wavelength;
}

#endif
