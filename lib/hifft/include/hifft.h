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
    HIFFT_STOPPED /* by a failure on another rank */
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
    /* "all-to-all", "point-to-point" or, on one node, "shared-memory": the quickest in a short
     * trial, unless the environment variable HIFFT_EXCHANGE names one. */
    const char *exchange;
    int64_t exchanges, bytes_sent; /* so far; a transform is two exchanges */
} hifft_ranks_info;

/* Loads Open MPI, and starts it unless the caller has. */
hifft_status hifft_ranks_join(hifft_ranks **ranks, hifft_error *error);
/* The ranks own the result and keep it up to date. */
const hifft_ranks_info *hifft_ranks_describe(const hifft_ranks *ranks);

typedef enum hifft_reduction { HIFFT_SUM, HIFFT_LEAST } hifft_reduction;

/* Gives every rank the result for each value. */
hifft_status hifft_ranks_reduce(hifft_ranks *ranks, hifft_reduction reduction, double *values,
                                int64_t count, hifft_error *error);
/* Ends some shared work. `code` is 0 where it succeeded. If it failed anywhere, all ranks return
 * the code of one that failed first, and get its `message`, whose size is the same on all. */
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
    /* With these, the defaults are this rank's share of the node. Ranks take its GPUs in turn. */
    hifft_ranks *ranks;
    /* An existing folder for compiled GPU kernels. With it, single-precision plans use the engine's
     * own kernels where those are faster than cuFFT. Each takes about a second to compile, once. */
    const char *kernel_folder;
} hifft_options;

/* The processor's widest vectors, or narrower ones named by the environment variable HIFFT_SIMD
 * ("portable" or "avx2"). */
typedef enum hifft_simd { HIFFT_PORTABLE, HIFFT_AVX2, HIFFT_AVX512 } hifft_simd;

typedef struct hifft_info {
    int threads;
    hifft_simd simd;
    const char *gpu_name;         /* NULL when the engine has no GPU */
    int64_t gpu_budget;           /* bytes for matrices and buffers together */
    int64_t gpu_overhead;         /* bytes set aside for CUDA and cuFFT themselves */
    int64_t gpu_peak;             /* the most of the budget that was in use at once */
    int64_t cpu_lines, gpu_lines; /* 1D transforms so far */
    double fft_seconds;           /* the time so far that went to them */
    double move_seconds;          /* and to moving lines */
    int64_t fused_lines; /* those of `gpu_lines` that went through the engine's own kernels */
} hifft_info;

/* `options` may be NULL. */
hifft_status hifft_engine_create(const hifft_options *options, hifft_engine **engine,
                                 hifft_error *error);
/* The engine owns the result and keeps it up to date. */
const hifft_info *hifft_engine_info(const hifft_engine *engine);
void hifft_engine_destroy(hifft_engine *engine);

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
/* Uses the caller's memory, which must outlive the matrix. With a GPU, host memory is pinned. It
 * may also be that GPU's own, and then the call waits for all the work that is queued there. */
hifft_status hifft_matrix_wrap(hifft_engine *engine, hifft_precision precision, int64_t width,
                               int64_t height, void *data, hifft_matrix **matrix,
                               hifft_error *error);
/* A device pointer if the matrix is on the GPU; NULL if it is in files or on ranks. */
void *hifft_matrix_data(const hifft_matrix *matrix);
void hifft_matrix_destroy(hifft_matrix *matrix);

/* ---- Matrices beyond this process's memory ----
 *
 * Plans take them like any other. Their lines go in rounds through a buffer in host memory, which
 * the engine keeps, and one round moves while another is computed. */

typedef struct hifft_files {
    size_t struct_size;
    /* Ending in NULL; one on each disk. They are made if missing, and keep their contents for a
     * matrix of the same shape. For temporary files, unlink them once they are open. */
    const char *const *paths;
    int64_t buffer_bytes; /* default 256 MiB; at least two rows or columns are held */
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
 * has the ranks. */
hifft_status hifft_matrix_spread(hifft_matrix *own, int64_t own_rows, hifft_matrix **matrix,
                                 hifft_error *error);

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

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
#endif
