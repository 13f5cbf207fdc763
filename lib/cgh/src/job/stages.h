/* The passes and runs of steps that the schedules are made of. */
#ifndef CGH_STAGES_H
#define CGH_STAGES_H

#include "schedule.h"

/* Some of the spectrum's columns: bins first_bin + j * fold, for j below `count`. */
typedef struct cgh_part {
    int64_t first_bin, count;
    int fold;
} cgh_part;

/* A place in a matrix that holds a part's columns, from row `top`. */
typedef struct cgh_slab {
    hifft_matrix *matrix;
    int64_t top;
} cgh_slab;

/* Makes a source's lit rows, transforms them and stores the part's columns. */
cgh_status cgh_transform_rows(cgh_job *job, const cgh_source *source, cgh_part part, cgh_slab slab);

/* Appends steps that finish that transform in the main buffer. */
void cgh_transform_columns(cgh_pass *pass, const cgh_source *source, cgh_slab slab);

/* Appends the step that carries the main buffer's spectrum into the second. */
void cgh_transfer(cgh_pass *pass, cgh_transfer_args step, cgh_part part, bool add);

/* Appends steps that take the second buffer back along its columns and store `rows` of them. */
void cgh_return_columns(cgh_pass *pass, cgh_span rows, cgh_slab slab);

/* Filters a source whose transformed rows lie in `slab`, and stores whole columns in `target`. */
cgh_status cgh_filter_columns(cgh_job *job, const cgh_source *source, cgh_slab slab,
                              hifft_matrix *target, cgh_transfer_args step, cgh_part part,
                              cgh_stage stage);
cgh_geometry cgh_unfiltered(const cgh_geometry *geometry);

/* Ends and runs a pass that has rows of the field, in space, in its main buffer. */
cgh_status cgh_run_into_sink(cgh_pass *pass, const cgh_sink *sink);

/* Takes `rows`, whose parts lie in the field from `field_top`, back to space and into the sink. */
cgh_status cgh_deliver_rows(cgh_job *job, const cgh_sink *sink, cgh_span rows, int64_t field_top,
                            int64_t lowest_bin, cgh_stage stage);

cgh_status cgh_run_fused(cgh_job *job, const cgh_source *sources, const cgh_sink *sink);
cgh_status cgh_run_occluding(cgh_job *job, const cgh_source *sources, const cgh_sink *sink);
cgh_status cgh_run_stepwise(cgh_job *job, const cgh_source *sources, const cgh_sink *sink);

/* The plan's parts in order of residue and then split, and this rank's among them. */
cgh_part cgh_plan_part(const cgh_job *job, int64_t lowest_bin, int index);
cgh_span cgh_own_parts(const cgh_job *job);

#endif
