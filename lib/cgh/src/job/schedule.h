/* Propagates planes to one plane and sums them there. Generating and refocusing are both this.
 *
 * A row is multiplied by exp(-2 pi i k x / M) before its FFT, which makes bin k the first. So the
 * lit bins lie side by side, and the rest are never stored. The sink undoes that tilt. */
#ifndef CGH_SCHEDULE_H
#define CGH_SCHEDULE_H

#include "pass.h"

typedef struct cgh_source {
    double distance;
    cgh_span rows;
    const cgh_span *runs; /* the rows that are not black, in order; at least one */
    int run_count;
    /* Appends steps that leave the tilted rows, folded `fold` times, in the main buffer. */
    void (*add_steps)(const void *context, cgh_pass *pass, double turns_per_column, int fold);
    const void *context;
} cgh_source;

typedef struct cgh_sink {
    cgh_span rows;
    cgh_coding_step coding;
    hifft_io_fn *write; /* takes the coded rows */
    void *context;
    bool in_order;
} cgh_sink;

/* The columns of the spectrum that sources from `nearest` outwards can light. */
int64_t cgh_lit_columns(const cgh_geometry *geometry, double nearest);

/* Runs the job's schedule. `sources` are in order of |distance|, nearest first. */
cgh_status cgh_propagate(cgh_job *job, const cgh_source *sources, const cgh_sink *sink);
/* Readies the job's progress for `times` such runs. */
cgh_status cgh_rehearse(cgh_job *job, const cgh_source *sources, const cgh_sink *sink,
                        size_t times);

#endif
