/* The waves that bring a lit plate's light to an eye. */
#ifndef CGH_CONVERGE_PLAIN_H
#define CGH_CONVERGE_PLAIN_H

#include "ops/eye_ops.h"
#include "ops/formulas/waves.h"

CGH_INLINE void converge_plain(const cgh_converge_args *args, site at) {
    const int32_t column = at.column - (at.column < args->first_wrapped ? 0 : at.length);
    const real turns = tilt_turns(args->tilt, at.row, at.column) +
                       sphere_turns(&args->waves[0], at.row, column) +
                       sphere_turns(&args->waves[1], at.row, column) +
                       sphere_turns(&args->waves[2], at.row, column);
    store(at.main, times(load(at.main), phasor(turns)));
}

#endif
