/* This is the plain loop, with the sheets read from their file first where need be. */
#include "ops/drivers/cpu.h"
#include "ops/backdrop/plain.h"
#include "ops/drivers/spill.h"

static PLAIN_LOOP(backdrop_rows, backdrop, MAP, cgh_layer_args)

    int CPU_FUNCTION(backdrop)(const void *arguments, const hifft_block *block) {
    return with_sheets(backdrop_rows, arguments, block);
}
