/* Averages a row of intensities down to the width of a picture. */
#ifndef CGH_SHRINK_PLAIN_H
#define CGH_SHRINK_PLAIN_H

#include "ops/formulas/shapes.h"

/* Where a coarse pixel begins: in which fine one, and after what share of it. */
typedef struct pixel_edge {
    int32_t pixel;
    real share;
} pixel_edge;

CGH_INLINE pixel_edge edge_of(const cgh_shrink_args *args, int32_t coarse) {
    const int64_t place = (int64_t)coarse * args->fine;
    const pixel_edge edge = {(int32_t)(place / args->coarse),
                             (real)(int32_t)(place % args->coarse) / (real)args->coarse};
    return edge;
}

CGH_INLINE real mean_between(const cgh_shrink_args *args, const real *fine, pixel_edge from,
                             pixel_edge to) {
    real sum = (1 - from.share) * fine[from.pixel] + (to.share > 0 ? to.share * fine[to.pixel] : 0);
#ifndef __CUDACC__
#pragma omp simd reduction(+ : sum)
#endif
    for (int32_t i = from.pixel + 1; i < to.pixel; i++)
        sum += fine[i];
    return sum * ((real)args->coarse / (real)args->fine);
}

CGH_INLINE void shrink_plain(const cgh_shrink_args *args, site at, const complex_value *line) {
    if (at.column >= args->coarse - args->coarse / 2)
        return;
    const real *fine = (const real *)line;
    const int32_t first = 2 * at.column;
    const pixel_edge middle = edge_of(args, first + 1);
    store(at.main, complex_of(mean_between(args, fine, edge_of(args, first), middle),
                              first + 1 < args->coarse
                                  ? mean_between(args, fine, middle, edge_of(args, first + 2))
                                  : 0));
}

#endif
