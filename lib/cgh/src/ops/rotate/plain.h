/* Adds or removes a phase for each pixel. */
#ifndef CGH_ROTATE_PLAIN_H
#define CGH_ROTATE_PLAIN_H

#include "ops/fit_ops.h"
#include "ops/formulas/shapes.h"

CGH_INLINE void rotate_plain(const cgh_rotate_args *args, site at) {
    if (at.column < args->width)
        store(at.main, times(load(at.main), phasor((real)args->sign * at.second->re)));
}

#endif
