/* Runs a program on the engine. It alone tells progress, charges time to the steps, and skips what
 * an earlier run has done. */
#ifndef CGH_EXECUTOR_H
#define CGH_EXECUTOR_H

#include "journal.h"
#include "meter.h"

/* The program keeps some of the engine's passes, so free it before the engine goes. */
cgh_status cgh_execute(cgh_program *program, const cgh_runtime *runtime, const cgh_plan *plan,
                       cgh_journal *journal, cgh_meter *meter);

#endif
