/* One plane of a solid as a picture. A job has one slice, and draws each plane into it in turn.
 *
 * The surface in the plane's share of the depth is drawn as the viewer sees it, and then widened by
 * as far as the steepest ray moves in half a gap. So every ray that meets the surface there also
 * meets the slice, even at a wall that has no area when seen from the front. */
#ifndef CGH_SLICE_H
#define CGH_SLICE_H

#include "solid.h"

/* The arrays have a value for each of the grid's samples, but hold only the plane's own. */
typedef struct cgh_slice {
    const cgh_solid *solid;
    int threads;
    int64_t stride;
    cgh_sample real;
    void *sheets[CGH_RGB + 1]; /* of amplitudes for each wavelength, and then of opacity */
    float *depths;             /* infinite where nothing is drawn */
    int16_t *rises;            /* to the nearest row that is drawn in the same column */
    uint32_t *pieces;          /* those in the plane */
    uint32_t *fronts;          /* for a cloud, the nearest point in each cell of a coarser grid */
    int64_t piece_count;
    int plane;
} cgh_slice;

static inline const cgh_span *cgh_slice_samples(const cgh_slice *slice) {
    return slice->solid->planes[slice->plane].samples;
}

/* The cells of `fronts`, which is 0 for a mesh. */
int64_t cgh_front_count(const cgh_solid *solid);

/* In this order. Neither result depends on the number of threads. */
cgh_status cgh_draw_slice(cgh_slice *slice, int plane, cgh_error *error);
cgh_status cgh_widen_slice(cgh_slice *slice, cgh_error *error);

#endif
