/* Adds the main buffer into the second. */
#ifndef CGH_ADD_PLAIN_H
#define CGH_ADD_PLAIN_H

#include "ops/formulas/shapes.h"

CGH_INLINE void add_plain(const cgh_no_args *args, site at) {
    (void)args;
    store(at.second, plus(load(at.second), load(at.main)));
}

#endif
