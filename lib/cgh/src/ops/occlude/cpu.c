/* Each half has a quicker loop than the whole. */
#include "ops/drivers/cpu.h"

int CPU_FUNCTION(occlude)(const void *arguments, const hifft_block *block) {
    return CPU_FUNCTION(mask)(arguments, block) || CPU_FUNCTION(mapped_layer)(arguments, block);
}
