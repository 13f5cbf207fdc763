/* Gives light a layer's random phases. */
#ifndef CGH_RANDOM_PHASE_PLAIN_H
#define CGH_RANDOM_PHASE_PLAIN_H

#include "ops/formulas/random.h"

CGH_INLINE void random_phase_plain(const cgh_layer_args *args, site at) {
    store(at.main, times(load(at.main), phasor(random_turns(args, at.row, at.column))));
}

#endif
