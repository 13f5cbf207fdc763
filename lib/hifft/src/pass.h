/* A pass as the workers see it. */
#ifndef HIFFT_PASS_H
#define HIFFT_PASS_H

#include "common.h"
#include "team.h"

typedef enum hifft_action_kind {
    HIFFT_ACTION_LOAD,
    HIFFT_ACTION_STORE,
    HIFFT_ACTION_CLEAR,
    HIFFT_ACTION_FFT,
    HIFFT_ACTION_APPLY,
    HIFFT_ACTION_FETCH,
    HIFFT_ACTION_EMIT
} hifft_action_kind;

typedef struct hifft_action {
    hifft_action_kind kind;
    hifft_buffer buffer;
    int64_t first_line, end_line;
    hifft_window window; /* a clear uses only line_start and count */
    hifft_direction direction;
    const hifft_op *op;
    hifft_precision op_precision;
    hifft_op_fn *on_cpu, *on_gpu;
    const void *arguments;
    hifft_io_fn *io;
    void *context;
    const hifft_gpu_rows *gpu_rows; /* in place of those two */
    int64_t line_bytes;             /* above 0 only in a fetch or an emit */
    bool in_order;
    double *account;
    double worker_seconds;
} hifft_action;

/* How fused kernels take a pass's lines. */
typedef struct hifft_fusion {
    int teeth;       /* of the outer combs, which fuse/tiling.h explains; 0 if cuFFT takes them */
    bool by_columns; /* neighbouring lines are neighbours in memory */
} hifft_fusion;

struct hifft_pass {
    hifft_engine *engine;
    hifft_pass_options options;
    hifft_action *actions;
    int action_count, action_capacity;
    hifft_action next; /* the limit and account that the next action inherits */
    hifft_status status;
    hifft_error error;

    bool on_cpu, on_gpu; /* who can take part */
    bool has_fft[2];     /* by direction */
    bool needs_bounce;   /* a GPU worker would pass data through host buffers */
    bool has_order;
    int64_t crossing_bytes; /* of each line, to and from the host's memory */
    bool spares_a_thread;   /* for a courier, which spins as it waits */
    hifft_matrix *far;      /* the last matrix in files or on ranks that it reaches */
    bool updates_rows;      /* once prepared */
    int buffer_count;
    /* Once prepared for the GPU. */
    int64_t gpu_lines; /* in a block */
    hifft_fusion fusion;
    bool runs_alone; /* on the first stream, with the buffers of all */
    bool is_queued;  /* so it does not wait for its blocks */
    int side_stream; /* unless 0, it runs there instead, and uses no buffer */
};

/* Makes the buffers and FFT plans. Cheap when they exist. */
hifft_status hifft_pass_prepare(hifft_pass *pass, hifft_error *error);
/* Prepares a pass whose matrices are all in memory, and runs those lines on all workers. */
hifft_status hifft_pass_run_near(hifft_pass *pass, hifft_range lines, hifft_progress_fn *progress,
                                 void *context, hifft_error *error);
/* Runs a task's lines on a worker. The pass must be the one last prepared. */
hifft_status hifft_pass_run_lines(hifft_pass *pass, const hifft_worker *worker,
                                  const hifft_task *task, hifft_error *error);

/* Shares `seconds` of wall-clock time among the actions' accounts and the engine's totals. */
void hifft_pass_settle_accounts(hifft_pass *pass, double seconds);

/* A fused kernel cannot time its actions, so they share its time by what is expected of each. */
void hifft_pass_share_time(hifft_pass *pass, const hifft_block *block, double seconds);

/* Points the block at the matrix's rows if the pass updates them there. Returns how many actions
 * that saves at each end of the pass. */
int hifft_pass_borrow_rows(const hifft_pass *pass, hifft_place place, hifft_block *block);

static inline bool hifft_action_covers(const hifft_action *action, const hifft_block *block) {
    return block->first_line < action->end_line &&
           block->first_line + block->line_count > action->first_line;
}

static inline void hifft_action_add_time(hifft_action *action, double seconds) {
#pragma omp atomic
    action->worker_seconds += seconds;
}

/* Whether actions `index` and `index + 1` are a load of whole rows and their FFT. A worker then
 * transforms straight from the matrix. */
bool hifft_pass_loads_into_fft(const hifft_pass *pass, int index);
/* Likewise for an FFT and the store of whole rows that ends the pass. */
bool hifft_pass_stores_from_fft(const hifft_pass *pass, int index);

/* Whether the pass begins by loading whole rows, ends by storing them back, and runs only the
 * caller's actions on them between. A worker in the matrix's memory then leaves them where they
 * lie.
 */
bool hifft_pass_updates_rows(const hifft_pass *pass);

/* Hands lines in host memory to a fetch or emit action's function, keeping any order. */
hifft_status hifft_action_exchange(const hifft_action *action, const hifft_worker *worker,
                                   int64_t first_line, int64_t line_count, char *bytes,
                                   int64_t stride_bytes, hifft_error *error);

#endif
