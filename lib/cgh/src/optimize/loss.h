/* A loss says where a fit looks, and how far the light there is from what is wanted. */
#ifndef CGH_LOSS_H
#define CGH_LOSS_H

#include "base/likeness.h"
#include "method.h"
#include "ops/fit_ops.h"
#include "propagate/propagator.h"

/* A fit has the matrices before this one. */
enum { CGH_FIRST_LOSS_MATRIX = CGH_FIRST_OWN_MATRIX + 3 };

enum { CGH_MOST_FOCUSES = 32 };

/* What a loss tells its fit. */
typedef struct cgh_aim {
    const double *focuses;
    int focus_count;
    bool is_fine;         /* the iterations compare at half the pitch */
    cgh_span rows;        /* that they compare */
    cgh_span judged_rows; /* at half the pitch, for the final judgement */
    /* Once a wavelength's targets are made. Both are of the intensities wanted, at the average
     * focus. */
    double energy;    /* their sum over the hologram's pixels */
    double densest;   /* their greatest mean over as wide a patch as one pixel can light */
    double delivered; /* in the far field: the share of that energy that the pixels' width leaves */
} cgh_aim;

/* The light at one focus, with a slab for each subframe. */
typedef struct cgh_focused_light {
    const cgh_propagator *propagator;
    int focus;
    cgh_slab slab;
    int64_t subframe_rows; /* from one subframe's slab to the next */
} cgh_focused_light;

/* What a camera sees at one focus. */
typedef struct cgh_verdict {
    cgh_likeness likeness;
    double light; /* the share of the hologram's that lands in the picture */
} cgh_verdict;

/* Each works on `size` bytes that start as zeros. */
typedef struct cgh_loss_kind {
    size_t size;
    /* The loss keeps the aim, which must stay where it is. */
    cgh_status (*describe)(void *loss, const cgh_solver *solver, cgh_aim *aim, cgh_needs *needs);
    void (*declare)(const void *loss, cgh_setting *setting);
    cgh_status (*start)(void *loss, const cgh_runtime *runtime);
    /* Appends what prepares one wavelength's targets. */
    void (*add_targets)(cgh_program *program, void *loss, int colour);
    /* Unless NULL, this makes the field that the fit starts from, in place of the direct one. */
    cgh_status (*make_first_field)(void *loss, void *field, cgh_error *error);
    /* Later comparisons at a focus want `scale` times its amplitudes, and have this weight. */
    void (*take_aim)(void *loss, int focus, double scale, double weight);
    /* Appends a pass that compares the light and, if it `returns`, replaces it by what it lacks. */
    void (*add_comparison)(cgh_program *program, void *loss, const cgh_focused_light *light,
                           bool returns);
    /* Of a focus's last comparison. */
    cgh_likeness (*likeness)(const void *loss, int focus, const cgh_runtime *runtime);
    /* Appends what fills in a verdict on fine light. */
    void (*add_judgement)(cgh_program *program, void *loss, const cgh_focused_light *light);
    cgh_verdict (*verdict)(const void *loss, int focus);
    void (*stop)(void *loss, const cgh_runtime *runtime);
    void (*free)(void *loss);
} cgh_loss_kind;

/* The amplitudes that a camera sees through the iris, at each focus of the scene's stack. */
extern const cgh_loss_kind cgh_camera_loss;
/* Those of a picture in the far field, at half the width of a spot. */
extern const cgh_loss_kind cgh_far_loss;

/* As a loss's `likeness`. `sums` are cgh_tally_op's for `rows` rows, and each sample has `area`.
 * `count` and `energy` are of what is judged. */
cgh_likeness cgh_likeness_of_tally(const cgh_scene *scene, const void *sums, int64_t rows,
                                   double area, double scale, double count, double energy);

#endif
