/* Rounds a sum of spots as the encoder will. */
#ifndef CGH_SNAP_PLAIN_H
#define CGH_SNAP_PLAIN_H

#include "ops/formulas/far.h"

/* A periodic array's pixels have only a few phases between them, and would change level in crowds.
 * Noise parts them. It is the same in every iteration, and from -1/2 to 1/2. */
CGH_INLINE real pixel_noise(int32_t row, int32_t column) {
    uint32_t bits = (uint32_t)row * 0x9E3779B1U + (uint32_t)column;
    bits = (bits ^ bits >> 15) * 0x85EBCA77U;
    bits = (bits ^ bits >> 13) * 0xC2B2AE3DU;
    return (real)(int32_t)(bits ^ bits >> 16) * (real)0x1p-32;
}

CGH_INLINE int32_t cell_of(const cgh_snap_args *args, complex_value field, int32_t row,
                           int32_t column) {
    const real turns = angle_of(field) + (real)args->noise * pixel_noise(row, column);
    return (int32_t)nearest(turns * (real)args->cells) & (args->cells - 1);
}

CGH_INLINE real level_turns(const cgh_snap_args *args, int32_t cell) {
    return ((const real *)args->HERE(levels_on))[2 * (int64_t)cell];
}

CGH_INLINE complex_value level_light(const cgh_snap_args *args, real turns) {
    const complex_value light = phasor(turns);
    return args->is_mask ? complex_of(light.re > (real)0.5 ? (real)1 : 0, 0) : light;
}

CGH_INLINE void snap_plain(const cgh_snap_args *args, site at) {
    if (at.column < args->width)
        store(at.main, level_light(args, level_turns(args, cell_of(args, load(at.main), at.row,
                                                                   at.column))));
}

#endif
