/* The CPU's share of a rival: FFTW on lines, and transposition with HI-FFT's own kernels. */
#ifndef BENCH_CPU_KIT_H
#define BENCH_CPU_KIT_H

#include <fftw3.h>

#include "bench.h"
#include "transpose.h"

typedef struct cpu_kit {
    bench_task task;
    hifft_transpose_fn *transpose;
    void *row, *strip, *column; /* FFTW plans; the last two only if asked for */
} cpu_kit;

/* In place, on the task's matrix, with that many FFTW threads. */
void *plan_fftw(const bench_task *task, int rank, const fftw_iodim64 *dimensions,
                const fftw_iodim64 *batch, int threads, unsigned flags);
/* For the plans that are made next. */
void configure_fftw(const bench_task *task, int threads);
void run_fftw(const bench_task *task, void *plan, void *data);
void destroy_fftw(const bench_task *task, void *plan);

cpu_kit cpu_kit_plan(const bench_task *task, bool with_columns);
void cpu_kit_destroy(const cpu_kit *kit);

/* Transforms lines [first, end) of `data`. Columns are transformed where they lie, strided. */
void cpu_transform(const cpu_kit *kit, char *data, hifft_axis axis, int64_t first, int64_t end);
/* `to` may be `from`. */
void cpu_transpose(const cpu_kit *kit, char *to, char *from);

#endif
