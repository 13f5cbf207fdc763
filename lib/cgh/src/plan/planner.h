/* Chooses how a job runs. It tries choices, outlines the program for each, and reads the memory and
 * the time from that. It looks at nothing but its arguments. */
#ifndef CGH_PLANNER_H
#define CGH_PLANNER_H

#include "plan.h"

/* The quickest plan that fits. If none does, the one that comes nearest, with `fits` false. */
cgh_status cgh_choose_plan(const cgh_problem *problem, const cgh_machine *machine, cgh_plan *plan,
                           cgh_error *error);

/* Works out what follows from a plan's device, choice and blocks. False if the choice cannot divide
 * the work, or without memory. The tests force plans with it. */
bool cgh_complete_plan(const cgh_problem *problem, const cgh_machine *machine, cgh_plan *plan);

/* Whether `repeats` runs of a plan for the CPU end before a GPU would have started. */
bool cgh_plan_beats_gpu_start(const cgh_plan *plan, double repeats);

#endif
