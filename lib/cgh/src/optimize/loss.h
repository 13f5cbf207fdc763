/* A loss says where a fit looks, and how far the light there is from what is wanted. */
#ifndef CGH_LOSS_H
#define CGH_LOSS_H

#include "method.h"

typedef struct cgh_quality {
    int planes;
    double pixels; /* that are judged */
    double energy; /* the sum of the intensities wanted */
    double light;  /* the sum of the intensities found */
    double loss;   /* the squared error over `energy`, at the best scale */
    double scale;  /* the amplitude found for each unit wanted */
} cgh_quality;

/* A fit has the matrices before this one. */
enum { CGH_FIRST_LOSS_MATRIX = CGH_FIRST_OWN_MATRIX + 1 };

/* Each works on `size` bytes that start as zeros. */
typedef struct cgh_loss_kind {
    size_t size;
    void (*describe)(void *loss, const cgh_solver *solver, cgh_needs *needs);
    void (*declare)(const void *loss, cgh_setting *setting);
    cgh_status (*start)(void *loss, cgh_error *error);
    /* The planes to refocus on. */
    const cgh_plane *(*planes_for)(const cgh_program *program, const void *loss, int *count);
    /* Appends what prepares one wavelength's targets. */
    void (*add_targets)(cgh_program *program, void *loss, int colour);
    /* Appends actions that replace a plane's field, in the main buffer, by what it lacks. */
    void (*add_comparison)(cgh_program *program, void *loss, int plane);
    /* Called after that pass, with the plane's index. */
    cgh_call_fn *collect;
    /* The quality of the planes collected since the last call. The next comparisons aim at the
     * scale that it finds, which saves refocusing twice. */
    cgh_quality (*conclude)(void *loss);
    void (*free)(void *loss);
} cgh_loss_kind;

/* Each layer's amplitudes, in its own plane. */
extern const cgh_loss_kind cgh_amplitude_loss;

#endif
