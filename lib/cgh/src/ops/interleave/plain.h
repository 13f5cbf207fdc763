/* Puts the parts of a folded spectrum back in the order of their bins. */
#ifndef CGH_INTERLEAVE_PLAIN_H
#define CGH_INTERLEAVE_PLAIN_H

#include "ops/formulas/shapes.h"

CGH_INLINE int32_t interleave_plain(const cgh_interleave_args *args, int32_t column) {
    return column < args->fold * args->run_length
               ? column % args->fold * args->run_length + column / args->fold
               : -1;
}

#endif
