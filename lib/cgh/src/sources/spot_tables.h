/* What the tables of spots' waves hold. The host fills them or, for an optimiser, the GPU may. */
#ifndef CGH_SPOT_TABLES_H
#define CGH_SPOT_TABLES_H

#include "ops/far_ops.h"
#include "spot_waves.h"

enum { CGH_TABLE_LINE = 1024 };

/* Byte offsets in one wavelength's tables. Waves that do not separate have their places instead of
 * the two matrices. */
typedef struct cgh_wave_layout {
    int64_t across, gathering, bytes;
    int32_t stride; /* of the factors down, which come first */
} cgh_wave_layout;

cgh_wave_layout cgh_wave_layout_of(const cgh_spot_waves *waves);

static inline const double *cgh_place_of_spot(const cgh_spot_waves *waves, int64_t spot) {
    return waves->spots->items[waves->order[spot]].position;
}

/* Only the plan shows whether the host will need an optimiser's tables at all. */
static inline bool cgh_program_fills_waves(const cgh_spot_waves *waves) {
    return waves->scene->optimize.method == CGH_WEIGHTED_GS;
}

/* The first is for when the program does not fill them. The second appends what a wavelength needs.
 */
cgh_status cgh_waves_fill(cgh_spot_waves *waves, int threads, cgh_error *error);
void cgh_add_wave_tables(cgh_program *program, cgh_spot_waves *waves, int colour);

/* Upload the weights after changing them. */
void cgh_set_weight(cgh_spot_waves *waves, int64_t page, int64_t spot, double size, double turns);

#endif
