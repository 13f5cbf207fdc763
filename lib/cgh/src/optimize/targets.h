/* What a camera would see of the scene in ordinary light, at each focus of its stack. */
#ifndef CGH_TARGETS_H
#define CGH_TARGETS_H

#include "loss.h"
#include "sources/layer_source.h"
#include "stack.h"

/* Amplitudes at half the pitch, and at the pixels; each focus lies below the last. */
enum {
    CGH_FINE_TARGETS = CGH_FIRST_LOSS_MATRIX,
    CGH_COARSE_TARGETS,
    CGH_BLURRING,
    CGH_AFTER_TARGETS
};

typedef struct cgh_targets {
    const cgh_scene *scene;
    cgh_stack stack;
    bool has_coarse;
    cgh_span picture[2][2]; /* round all the layers: coarse and fine, by axis */
    int64_t grid[2];        /* for blurring, in fine samples */

    /* The scene's images once more, at half the pitch. */
    cgh_scene fine_scene;
    cgh_sources sources;
} cgh_targets;

/* Free the targets whatever the status, and stop them once they have been asked to start. */
cgh_status cgh_targets_describe(cgh_targets *targets, const cgh_solver *solver, bool has_coarse,
                                cgh_needs *needs);
void cgh_targets_declare(const cgh_targets *targets, cgh_setting *setting);
cgh_status cgh_targets_start(cgh_targets *targets, const cgh_runtime *runtime);
void cgh_targets_stop(cgh_targets *targets, const cgh_runtime *runtime);
void cgh_targets_free(cgh_targets *targets);

/* Appends the passes that make one wavelength's targets. */
void cgh_add_targets(cgh_program *program, const cgh_targets *targets, int colour);

/* ---- For the passes that make and read them ---- */

static inline cgh_window cgh_target_rows(const cgh_targets *targets, bool is_fine, int focus) {
    const int64_t *size = targets->scene->size;
    return (cgh_window){is_fine ? CGH_FINE_TARGETS : CGH_COARSE_TARGETS, HIFFT_ROWS,
                        .line_shift = focus * (size[CGH_Y] << is_fine),
                        .count = size[CGH_X] << is_fine};
}

static inline cgh_box cgh_picture_box(const cgh_targets *targets, bool is_fine) {
    const cgh_span *spans = targets->picture[is_fine];
    return (cgh_box){(int32_t)spans[CGH_X].first, (int32_t)spans[CGH_Y].first,
                     (int32_t)spans[CGH_X].count, (int32_t)spans[CGH_Y].count};
}

/* Slabs of CGH_BLURRING. A slice has two maps if it is a surface, and otherwise only the first. */
enum { CGH_PAINT, CGH_BLURRED_PAINT, CGH_SURFACE, CGH_BLURRED_SURFACE };

static inline int64_t cgh_blurring_slab_rows(const cgh_targets *targets) {
    return cgh_max(targets->picture[true][CGH_Y].count, targets->picture[false][CGH_Y].count);
}

static inline const cgh_placed_layer *cgh_layers_of(const cgh_sources *sources) {
    return ((const cgh_layers *)sources->states[CGH_LAYER_SOURCE])->items;
}

#endif
