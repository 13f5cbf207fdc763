/* FFTW-MPI, in place and in natural order. It is loaded on demand, as Open MPI is. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cpu_kit.h"
#include "os/library.h"

typedef struct spread_plan {
    bench_task task;
    void *plan;
} spread_plan;

void bench_reduce(const bench_task *task, hifft_reduction reduction, double *values, int count) {
    hifft_error error;
    if (task->ranks && hifft_ranks_reduce(task->ranks, reduction, values, count, &error))
        errx(EXIT_FAILURE, "%s", error.message);
}

static void find(const bench_task *task, const char *name, void *function) {
    const char *suffix = task->precision == HIFFT_DOUBLE ? "" : "f";
    char library[32], symbol[64];
    snprintf(library, sizeof library, "libfftw3%s_mpi.so.3", suffix);
    snprintf(symbol, sizeof symbol, "fftw%s_%s", suffix, name);
    os_library *handle = os_library_load(library, false);
    if (!handle || !os_library_find(handle, symbol, function))
        errx(EXIT_FAILURE, "FFTW-MPI cannot be loaded: %s", os_library_error());
}

static void *plan(const bench_task *task, int variant) {
    (void)variant;
    void (*start)(void);
    void *(*plan_2d)(ptrdiff_t, ptrdiff_t, void *, void *, void *, int, unsigned);
    find(task, "mpi_init", &start);
    find(task, "mpi_plan_dft_2d", &plan_2d);
    start();
    /* With a time limit, its planner has been seen to abort with mismatched messages. */
    bench_task unhurried = *task;
    unhurried.planning_seconds = (int)FFTW_NO_TIMELIMIT;
    configure_fftw(&unhurried, task->threads);
    void *world = NULL;
    os_library_find(NULL, "ompi_mpi_comm_world", &world);
    spread_plan *made = bench_allocate(sizeof *made, 1);
    *made = (spread_plan){*task, plan_2d(task->size, task->size, task->data, task->data, world,
                                         FFTW_FORWARD, FFTW_MEASURE)};
    configure_fftw(task, 1);
    if (!made->plan)
        errx(EXIT_FAILURE, "FFTW-MPI has no plan for this size");
    return made;
}

static void run(void *context) {
    const spread_plan *made = context;
    if (made->task.precision == HIFFT_DOUBLE)
        fftw_execute(made->plan);
    else
        fftwf_execute(made->plan);
}

static double destroy(void *context) {
    spread_plan *made = context;
    destroy_fftw(&made->task, made->plan);
    bench_free(made, sizeof *made);
    return 0;
}

const bench_algorithm bench_fftw_mpi = {"fftw-mpi", 2, 0, plan, run, destroy};
