/* The beam on the hologram. */
#ifndef CGH_LIGHT_PLAIN_H
#define CGH_LIGHT_PLAIN_H

#include "ops/formulas/waves.h"

/* The beam's mean intensity is 1. */
CGH_INLINE real light_factor(bool undoes, real amplitude) {
    return undoes ? amplitude / (amplitude * amplitude + (real)0.01) : amplitude;
}

CGH_INLINE void light_plain(const cgh_beam_args *args, site at) {
    if (at.column >= args->width << args->gaps)
        return;
    const real amplitude = beam_at(args, at.row >> args->gaps, at.column >> args->gaps);
    const complex_value lit = scaled(load(at.main), light_factor(args->undoes, amplitude));
    store(at.main, lit);
    if (args->copies)
        store(at.second, lit);
}

#endif
