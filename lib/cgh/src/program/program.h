/* A program is a job's work as data: a list of passes and calls, and the matrices that they name.
 * Schedules and methods append to it, the planner reads its memory and cost, and the executor runs
 * it.
 *
 * The planner writes an outline for each choice that it tries. The same code writes it, but an
 * outline holds what repeats only once, with a count, and holds no arguments. */
#ifndef CGH_PROGRAM_H
#define CGH_PROGRAM_H

#include <hifft_passes.h>

#include "base/caller.h"

/* What the report charges time to: starting up, and then the seven steps. */
typedef enum cgh_step {
    CGH_STEP_START,
    CGH_STEP_READ,
    CGH_STEP_SOURCE,
    CGH_STEP_PROPAGATE,
    CGH_STEP_ACCUMULATE,
    CGH_STEP_OFF_AXIS,
    CGH_STEP_ENCODE,
    CGH_STEP_SAVE,
    CGH_STEP_COUNT
} cgh_step;

/* ---- Matrices ---- */

/* Only the first two can outlive a run in files. */
enum {
    CGH_FIELD,
    CGH_SLABS,
    CGH_SPECTRUM,
    CGH_SPREAD_FIELD, /* every rank's CGH_FIELD, one below another */
    CGH_FIRST_OWN_MATRIX,
    CGH_MOST_MATRICES = 12
};

typedef struct cgh_matrix {
    int64_t width, height; /* a height of 0 where the program has no such matrix */
    hifft_place place;
    hifft_precision precision;
} cgh_matrix;

/* A hifft_window on a matrix that need not exist yet. */
typedef struct cgh_window {
    int matrix;
    hifft_axis axis;
    int64_t line_shift, line_start, matrix_start, count;
} cgh_window;

static inline int64_t cgh_value_bytes(hifft_precision precision) {
    return precision == HIFFT_DOUBLE ? 16 : 8;
}

static inline double cgh_matrix_bytes(cgh_matrix matrix) {
    return (double)matrix.width * (double)matrix.height * (double)cgh_value_bytes(matrix.precision);
}

/* ---- The list ---- */

typedef enum cgh_action_kind {
    CGH_LOAD,
    CGH_STORE,
    CGH_CLEAR,
    CGH_FFT,
    CGH_APPLY,
    CGH_FETCH,
    CGH_EMIT,
    CGH_EMIT_IN_ORDER
} cgh_action_kind;

/* One thing that a pass does to each block of lines. hifft_passes.h describes them. */
typedef struct cgh_action {
    cgh_action_kind kind;
    hifft_buffer buffer;
    cgh_step step;
    cgh_span lines; /* blocks that have none of these skip the action */
    double times;   /* how many actions it stands for in an outline, and otherwise 1 */
    union {
        cgh_window window; /* a clear uses only `line_start` and `count` */
        hifft_direction direction;
        struct {
            const hifft_op *op;
            const void *args;
            double values; /* that the op computes for each line */
        } apply;
        struct {
            hifft_io_fn *function;
            void *context;
            int64_t line_bytes;
        } io;
    };
} cgh_action;

static inline bool cgh_is_move(const cgh_action *action) {
    return action->kind == CGH_LOAD || action->kind == CGH_STORE;
}

typedef struct cgh_pass {
    hifft_axis axis; /* whether its lines are the grid's rows or its columns */
    int64_t length;
    cgh_span lines;       /* with several runs, `count` is their total */
    const cgh_span *runs; /* NULL if there is only one */
    int run_count, first_action, action_count;
    int strand;     /* as the engine has it */
    int transforms; /* 2D transforms that it completes */
    double times;
    bool overlaps;        /* it does a whole 2D transform by the published algorithm */
    bool has_lone_lines;  /* a block is one long line of doubles, whatever the plan says */
    hifft_pass *prepared; /* the executor keeps it here between the laps of a loop */
} cgh_pass;

/* What a call can reach while the program runs. */
typedef struct cgh_runtime {
    cgh_caller *caller;
    hifft_engine *engine;
    bool has_gpu, is_gpu_alone;
    int64_t gpu_block_bytes; /* as the plan has it */
    hifft_matrix *matrices[CGH_MOST_MATRICES];
} cgh_runtime;

typedef struct cgh_program cgh_program;
typedef cgh_status cgh_call_fn(void *context, int64_t index, const cgh_runtime *runtime);
typedef void cgh_write_fn(cgh_program *program, const void *context, int64_t lap);
typedef bool cgh_lap_fn(void *context, int64_t lap);

typedef enum cgh_instruction_kind {
    CGH_PASS,
    CGH_CALL,
    CGH_CHECKPOINT,
    CGH_LAPS,
    CGH_LOOP
} cgh_instruction_kind;

typedef struct cgh_instruction {
    cgh_instruction_kind kind;
    union {
        cgh_pass pass;
        struct {
            cgh_call_fn *function;
            void *context;
            int64_t index;
            cgh_step step;
        } call;
        struct {
            cgh_program *body; /* one lap */
            int64_t count;
            cgh_write_fn *write;
            cgh_lap_fn *begins_lap;
            void *context;
        } repeat;
    };
} cgh_instruction;

/* How the planner has divided the work and where it has put the matrices. */
typedef struct cgh_choice {
    int fold, splits; /* the spectrum's columns are computed in fold * splits parts */
    int group;        /* planes that share one transform of the hologram's columns */
    int bands;        /* of output rows, each computed afresh */
    hifft_place field_place, slab_place;
    bool is_abreast;     /* each wavelength has a field of its own, and all are computed at once */
    bool spills;         /* images and results lie in scratch files */
    bool keeps_progress; /* so that a killed run can go on */
} cgh_choice;

/* What a program is written for. */
typedef struct cgh_setting {
    cgh_choice choice;
    hifft_precision precision;
    int rank, ranks;
    bool is_outline;
    cgh_matrix matrices[CGH_MOST_MATRICES];
} cgh_setting;

struct cgh_program {
    cgh_setting setting;
    cgh_instruction *instructions;
    cgh_action *actions;
    int instruction_count, action_count;
    bool has_failed; /* for want of memory; appending then does nothing */
    double bytes;    /* that an outline's program will take */

    /* For appending. */
    int instruction_room, action_room;
    struct cgh_kept *kept;
    int strand;
    cgh_step step;
    cgh_span limit;
    double times, laps;
};

/* Empties a program, which may be all zeros, and keeps its memory. */
void cgh_program_reset(cgh_program *program, const cgh_setting *setting);
void cgh_program_free(cgh_program *program);

/* ---- Appending passes ---- */

/* Each begins a pass, and later actions go into it. A pass with no lines does nothing. */
void cgh_begin_rows(cgh_program *program, cgh_span rows, int64_t length);
void cgh_begin_runs(cgh_program *program, const cgh_span *runs, int count, int64_t length);
void cgh_begin_columns(cgh_program *program, cgh_span columns, int64_t length);
/* The pass that was last begun. */
cgh_pass *cgh_open_pass(cgh_program *program);

/* Later actions' time goes to this step. */
static inline void cgh_charge_to(cgh_program *program, cgh_step step) {
    program->step = step;
}

/* Later actions of this pass skip the blocks that have none of these lines. */
static inline void cgh_limit_to(cgh_program *program, cgh_span lines) {
    program->limit = lines;
}

static inline void cgh_lift_limit(cgh_program *program) {
    program->limit = (cgh_span){0, INT64_C(1) << 60};
}

void cgh_add_load(cgh_program *program, hifft_buffer buffer, cgh_window window);
void cgh_add_store(cgh_program *program, hifft_buffer buffer, cgh_window window);
void cgh_add_clear(cgh_program *program, hifft_buffer buffer, int64_t start, int64_t count);
void cgh_add_fft(cgh_program *program, hifft_buffer buffer, hifft_direction direction);
/* `kind` is a fetch or one of the emits. */
void cgh_add_io(cgh_program *program, cgh_action_kind kind, hifft_buffer buffer, int64_t line_bytes,
                hifft_io_fn *function, void *context);
/* A fetch or an emit that stays on the GPU. Its action has no function, and `rows` as its context.
 */
void cgh_add_gpu_io(cgh_program *program, cgh_action_kind kind, hifft_buffer buffer,
                    int64_t line_bytes, const hifft_gpu_rows *rows);

/* Applies an op that computes `values` values for each line. It returns room for the arguments,
 * which the caller fills in; or NULL where none are wanted, as in an outline. */
void *cgh_add_apply(cgh_program *program, const hifft_op *op, double values);
/* The same with arguments that stay the caller's, so that a call can change them between laps. */
void cgh_add_shared_apply(cgh_program *program, const hifft_op *op, double values,
                          const void *args);

/* Passes that transform a whole matrix in place. A square in host memory goes by the published
 * HI-FFT algorithm. */
void cgh_add_transform(cgh_program *program, int matrix, hifft_direction direction);

/* ---- Appending the rest ---- */

/* Work on the host between passes. A resumed run makes every call again. */
void cgh_add_call(cgh_program *program, cgh_step step, cgh_call_fn *function, void *context,
                  int64_t index);
/* Says that all that follows needs nothing but files and the encoder's state. */
void cgh_add_checkpoint(cgh_program *program);

/* `count` laps of about equal work. The program holds one at a time, and each is written when its
 * turn comes, from a copy of the context. A single lap is written at once. */
void cgh_add_laps(cgh_program *program, int64_t count, cgh_write_fn *write, const void *context,
                  size_t size);
/* One lap that is written when its turn comes, because it depends on what earlier passes find. */
void cgh_add_later(cgh_program *program, cgh_write_fn *write, const void *context, size_t size);
/* A body that is written once, with `index` in place of a lap, and run for as long as `begins_lap`
 * is true. That function may change shared arguments. Cost and progress assume the expected number
 * of laps. */
void cgh_add_loop(cgh_program *program, int64_t expected_laps, cgh_write_fn *write,
                  cgh_lap_fn *begins_lap, void *context, int64_t index);

/* Steps a loop that appends something for each of `count` similar items, and runs to its end. An
 * outline gets only the first, the last and one that stands for all between. */
static inline int cgh_next_item(cgh_program *program, int index, int count) {
    if (!program->setting.is_outline || count <= 3 || index > 1)
        return index + 1;
    program->times = index == 0 ? program->times * (count - 2) : program->times / (count - 2);
    return index == 0 ? 1 : count - 1;
}

#endif
