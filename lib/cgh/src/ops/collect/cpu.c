/* The sums are in any order, so that their loop vectorises. */
#define CGH_IN_ANY_ORDER
#include "ops/drivers/cpu.h"
#include "ops/collect/plain.h"

PLAIN_LOOP(CPU_FUNCTION(collect), collect, MIX, cgh_spot_args)
