/* HI-FFT: in-place 2D FFTs on the CPU and the GPU together.
 *
 * A complex value is two floats or two doubles, real part first. Matrices are row-major.
 * The forward transform has the kernel exp(-2 pi i jk/n); neither direction is scaled.
 *
 * A call that can fail returns a status and, unless `error` is NULL, says why in it. One thread
 * at a time may use an engine and what was made from it. Destroy the engine last; every destroy
 * function accepts NULL. In structs that begin with `struct_size`, set that to the struct's
 * sizeof; zero then selects each field's default. */
#ifndef HIFFT_H
#define HIFFT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

typedef enum hifft_status {
    HIFFT_OK,
    HIFFT_INVALID,   /* a bad argument */
    HIFFT_NO_MEMORY, /* on the host or the GPU */
    HIFFT_NO_GPU,
    HIFFT_FAILED, /* FFTW, CUDA or cuFFT reported an error */
    HIFFT_STOPPED /* one of the caller's functions returned nonzero */
} hifft_status;

typedef struct hifft_error {
    char message[256];
} hifft_error;

typedef enum hifft_precision { HIFFT_SINGLE, HIFFT_DOUBLE } hifft_precision;
typedef enum hifft_direction { HIFFT_FORWARD, HIFFT_INVERSE } hifft_direction;

/* ---- Ranks: the processes that mpirun started ----
 *
 * Every rank makes the same calls here, and on spread matrices, in the same order. A rank on which
 * anything fails goes straight to hifft_ranks_conclude. The others' calls then return
 * HIFFT_STOPPED, and they follow it there. A failure of MPI itself ends all the processes. */

typedef struct hifft_ranks hifft_ranks;

typedef struct hifft_ranks_info {
    int rank, count;
    int local_rank, local_count; /* on this node */
    int threads;                 /* this rank's share of the node */
    /* "all-to-all" or "point-to-point": the quicker in a short trial, unless the environment
     * variable HIFFT_EXCHANGE names one. */
    const char *exchange;
    int64_t exchanges,
        bytes_sent; /* so far. A pass's loads are one exchange, and its stores another */
} hifft_ranks_info;

/* Loads Open MPI, and starts it unless the caller has. */
hifft_status hifft_ranks_join(hifft_ranks **ranks, hifft_error *error);
/* The ranks own the result and keep it up to date. */
const hifft_ranks_info *hifft_ranks_describe(const hifft_ranks *ranks);

typedef enum hifft_reduction { HIFFT_SUM, HIFFT_LEAST } hifft_reduction;

/* Gives every rank the result for each value. */
hifft_status hifft_ranks_reduce(hifft_ranks *ranks, hifft_reduction reduction, double *values,
                                int64_t count, hifft_error *error);
/* Ends a piece of work. `code` is 0 where it succeeded. If it failed anywhere, all ranks return the
 * code of one that failed first, and get its `message`, whose size is the same on all. */
int hifft_ranks_conclude(hifft_ranks *ranks, int code, char *message, size_t size);
/* Ends MPI, if joining started it. */
void hifft_ranks_leave(hifft_ranks *ranks);

/* ---- Engine: the workers and their buffers ---- */

typedef struct hifft_engine hifft_engine;

/* Who transforms lines. AUTO is HYBRID where a GPU is usable, and otherwise CPU. */
typedef enum hifft_device { HIFFT_AUTO, HIFFT_CPU, HIFFT_GPU, HIFFT_HYBRID } hifft_device;

typedef struct hifft_options {
    size_t struct_size;
    hifft_device device;
    int threads;        /* CPU workers; default: OpenMP's */
    int64_t gpu_memory; /* bytes, CUDA's own share included; default: what is free */
    /* An existing folder. FFTW then times its plans and keeps the results there.
     * Default: plans are estimated, which is quick to start and slower to run. */
    const char *wisdom_folder;
    /* With ranks, the defaults are this rank's share of the node, and ranks take its GPUs in turn.
     */
    hifft_ranks *ranks;
} hifft_options;

/* The processor's widest vectors, or narrower ones named by the environment variable HIFFT_SIMD
 * ("portable" or "avx2"). */
typedef enum hifft_simd { HIFFT_PORTABLE, HIFFT_AVX2, HIFFT_AVX512 } hifft_simd;

typedef struct hifft_info {
    int threads;
    hifft_simd simd;
    const char *gpu_name;         /* NULL when the engine has no GPU */
    int64_t gpu_budget;           /* bytes for matrices, uploads and pass buffers together */
    int64_t gpu_overhead;         /* bytes set aside for CUDA and cuFFT themselves */
    int64_t gpu_peak;             /* the most of the budget that was in use at once */
    int64_t cpu_lines, gpu_lines; /* 1D transforms so far */
    double fft_seconds;           /* the share of passes' time that went to FFT steps */
    double move_seconds;          /* and to loads, stores and clears */
} hifft_info;

/* `options` may be NULL. */
hifft_status hifft_engine_create(const hifft_options *options, hifft_engine **engine,
                                 hifft_error *error);
/* The engine owns the result and keeps it up to date. */
const hifft_info *hifft_engine_info(const hifft_engine *engine);
void hifft_engine_destroy(hifft_engine *engine);

/* Copies data that steps read to the GPU; with NULL data it only makes room. Give the copy and its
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

/* ---- Matrices ---- */

typedef struct hifft_matrix hifft_matrix;
typedef enum hifft_place {
    HIFFT_ON_HOST, /* pinned, where the engine has a GPU and the system allows */
    HIFFT_ON_GPU,
    HIFFT_ON_HOST_UNPINNED, /* quicker for values that cross to the GPU only once or twice */
    HIFFT_IN_FILES,         /* by hifft_matrix_open */
    HIFFT_ON_RANKS          /* by hifft_matrix_spread */
} hifft_place;

/* The contents are undefined until written. */
hifft_status hifft_matrix_create(hifft_engine *engine, hifft_precision precision, int64_t width,
                                 int64_t height, hifft_place place, hifft_matrix **matrix,
                                 hifft_error *error);
/* Uses the caller's host memory, which must outlive the matrix. With a GPU it is pinned. */
hifft_status hifft_matrix_wrap(hifft_engine *engine, hifft_precision precision, int64_t width,
                               int64_t height, void *data, hifft_matrix **matrix,
                               hifft_error *error);
/* A device pointer if the matrix is on the GPU; NULL if it is in files or on ranks. */
void *hifft_matrix_data(const hifft_matrix *matrix);
void hifft_matrix_destroy(hifft_matrix *matrix);

/* ---- Matrices beyond this process's memory ----
 *
 * Plans and passes take them like any other. A pass goes in rounds through a buffer in host memory,
 * which the engine keeps, and one round's lines move while another's are computed. It must not load
 * values that it has stored, nor limit its stores. */

typedef struct hifft_files {
    size_t struct_size;
    /* Ending in NULL; one on each disk. They are made if missing, and keep their contents for a
     * matrix of the same shape. For temporary files, unlink them once they are open. */
    const char *const *paths;
    int64_t buffer_bytes; /* default 256 MiB; at least two of a pass's lines are held */
    /* The files hold panels of this many columns in turn; default: what a round of whole columns
     * takes. */
    int64_t panel_columns;
} hifft_files;

hifft_status hifft_matrix_open(hifft_engine *engine, hifft_precision precision, int64_t width,
                               int64_t height, const hifft_files *files, hifft_matrix **matrix,
                               hifft_error *error);
/* Each moves whole rows, with no gaps between them, or waits until the disks have all of them. */
hifft_status hifft_matrix_read(hifft_matrix *matrix, int64_t first_row, int64_t row_count,
                               void *values, hifft_error *error);
hifft_status hifft_matrix_write(hifft_matrix *matrix, int64_t first_row, int64_t row_count,
                                const void *values, hifft_error *error);
hifft_status hifft_matrix_sync(hifft_matrix *matrix, hifft_error *error);

/* The first `own_rows`, which may be 0, of each rank's host matrix, one below another. The engine
 * has the ranks. A pass over its rows alone stays where they lie. Otherwise the ranks share the
 * pass's lines evenly, except that rank 0 takes all that are emitted in order. */
hifft_status hifft_matrix_spread(hifft_matrix *own, int64_t own_rows, hifft_matrix **matrix,
                                 hifft_error *error);
/* An upper bound on the buffers of a pass that moves `line_bytes` of spread matrices for each line.
 */
int64_t hifft_spread_memory(int ranks, int64_t line_bytes);

/* ---- The 2D transform ---- */

typedef struct hifft_plan hifft_plan;

typedef enum hifft_method {
    HIFFT_BEST,
    HIFFT_OVERLAP, /* the published algorithm, for square matrices on the host */
    HIFFT_STRIPS,  /* rows, then strips of columns gathered into the workers' buffers */
    HIFFT_WHOLE    /* through a copy of the whole matrix on the GPU */
} hifft_method;

/* Planning leaves the matrix untouched. After a failed execution its contents are undefined. */
hifft_status hifft_plan_create(hifft_matrix *matrix, hifft_direction direction, hifft_method method,
                               hifft_plan **plan, hifft_error *error);
hifft_status hifft_plan_execute(hifft_plan *plan, hifft_error *error);
void hifft_plan_destroy(hifft_plan *plan);

/* ---- Passes ----
 *
 * A pass runs a list of steps on each block of lines, on whichever worker is free, and returns
 * when all are done. A worker holds the block in two buffers, whose contents start undefined.
 * CPU workers sit out a pass that touches a matrix on the GPU. */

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
    int64_t pitch[2]; /* complex values from one line to the next, by buffer */
    void *stream;     /* on the GPU, the cudaStream_t to launch on */
} hifft_block;

/* These run on several threads at once, except that progress calls take turns.
 * Returning nonzero stops the pass. */
typedef int hifft_step_fn(const void *arguments, const hifft_block *block);
typedef int hifft_io_fn(void *context, int64_t first_line, int64_t line_count, void *bytes,
                        int64_t pitch_bytes);
typedef int hifft_progress_fn(void *context, int64_t lines_done);

hifft_status hifft_pass_create(hifft_engine *engine, const hifft_pass_options *options,
                               hifft_pass **pass, hifft_error *error);

/* Each appends a step. The first mistake is kept, and hifft_pass_run reports it. */
void hifft_pass_load(hifft_pass *pass, hifft_buffer buffer, hifft_window window);
void hifft_pass_store(hifft_pass *pass, hifft_buffer buffer, hifft_window window);
void hifft_pass_clear(hifft_pass *pass, hifft_buffer buffer, int64_t start, int64_t count);
void hifft_pass_fft(hifft_pass *pass, hifft_buffer buffer, hifft_direction direction);
/* `arguments` is copied. A NULL function keeps that kind of worker out of the pass. */
void hifft_pass_apply(hifft_pass *pass, hifft_step_fn *on_cpu, hifft_step_fn *on_gpu,
                      const void *arguments, size_t size);
/* `source` fills, and `sink` reads, the first `line_bytes` of each line, in host memory. */
void hifft_pass_fetch(hifft_pass *pass, hifft_buffer buffer, int64_t line_bytes,
                      hifft_io_fn *source, void *context);
void hifft_pass_emit(hifft_pass *pass, hifft_buffer buffer, int64_t line_bytes, hifft_io_fn *sink,
                     void *context);
/* Like emit, but one call at a time and from the first line to the last. Once in a pass. */
void hifft_pass_emit_in_order(hifft_pass *pass, hifft_buffer buffer, int64_t line_bytes,
                              hifft_io_fn *sink, void *context);

/* Steps appended after this skip the blocks that have none of these lines. */
void hifft_pass_limit(hifft_pass *pass, int64_t first_line, int64_t line_count);
/* Steps appended after this add their share of the pass's time to `seconds`, unless NULL. */
void hifft_pass_account(hifft_pass *pass, double *seconds);

/* `progress` may be NULL. A pass can be run again. */
hifft_status hifft_pass_run(hifft_pass *pass, hifft_progress_fn *progress, void *context,
                            hifft_error *error);
/* The same for some of its lines. Progress counts from the first of them. */
hifft_status hifft_pass_run_part(hifft_pass *pass, int64_t first_line, int64_t line_count,
                                 hifft_progress_fn *progress, void *context, hifft_error *error);
void hifft_pass_destroy(hifft_pass *pass);

/* Upper bounds on the bytes that such a pass takes beside its matrices. It needs no engine, and
 * counts GPU workers only if `gpu_block_bytes` is set. */
void hifft_pass_memory(const hifft_pass_options *options, int cpu_threads, int64_t *host_bytes,
                       int64_t *gpu_bytes);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
#endif
