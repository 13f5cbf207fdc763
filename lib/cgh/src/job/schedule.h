/* Propagates planes to one plane and sums them there. Generating and refocusing are both this.
 *
 * A row is multiplied by exp(-2 pi i k x / M) before its FFT, which makes bin k the first. So the
 * lit bins lie side by side, and the rest are never stored. The sink undoes that tilt. */
#ifndef CGH_SCHEDULE_H
#define CGH_SCHEDULE_H

#include "pass.h"

/* How a source's rows are wanted in the main buffer. */
typedef struct cgh_row_request {
    double turns_per_column;
    int fold;
    double behind; /* unless 0, the source is laid over this times what the buffer holds */
} cgh_row_request;

typedef struct cgh_source {
    double distance;
    cgh_span rows;
    const cgh_span *runs; /* the rows that are not black, in order; at least one */
    int run_count;
    void (*add_steps)(const void *context, cgh_pass *pass, cgh_row_request request);
    const void *context;
} cgh_source;

typedef struct cgh_sink {
    cgh_span rows;
    cgh_coding_args coding;
    hifft_io_fn *write; /* takes the coded rows */
    void *context;
    bool in_order;
    bool measures; /* it takes two reals a row, from the measure step, in place of samples */
} cgh_sink;

/* The columns of the spectrum that sources from `nearest` outwards can light. */
int64_t cgh_lit_columns(const cgh_geometry *geometry, double nearest);

/* Runs the job's schedule. `sources` are in order of |distance|, nearest first; or, if they
 * occlude, of distance, largest first. */
cgh_status cgh_propagate(cgh_job *job, const cgh_source *sources, const cgh_sink *sink);
/* Gives the same sum to another sink, of the same rows. It is computed again only if it is gone. */
cgh_status cgh_deliver_again(cgh_job *job, const cgh_source *sources, const cgh_sink *sink);
/* Readies the job's progress for `times` such runs, each delivered `again` or not. */
cgh_status cgh_rehearse(cgh_job *job, const cgh_source *sources, const cgh_sink *sink, bool again,
                        size_t times);

#endif
