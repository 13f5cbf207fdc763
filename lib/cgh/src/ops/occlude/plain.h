/* A mask and then a mapped layer's light, so that a fused kernel looks each pixel's plane up once.
 */
#ifndef CGH_OCCLUDE_PLAIN_H
#define CGH_OCCLUDE_PLAIN_H

#include "ops/mapped_layer/plain.h"
#include "ops/mask/plain.h"

CGH_INLINE void occlude_plain(const cgh_layer_args *args, site at) {
    const complex_value light = mapped_pixel(args, at.row, at.column);
    mask_plain(args, at);
    store(at.main, plus(load(at.main), light));
}

CGH_INLINE bool occlude_quick(const cgh_layer_args *args, site at) {
    return mask_quick(args, at);
}

#endif
