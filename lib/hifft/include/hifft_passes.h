/* Passes and their ops. This is for lib/cgh alone: it is not installed, and may change in any
 * release. An op, a source, a sink or a progress function that returns nonzero gives HIFFT_STOPPED.
 */
#ifndef HIFFT_PASSES_H
#define HIFFT_PASSES_H

#include "hifft.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The two messages of HIFFT_NO_GPU that mean no fault: there is no GPU to be had. */
#define HIFFT_NO_DRIVER "no NVIDIA driver is installed"
#define HIFFT_NO_CUDA "this build has no CUDA support"

/* As the GPU states it. */
typedef struct hifft_gpu_speed {
    double bandwidth, rate, double_rate; /* bytes and instructions a second */
    int can_fuse; /* nonzero if NVRTC is there, unless HIFFT_KERNELS is "cufft" */
} hifft_gpu_speed;

/* All zeros without a GPU. */
hifft_gpu_speed hifft_engine_gpu_speed(const hifft_engine *engine);

/* ---- Data for ops ---- */

/* Copies data that ops read to the GPU; with NULL data it only makes room. Give the copy and its
 * size back to hifft_release, which keeps the room for an upload of the same size. */
hifft_status hifft_upload(hifft_engine *engine, const void *data, int64_t bytes, void **copy,
                          hifft_error *error);
/* Replaces the bytes of a copy from `place`, which points into it. */
hifft_status hifft_update(hifft_engine *engine, const void *data, int64_t bytes, void *place,
                          hifft_error *error);
void hifft_release(hifft_engine *engine, void *copy, int64_t bytes);

/* Pins host memory that is uploaded again and again, for every engine. Nonzero if it has; unpin it
 * then before freeing it. */
int hifft_pin(void *memory, int64_t bytes);
void hifft_unpin(void *memory);

/* ---- GPU memory that is not the engine's ---- */

/* Line `first_line + i` begins `i * stride` bytes after `data`. The engine's reads and writes take
 * their turn on `stream`, a cudaStream_t: after what is queued there, and before what follows. */
typedef struct hifft_gpu_rows {
    void *data;
    int64_t first_line, stride;
    void *stream;
} hifft_gpu_rows;

/* Waits for the work on `stream`, so that ops can read that memory where it lies. */
hifft_status hifft_await_array(hifft_engine *engine, const void *memory, void *stream,
                               hifft_error *error);

/* Copies to or from the GPU after the work on `stream`, and waits for that. It needs no engine. */
hifft_status hifft_copy_across(void *to, const void *from, int64_t bytes, void *stream,
                               hifft_error *error);

/* ---- Passes ----
 *
 * A pass runs a list of actions on each block of lines, on whichever worker is free, and returns
 * when all are done. A worker holds the block in two buffers, whose contents start undefined.
 * CPU workers sit out a pass that touches a matrix on the GPU.
 *
 * A pass on a matrix in files or on ranks must not load values that it has stored, nor limit its
 * stores. One over a spread matrix's rows alone stays where they lie. Otherwise the ranks share its
 * lines evenly, except that rank 0 takes all that are emitted in order. Its loads are one exchange,
 * and its stores another. */

typedef struct hifft_pass hifft_pass;
typedef enum hifft_buffer { HIFFT_MAIN, HIFFT_SECOND } hifft_buffer;
typedef enum hifft_axis { HIFFT_ROWS, HIFFT_COLUMNS } hifft_axis;

typedef struct hifft_pass_options {
    size_t struct_size;
    hifft_precision precision;
    int64_t length; /* complex values in a line */
    int64_t first_line, line_count;
    int64_t cpu_lines;       /* lines in a CPU worker's block; default 16 */
    int64_t gpu_block_bytes; /* of each GPU buffer; default: chosen from the budget */
    int gpu_only;            /* nonzero keeps the CPU workers out of the pass */
    int fuses;               /* nonzero has the GPU use fused kernels, where it can */
    /* Nonzero lets a short pass that stays on the GPU return before it is done. Later passes and
     * updates still come after it. Call hifft_finish before its accounts go. */
    int returns_early;
    /* Unless 0. Passes that return early may then run beside those of other strands, so they must
     * write nothing that those use. All else keeps its order. */
    int strand;
} hifft_pass_options;

/* Pairs `count` values of line i, from `line_start`, with those of the matrix's row or column
 * i + `line_shift`, from `matrix_start`. */
typedef struct hifft_window {
    hifft_matrix *matrix;
    hifft_axis axis;
    int64_t line_shift, line_start, matrix_start, count;
} hifft_window;

typedef struct hifft_block {
    void *buffer[2]; /* by hifft_buffer; device pointers on the GPU */
    int64_t first_line, line_count, length;
    int64_t stride[2]; /* complex values from one line to the next, by buffer */
    void *stream;      /* on the GPU, the cudaStream_t to launch on */
} hifft_block;

/* These run on several threads at once, except that progress calls take turns.
 * Returning nonzero stops the pass. */
typedef int hifft_op_fn(const void *arguments, const hifft_block *block);
typedef int hifft_io_fn(void *context, int64_t first_line, int64_t line_count, void *bytes,
                        int64_t stride_bytes);
typedef int hifft_progress_fn(void *context, int64_t lines_done);

/* How an op's results depend on its block. This decides where in an FFT it could be fused. */
typedef enum hifft_op_shape {
    HIFFT_MAP,       /* each value changes by itself */
    HIFFT_PAIR,      /* bins k and -k share a factor, and go into a spectrum in the second buffer */
    HIFFT_GENERATE,  /* values are made from their places alone */
    HIFFT_REDUCE,    /* like a map, and each line is also summed up in one value */
    HIFFT_PACK,      /* like a map, but the second buffer holds packed samples of any size */
    HIFFT_PERMUTE,   /* values move along their line, and the second buffer is used up */
    HIFFT_MIX,       /* each value is made from a whole line of the second buffer; never fused */
    HIFFT_SEQUENTIAL /* a line is a record that is updated in order, so it cannot be fused */
} hifft_op_shape;

typedef struct hifft_source_file {
    const char *name, *text; /* the name is the one that it is included by */
} hifft_source_file;

/* An op's plain form as source that NVRTC can compile into a kernel with other ops. The function's
 * signature follows from the op's shape, and its header also defines the types `site`,
 * `complex_value` and `totals`. fuse/device/apply.cuh makes the calls. */
typedef struct hifft_op_source {
    const hifft_source_file *files; /* all that `header` may include, up to a NULL name */
    const char *header;             /* the one of them that defines the function */
    const char *function, *argument_type;
    const char *double_macro;     /* define this for double precision */
    const char *combine_function; /* of a reduction */
    /* Unless `rows` is 0, a template for several rows of a column, and how many it would like. */
    const char *rows_header, *rows_function;
    int rows;
    /* Unless NULL, a function like the first for an op on the main buffer alone. It does the work
     * and returns true where that is trivial, and leaves other values to the first. */
    const char *quick_function;
} hifft_op_source;

/* A computation on the values of a block. */
typedef struct hifft_op {
    const char *name;
    hifft_op_shape shape;
    size_t argument_bytes;
    hifft_op_fn *cpu[HIFFT_AVX512 + 1][2]; /* by instruction set and precision */
    hifft_op_fn *gpu[2]; /* by precision; each launches a kernel on the block's stream */
    /* The expected time for one single-precision value, on one core and on the GPU. */
    double cpu_nanoseconds, gpu_nanoseconds;
    hifft_op_source source;
    /* Unless NULL, this completes a copy of the arguments for a single-precision kernel. */
    void (*derive)(void *arguments);
    int ignores_second; /* nonzero for a map that neither reads nor writes that buffer */
    int is_slow;        /* nonzero if it limits its own launches, so that it cannot be fused */
} hifft_op;

hifft_status hifft_pass_create(hifft_engine *engine, const hifft_pass_options *options,
                               hifft_pass **pass, hifft_error *error);

/* Each appends an action. The first mistake is kept, and hifft_pass_run reports it. */
void hifft_pass_load(hifft_pass *pass, hifft_buffer buffer, hifft_window window);
void hifft_pass_store(hifft_pass *pass, hifft_buffer buffer, hifft_window window);
void hifft_pass_clear(hifft_pass *pass, hifft_buffer buffer, int64_t start, int64_t count);
void hifft_pass_fft(hifft_pass *pass, hifft_buffer buffer, hifft_direction direction);
/* `arguments` is not copied. It is read while the pass runs, and may change between runs.
 * `precision` is that of the op's arithmetic, which need not be the pass's. Workers that the op has
 * no function for sit the pass out. */
void hifft_pass_apply(hifft_pass *pass, const hifft_op *op, const void *arguments,
                      hifft_precision precision);
/* `source` fills, and `sink` reads, the first `line_bytes` of each line, in host memory. */
void hifft_pass_fetch(hifft_pass *pass, hifft_buffer buffer, int64_t line_bytes,
                      hifft_io_fn *source, void *context);
void hifft_pass_emit(hifft_pass *pass, hifft_buffer buffer, int64_t line_bytes, hifft_io_fn *sink,
                     void *context);
/* Like emit, but one call at a time and from the first line to the last. Once in a pass. */
void hifft_pass_emit_in_order(hifft_pass *pass, hifft_buffer buffer, int64_t line_bytes,
                              hifft_io_fn *sink, void *context);

/* The same as fetch and emit, with no trip to the host. `rows` may change between runs. */
void hifft_pass_fetch_on_gpu(hifft_pass *pass, hifft_buffer buffer, int64_t line_bytes,
                             const hifft_gpu_rows *rows);
void hifft_pass_emit_on_gpu(hifft_pass *pass, hifft_buffer buffer, int64_t line_bytes,
                            const hifft_gpu_rows *rows);

/* Actions appended after this skip the blocks that have none of these lines. */
void hifft_pass_limit(hifft_pass *pass, int64_t first_line, int64_t line_count);
/* Actions appended after this add their share of the pass's time to `seconds`, unless NULL. */
void hifft_pass_account(hifft_pass *pass, double *seconds);

/* `progress` may be NULL. A pass can be run again. */
hifft_status hifft_pass_run(hifft_pass *pass, hifft_progress_fn *progress, void *context,
                            hifft_error *error);
/* The same for some of its lines. Progress counts from the first of them. */
hifft_status hifft_pass_run_part(hifft_pass *pass, int64_t first_line, int64_t line_count,
                                 hifft_progress_fn *progress, void *context, hifft_error *error);
/* Does a whole 2D transform by the published HI-FFT algorithm, which overlaps transposes with the
 * FFTs of rows. The pass must load all rows of a square matrix in host memory, transform them and
 * store them back. Progress counts from 0 to the pass's line count over the whole transform. The
 * transposes' time is charged to the load. A stopped transform leaves the matrix undefined. */
hifft_status hifft_pass_run_overlapped(hifft_pass *pass, hifft_progress_fn *progress, void *context,
                                       hifft_error *error);
void hifft_pass_destroy(hifft_pass *pass);

/* A pass compiles its fused kernels one by one as it needs them. To have them compiled side by side
 * instead, foresee each pass that is to come and then build. The passes need not be kept. */
hifft_status hifft_pass_foresee(hifft_pass *pass, hifft_error *error);
hifft_status hifft_build_foreseen(hifft_engine *engine, hifft_error *error);
/* Waits for the passes that have returned early, and adds that time to their accounts. */
hifft_status hifft_finish(hifft_engine *engine, hifft_error *error);
/* In place of that: lets those passes run on, and forgets their accounts. */
void hifft_leave_running(hifft_engine *engine);
/* Whether fused kernels can transform lines of this length. */
int hifft_length_fuses(int64_t length);

/* Upper bounds on the bytes that such a pass takes beside its matrices. It needs no engine, and
 * counts GPU workers only if `gpu_block_bytes` is set. */
void hifft_pass_memory(const hifft_pass_options *options, int cpu_threads, int64_t *host_bytes,
                       int64_t *gpu_bytes);
/* An upper bound on the buffers of a pass that moves `line_bytes` of spread matrices for each line.
 */
int64_t hifft_spread_memory(int ranks, int threads, int64_t line_bytes);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
