/* A job as the planner sees it: how to write its program, the choices that are open, and the memory
 * that it needs beside the program's matrices. Bytes are doubles, since they can pass 2^63. */
#ifndef CGH_PROBLEM_H
#define CGH_PROBLEM_H

#include "program.h"

/* The GPU hands out memory in pages of this size. */
enum { CGH_GPU_PAGE_BYTES = 2 << 20 };

/* The memory of images and results: throughout, for each one being read, and for each thread. */
typedef struct cgh_bulk {
    double held, loading, per_thread;
} cgh_bulk;

enum { CGH_IN_MEMORY, CGH_SPILLED };

/* Each source, method and output adds its own. */
typedef struct cgh_needs {
    double held_bytes, uploaded_bytes; /* under every plan, on the host and on the GPU */
    cgh_bulk bulk[2];                  /* in memory, and spilled to scratch files */
    double spilled_bytes;              /* of those files, for images */
    double assembled_bytes;            /* and for the result */
    double shared_result_bytes;        /* the result's, if several runs or ranks make it */
    double mappable_bytes;             /* of an output that is faster mapped */
    int input_files;
} cgh_needs;

/* What the planner may choose. With all zeros it only places the matrices in memory. */
typedef struct cgh_freedom {
    bool divides; /* into parts, groups and bands, with the slabs in a place of their own */
    bool folds;
    int largest_group;
    bool is_lean;       /* the other matrices take at most half a field where they can */
    bool leaves_memory; /* matrices and images may lie in files */
    bool resumes;       /* the program has checkpoints once it is in bands or in files */
    bool goes_abreast;  /* as a choice has it */
    bool wants_hybrid;  /* the CPU and any GPU work together, even where that is slower */
} cgh_freedom;

/* What a resumed run must have in common with the one that it goes on from. */
typedef struct cgh_earlier_plan {
    cgh_choice choice;
    int64_t panel_columns;
} cgh_earlier_plan;

typedef struct cgh_problem {
    const char *schedule;    /* its name in the report */
    const char *description; /* the same in a few words, where the plan does not divide it */
    hifft_precision precision;
    int64_t size[2], grid[2], lit_columns, output_rows;
    int plane_count;
    double field_bytes; /* of all its parts and bands */
    cgh_needs needs;
    cgh_freedom freedom;
    bool is_optimized;
    bool wants_progress;             /* kept, so that a killed run can go on */
    const cgh_earlier_plan *earlier; /* NULL unless it goes on from one */

    /* Fills in the matrices of a setting. False if its choice cannot divide the work. */
    bool (*declare)(const void *context, cgh_setting *setting);
    void (*write)(const void *context, cgh_program *program);
    const void *context;
} cgh_problem;

#endif
