/* Puts the parts of a folded spectrum back in the order of their bins. */
#ifndef CGH_INTERLEAVE_PLAIN_H
#define CGH_INTERLEAVE_PLAIN_H

#include "ops/formulas/shapes.h"

CGH_INLINE int32_t interleave_plain(const cgh_interleave_args *args, int32_t column) {
    const int32_t i = (int32_t)((uint32_t)column / (uint32_t)args->fold),
                  run = column - i * args->fold;
    return i < args->run_length ? run * args->run_length + i : -1;
}

#endif
