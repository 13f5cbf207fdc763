/* What the benchmark asks of an algorithm. A failure ends the program. */
#ifndef BENCH_H
#define BENCH_H

#include <hifft_passes.h>
#include <stdbool.h>

/* A square matrix in host memory, to be transformed forward. Under mpirun, this rank's rows of it.
 */
typedef struct bench_task {
    char *data;
    int64_t size, value_bytes;
    hifft_ranks *ranks;                 /* NULL in a plain run */
    int64_t first_row, rows, most_rows; /* the last ranks may have fewer than the most */
    hifft_precision precision;
    hifft_device device;
    int threads, planning_seconds;
    int64_t gpu_memory;
    const char *wisdom_folder;
} bench_task;

typedef struct bench_algorithm {
    const char *name;
    int matrices; /* of the task's size, in host memory */
    int variant;
    /* Planning may overwrite the matrix. */
    void *(*plan)(const bench_task *task, int variant);
    void (*run)(void *plan);
    /* Returns the share of the 1D transforms that the GPU did. */
    double (*destroy)(void *plan);
} bench_algorithm;

extern const bench_algorithm bench_hifft, bench_overlap, bench_strips;
extern const bench_algorithm bench_fftw, bench_barrier, bench_fftw_mpi, bench_mkl;
extern const bench_algorithm bench_cufft, bench_ogata, bench_chen;

/* Zeroed and touched, on huge pages. */
void *bench_allocate(int64_t bytes, int threads);
void bench_free(void *memory, int64_t bytes);

static inline int64_t bench_matrix_bytes(const bench_task *task) {
    return task->most_rows * task->size * task->value_bytes;
}

/* Combines the ranks' values, and so waits for them all. A plain run leaves them as they are. */
void bench_reduce(const bench_task *task, hifft_reduction reduction, double *values, int count);

#endif
