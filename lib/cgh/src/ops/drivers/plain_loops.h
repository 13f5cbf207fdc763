/* Defines the CPU functions of the ops that have no cpu.c. ops.cmake writes a file that includes
 * every plain.h and then this. */
#include "ops/drivers/cpu.h"

#define PLAIN(name, shape, type) PLAIN_LOOP(CPU_FUNCTION(name), name, shape, type)
#define TUNED(name, shape, type)
#define CGH_OP(name, shape, type, cpu, ...) cpu(name, shape, type)
#include "ops/table.h"
