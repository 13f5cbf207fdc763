/* This is the plain loop, with the sheets read from their file first where need be. */
#include "ops/drivers/cpu.h"
#include "ops/drivers/spill.h"
#include "ops/mask/plain.h"

static PLAIN_LOOP(mask_rows, mask, MAP, cgh_layer_args)

    int CPU_FUNCTION(mask)(const void *arguments, const hifft_block *block) {
    return with_sheets(mask_rows, arguments, block);
}
