/* What a job's ranks settle together. In a plain run each call leaves things as they are. */
#ifndef CGH_RANKS_H
#define CGH_RANKS_H

#include "base/caller.h"

/* Refuses the job unless `facts`, which it takes over, are the same on every rank. */
cgh_status cgh_ranks_agree(const cgh_caller *caller, json_t *facts);
/* Adds their memory and traffic to a report. */
cgh_status cgh_ranks_report(const cgh_caller *caller, json_t *report);

#endif
