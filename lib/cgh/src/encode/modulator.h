/* A real modulator's response for one wavelength: from the phase wanted to a level, and back. */
#ifndef CGH_MODULATOR_H
#define CGH_MODULATOR_H

#include "base/caller.h"
#include "scene/scene.h"

enum { CGH_CORRECTION_STEPS = 1 << 16, CGH_LONGEST_LUT = 1 << 16 };

typedef struct cgh_modulator {
    const cgh_scene *scene;
    int32_t levels;
    double range; /* the turns that all the levels span */
    int32_t *lut; /* the level for each of `lut_count` equal steps; may be NULL */
    int32_t lut_count;
    double *level_turns;  /* the phase that each level gives */
    uint16_t *correction; /* in 65536ths of a turn, as the file lies; may be NULL */
} cgh_modulator;

/* For all the scene's wavelengths, with the larger copies from which tables are made and recorded.
 */
double cgh_modulator_bytes(const cgh_scene *scene);

/* From the scene's files. Free the modulator whatever the status. */
cgh_status cgh_modulator_load(const cgh_scene *scene, int colour, cgh_modulator *modulator,
                              cgh_caller *caller);
/* A recipe holds those files' tables, so that a hologram can be refocused without them. */
json_t *cgh_modulator_json(const cgh_modulator *modulator);
cgh_status cgh_modulator_from_json(const cgh_scene *scene, int colour, const json_t *tables,
                                   cgh_modulator *modulator, cgh_error *error);
void cgh_modulator_free(cgh_modulator *modulator);

/* Where a row or column of the field lies in the file; and the other way round. */
static inline int64_t cgh_flipped(const cgh_scene *scene, int axis, int64_t index) {
    return scene->slm.flips >> axis & 1 ? scene->size[axis] - 1 - index : index;
}

/* `pixel` counts along the file's rows. */
int32_t cgh_modulator_level(const cgh_modulator *modulator, double turns, int64_t pixel);
double cgh_modulator_turns(const cgh_modulator *modulator, int32_t level, int64_t pixel);

/* ---- For modulator_files.c ---- */

cgh_status cgh_modulator_begin(const cgh_scene *scene, int colour, bool has_lut,
                               cgh_modulator *modulator, cgh_error *error);
/* False if it is no level, or the table is full. */
bool cgh_add_lut_step(cgh_modulator *modulator, double level);
void cgh_find_level_turns(cgh_modulator *modulator);

#endif
