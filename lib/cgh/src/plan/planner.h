/* Chooses how a job runs from its sizes and budgets. It is a pure function. */
#ifndef CGH_PLANNER_H
#define CGH_PLANNER_H

#include <hifft_passes.h>

#include "base/base.h"

/* The memory of images and results: throughout, for each one being read, and for each thread. */
typedef struct cgh_bulk {
    double held, loading, per_thread;
} cgh_bulk;

enum { CGH_IN_MEMORY, CGH_SPILLED };

/* The planes that are propagated and summed are "sources". Bytes are doubles: they can pass 2^63.
 */
typedef struct cgh_problem {
    cgh_schedule schedule;
    hifft_precision precision;
    int64_t grid[2];
    int64_t lit_columns; /* of the spectrum */
    int64_t output_rows;
    int source_count;
    int colours, input_files; /* 0 counts as 1 */
    bool occludes;            /* they hide one another, so one whole grid passes through them */
    double point_pixels;      /* points times the pixels that they shine on */
    bool can_fold;            /* the sources can be made folded */
    int64_t tallest_source;   /* rows */
    double source_rows, source_pixels; /* of all sources together */
    double held_bytes, uploaded_bytes; /* whatever the plan, on the host and on the GPU */
    cgh_bulk bulk[2];                  /* in memory, and spilled to scratch files */
    double spilled_bytes;              /* of those files, for images */
    double assembled_bytes;            /* and for the result */
    double pieces_bytes;               /* the result's, if runs or ranks make it in pieces */
    double mappable_bytes;             /* of an output that is faster mapped */
    /* An optimiser makes its own matrices, in the plan's `field_place`, and the plan has none.
     * Its work is given as that of so many 2D transforms of the grid. */
    bool optimizes;
    double own_bytes, own_transforms;
    bool keeps_progress;            /* where the plan has pieces, and the disk has room */
    const struct cgh_plan *earlier; /* unless NULL, a run to go on with, in the same pieces */
} cgh_problem;

static inline bool cgh_needs_whole_grid(const cgh_problem *problem) {
    return problem->occludes || problem->optimizes || problem->schedule == CGH_STEPWISE;
}

typedef struct cgh_machine {
    cgh_device device; /* any but CPU has a GPU */
    int threads;
    int ranks;             /* all such machines; 0 counts as 1 */
    double host_budget;    /* for the process's own memory */
    double resident_limit; /* for that and a mapped output together */
    double gpu_budget, gpu_overhead;
    int scratch_folders;
    double scratch_room; /* in each */
} cgh_machine;

/* The spectrum's columns are computed in fold * splits parts. Part (p, s) holds the bins
 * lowest + p + fold * j, for j from s * part_columns. */
typedef struct cgh_plan {
    bool fits;
    cgh_device device;
    int fold, splits;
    int64_t run_columns, part_columns; /* for one p, and for one part */
    int group;                         /* sources that one pass over columns sums */
    int bands;                         /* of output rows, each computed afresh */
    int64_t band_rows, field_rows;
    hifft_place field_place, slab_place;
    bool slab_shares_field; /* a group's first source waits in the part's place in the field */
    int threads;
    int ranks, own_parts; /* each rank computes and holds that many parts, at most */
    int64_t cpu_lines, gpu_block_bytes;
    int64_t file_buffer_bytes, panel_columns; /* of matrices in files */
    bool keeps_progress;                      /* so that a killed run can go on */
    int loaders;                              /* inputs read at once */
    bool maps_output;
    bool spills; /* images and results lie in scratch files */
    double host_bytes, gpu_bytes, scratch_bytes, seconds;
    double process_bytes; /* the part of `host_bytes` that jobs in one process share */
} cgh_plan;

/* The quickest plan that fits. If none does, the one that comes nearest, with `fits` false. */
cgh_plan cgh_plan_job(const cgh_problem *problem, const cgh_machine *machine);

/* Derives the sizes, memory and time of a plan from its choices: device, fold, splits, group,
 * bands, places and blocks. False if those cannot divide the problem. */
bool cgh_plan_complete(const cgh_problem *problem, const cgh_machine *machine, cgh_plan *plan);

/* Whether `repeats` runs of a plan for the CPU end before a GPU would have started. */
bool cgh_plan_beats_gpu_start(const cgh_plan *plan, double repeats);
/* Whether the host has memory for CUDA itself. */
bool cgh_plan_could_start_gpu(const cgh_machine *machine);

/* The matrices of a plan on one rank, as width and height; a height of 0 where there is none. */
enum { CGH_FIELD, CGH_SLABS, CGH_SUM, CGH_MATRIX_COUNT };
void cgh_plan_matrix(const cgh_problem *problem, const cgh_plan *plan, int matrix, int64_t size[2]);
double cgh_plan_matrix_bytes(const cgh_problem *problem, const cgh_plan *plan, int matrix);

static inline hifft_place cgh_plan_place(const cgh_plan *plan, int matrix) {
    return matrix == CGH_FIELD ? plan->field_place : plan->slab_place;
}

/* Unless both were asked for, CPU threads do more good feeding a GPU that holds the work space. */
static inline bool cgh_plan_has_cpu_workers(const cgh_plan *plan) {
    return plan->device == CGH_AUTO ? plan->slab_place != HIFFT_ON_GPU : plan->device != CGH_GPU;
}

/* With the work space on the GPU, a field on the host is written once and read once a band. */
static inline bool cgh_plan_is_unpinned(const cgh_plan *plan, int matrix) {
    return cgh_plan_place(plan, matrix) == HIFFT_ON_HOST && plan->slab_place == HIFFT_ON_GPU &&
           plan->bands <= 2;
}

static inline int64_t cgh_value_bytes(hifft_precision precision) {
    return precision == HIFFT_DOUBLE ? 16 : 8;
}

/* Of all its parts and bands. */
static inline double cgh_field_bytes(const cgh_problem *problem) {
    const bool whole = cgh_needs_whole_grid(problem);
    return (double)(whole ? problem->grid[CGH_X] : problem->lit_columns) *
           (double)(whole ? problem->grid[CGH_Y] : problem->output_rows) *
           (double)cgh_value_bytes(problem->precision);
}

#endif
