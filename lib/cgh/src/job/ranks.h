/* What a job's ranks do together. In a plain run each call leaves things as they are. */
#ifndef CGH_RANKS_H
#define CGH_RANKS_H

#include "job.h"

/* Takes the options' ranks, and leaves messages and the report to the first. */
cgh_status cgh_ranks_adopt(cgh_job *job);

/* As hifft_ranks_reduce. */
cgh_status cgh_ranks_reduce(const cgh_job *job, hifft_reduction reduction, double *values,
                            int64_t count);
/* Waits for the others, and fails if one of them has. */
cgh_status cgh_ranks_meet(const cgh_job *job);
/* Refuses the job unless `facts`, which it takes over, are the same on every rank. */
cgh_status cgh_ranks_agree(const cgh_job *job, json_t *facts);
/* Adds their memory and traffic to the report. */
cgh_status cgh_ranks_report(cgh_job *job);

#endif
