#ifndef CGH_DRIVERS_SPILL_H
#define CGH_DRIVERS_SPILL_H

#include <stdlib.h>

#include "ops/ops.h"

/* Runs a layer op's loop, after reading the block's rows of the sheets if they are in a file. */
static inline int with_sheets(hifft_op_fn *run, const void *arguments, const hifft_block *block) {
    cgh_layer_args args = *(const cgh_layer_args *)arguments;
    if (!args.spill.open)
        return run(&args, block);
    void *window = args.spill.open(args.spill.context, (int)args.colour, block->first_line,
                                   block->line_count, &args.on_host);
    const int stop = !window || run(&args, block);
    free(window);
    return stop;
}

#endif
