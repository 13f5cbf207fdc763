/* The time that a plan is expected to take. Only its order among plans matters much. */
#ifndef CGH_COST_H
#define CGH_COST_H

#include "planner.h"

/* Starting a GPU takes about 0.45 s, and estimates for many cores are on the low side. */
#define CGH_GPU_START_SECONDS 0.3

double cgh_plan_seconds(const cgh_problem *problem, const cgh_plan *plan,
                        const cgh_machine *machine);

#endif
