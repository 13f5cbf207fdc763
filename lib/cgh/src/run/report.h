/* A job's times, memory and plan as JSON. */
#ifndef CGH_REPORT_H
#define CGH_REPORT_H

#include "job.h"

/* Refuses a path that cannot be written, if a report is wanted. */
cgh_status cgh_try_report(const cgh_job *job);
/* Opens and finishes the job's `report`. */
cgh_status cgh_write_report(cgh_job *job);
/* Whether the file begins as our reports do. */
bool cgh_is_report(const char *path);

#endif
