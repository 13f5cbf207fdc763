/* What a job tells about itself. */
#ifndef CGH_REPORT_H
#define CGH_REPORT_H

#include "job.h"

/* A note that names the device or, in a dry run, the whole plan as the answer. */
void cgh_announce_plan(cgh_job *job, const cgh_layout *layout);

/* Fills and finishes the job's report file. */
cgh_status cgh_write_report(cgh_job *job);

#endif
