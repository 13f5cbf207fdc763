#ifndef CGH_DRIVERS_SPILL_H
#define CGH_DRIVERS_SPILL_H

#include <stdlib.h>

#include "base/colour.h"
#include "ops/ops.h"

/* Runs a layer op's loop, after reading the block's rows of the sheets if they are in a file. */
static inline int with_sheets(hifft_op_fn *run, const void *arguments, const hifft_block *block) {
    cgh_layer_args args = *(const cgh_layer_args *)arguments;
    if (!args.spill.open)
        return run(&args, block);
    const int64_t margin = (int64_t)args.backdrop_step * CGH_BACKDROP_REACH;
    void *window =
        args.spill.open(args.spill.context, (int)(args.colour % CGH_RGB),
                        block->first_line - margin, block->line_count + 2 * margin, &args.on_host);
    const int stop = !window || run(&args, block);
    free(window);
    return stop;
}

#endif
