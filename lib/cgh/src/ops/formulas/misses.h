/* What the ops that compare pictures share. */
#ifndef CGH_FORMULAS_MISSES_H
#define CGH_FORMULAS_MISSES_H

#include "ops/fit_ops.h"
#include "ops/formulas/shapes.h"

CGH_INLINE bool is_in_box(const cgh_box *box, int32_t row, int32_t column) {
    return ((uint32_t)(column - box->left) < (uint32_t)box->width) &
           ((uint32_t)(row - box->top) < (uint32_t)box->height);
}

CGH_INLINE real at_least(real least, real value) {
    return value > least ? value : least;
}

/* Filtering leaves a little less than nothing beside an edge. */
CGH_INLINE real amplitude_wanted(complex_value pair) {
    return at_least(0, pair.re);
}

CGH_INLINE bool is_wanted(complex_value pair) {
    return pair.re > (real)CGH_FREE;
}

CGH_INLINE real amplitude_found(complex_value pair) {
    return root(at_least(0, pair.im));
}

#endif
