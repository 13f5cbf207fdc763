/* The two ends of a set of depths, which set their range and show whether a few spoil it. */
#ifndef CGH_EXTREMES_H
#define CGH_EXTREMES_H

#include "ops/image_ops.h"
#include "scene/scene.h"

/* Different values, from each end inwards. All zeros is an empty set. */
typedef struct cgh_extremes {
    double low[CGH_MOST_EXTREMES], high[CGH_MOST_EXTREMES];
    int count; /* in each list */
} cgh_extremes;

/* NaN is left out. */
void cgh_extremes_add(cgh_extremes *extremes, const double *values, int64_t count);
void cgh_extremes_join(cgh_extremes *extremes, const cgh_extremes *other);

/* Fills `doubt` if the values at one end look like a mark for no depth, or like strays. */
void cgh_find_outliers(const cgh_extremes *extremes, cgh_depth_values meaning, cgh_error *doubt);

#endif
