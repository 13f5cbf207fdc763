/* The memory and the scratch space that a plan takes. */
#ifndef CGH_MEMORY_H
#define CGH_MEMORY_H

#include "cost.h"

/* Declares the plan's matrices and counts them. It gives up keeping progress if scratch has no room
 * for that. False if the choice cannot divide the work. */
bool cgh_count_matrices(const cgh_problem *problem, const cgh_machine *machine, cgh_plan *plan);
/* Adds all the rest, and settles whether the plan fits. */
void cgh_count_memory(const cgh_problem *problem, const cgh_machine *machine,
                      const cgh_tally *tally, cgh_plan *plan);

/* Whether the host has memory for CUDA itself. */
bool cgh_could_start_gpu(const cgh_machine *machine);

#endif
