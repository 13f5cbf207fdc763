/* Spots' waves as tables, which turn their sum and its adjoint into products of matrices. */
#ifndef CGH_SPOT_WAVES_H
#define CGH_SPOT_WAVES_H

#include "program/mirror.h"
#include "program/problem.h"
#include "propagate/far_geometry.h"

/* Here spots are in the order of their groups, and not of the scene. */
typedef struct cgh_spot_waves {
    const cgh_scene *scene;
    const cgh_points *spots;
    bool separates; /* false where the hologram is large beside the distance to a screen */
    bool gathers;   /* it has the adjoint's table too */
    int32_t groups, largest_group, keys;
    int32_t *order;     /* the scene's index of each spot */
    int32_t *key_spots; /* a spot that has each key */
    cgh_mirror index;   /* the groups' starts, and then the spots' keys */
    cgh_mirror tables;  /* each wavelength's in turn */
    cgh_mirror chirps;  /* from which a GPU makes those: each group's, and then each key's */
    cgh_mirror weights; /* each page's in turn */
    hifft_gpu_rows table_rows[CGH_RGB][3]; /* where a GPU puts each table */
} cgh_spot_waves;

/* Groups the spots, and counts the tables. Free the waves whatever the status. */
cgh_status cgh_waves_survey(cgh_spot_waves *waves, const cgh_scene *scene, const cgh_points *spots,
                            cgh_needs *needs, cgh_error *error);
cgh_status cgh_waves_allocate(cgh_spot_waves *waves, cgh_error *error);
cgh_status cgh_waves_upload(cgh_spot_waves *waves, const cgh_runtime *runtime);
void cgh_waves_release(cgh_spot_waves *waves, const cgh_runtime *runtime);
void cgh_waves_free(cgh_spot_waves *waves);

/* A pass over rows needs lines this long. */
static inline int64_t cgh_waves_line_length(const cgh_spot_waves *waves) {
    return cgh_max(waves->scene->size[CGH_X], waves->groups);
}

/* Each appends actions. The first puts rows of a page's weighted sum into the main buffer. The
 * second goes from rows of light in the second buffer to each group's share in the main one. The
 * third goes from such a group's column to its spots' fields. */
void cgh_add_spot_sum(cgh_program *program, const cgh_spot_waves *waves, int64_t page);
void cgh_add_spot_gathering(cgh_program *program, const cgh_spot_waves *waves, int colour);
void cgh_add_spot_collection(cgh_program *program, const cgh_spot_waves *waves, int colour);

#endif
