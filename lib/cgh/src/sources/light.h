/* Between stored values and linear light. */
#ifndef CGH_LIGHT_H
#define CGH_LIGHT_H

#include <math.h>

#include "base/base.h"
#include "base/colour.h"

/* Coarse pixels laid over fine ones: coarse pixel i covers start + [i, i + 1) * step. */
typedef struct cgh_shrink {
    double start, step;
    int64_t fine_count;
} cgh_shrink;

/* The fine pixels under a coarse one. */
static inline cgh_span cgh_shrink_span(cgh_shrink shrink, int64_t coarse) {
    const double from = shrink.start + (double)coarse * shrink.step;
    const double limit = (double)shrink.fine_count, to = cgh_clamp(from + shrink.step, 0, limit);
    const int64_t first = (int64_t)cgh_clamp(from, 0, limit), whole = (int64_t)to;
    return (cgh_span){first, whole + ((double)whole < to) - first};
}

/* The share of a coarse pixel that a fine one covers. */
static inline double cgh_shrink_weight(cgh_shrink shrink, int64_t coarse, int64_t fine) {
    const double from = shrink.start + (double)coarse * shrink.step;
    const double covered =
        cgh_clamp(from + shrink.step - (double)fine, 0, 1) - cgh_clamp(from - (double)fine, 0, 1);
    return covered > 1e-9 ? covered / shrink.step : 0; /* less is rounding at a shared edge */
}

/* Adds `weight` times the area average of `fine` to each of `count` coarse pixels. */
void cgh_shrink_add(cgh_shrink shrink, const double *fine, double weight, double *coarse,
                    int64_t count);

#endif
