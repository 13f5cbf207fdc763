/* What a job tells about itself. */
#ifndef CGH_REPORT_H
#define CGH_REPORT_H

#include "job.h"

/* "gpu (NAME, 16 threads, avx2)". */
cgh_error cgh_device_text(const cgh_job *job);

/* Bytes that are not UTF-8, as in some file names, become question marks. */
json_t *cgh_text_json(const char *text);

/* A note that names the device or, in a dry run, the whole plan as the answer. */
void cgh_announce_plan(cgh_job *job, const cgh_layout *layout);

/* Fills and finishes the job's report file. */
cgh_status cgh_write_report(cgh_job *job);

#endif
