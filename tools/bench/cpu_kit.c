#include "cpu_kit.h"

#include <err.h>
#include <stdlib.h>

enum { STRIP_COLUMNS = 16, BLOCK_ROWS = 256, TILE = 64 };

void configure_fftw(const bench_task *task, int threads) {
    const bool doubles = task->precision == HIFFT_DOUBLE;
    (doubles ? fftw_plan_with_nthreads : fftwf_plan_with_nthreads)(threads);
    (doubles ? fftw_set_timelimit : fftwf_set_timelimit)(task->planning_seconds);
}

void *plan_fftw(const bench_task *task, int rank, const fftw_iodim64 *dimensions,
                const fftw_iodim64 *batch, int threads, unsigned flags) {
    void *data = task->data, *plan;
    configure_fftw(task, threads);
    if (task->precision == HIFFT_DOUBLE)
        plan =
            fftw_plan_guru64_dft(rank, dimensions, !!batch, batch, data, data, FFTW_FORWARD, flags);
    else
        plan = fftwf_plan_guru64_dft(rank, dimensions, !!batch, batch, data, data, FFTW_FORWARD,
                                     flags);
    configure_fftw(task, 1);
    if (!plan)
        errx(EXIT_FAILURE, "FFTW has no plan for this size");
    return plan;
}

void run_fftw(const bench_task *task, void *plan, void *data) {
    if (task->precision == HIFFT_DOUBLE)
        fftw_execute_dft(plan, data, data);
    else
        fftwf_execute_dft(plan, data, data);
}

void destroy_fftw(const bench_task *task, void *plan) {
    if (task->precision == HIFFT_DOUBLE)
        fftw_destroy_plan(plan);
    else
        fftwf_destroy_plan(plan);
}

static hifft_simd widest_simd(void) {
    const hifft_options options = {.struct_size = sizeof options, .device = HIFFT_CPU};
    hifft_engine *engine;
    hifft_error error;
    if (hifft_engine_create(&options, &engine, &error))
        errx(EXIT_FAILURE, "%s", error.message);
    const hifft_simd simd = hifft_engine_info(engine)->simd;
    hifft_engine_destroy(engine);
    return simd;
}

cpu_kit cpu_kit_plan(const bench_task *task, bool with_columns) {
    const int64_t size = task->size;
    /* One plan serves every line only if all are aligned alike. */
    const unsigned alignment = size * task->value_bytes % 16 ? FFTW_UNALIGNED : 0;
    const fftw_iodim64 row = {size, 1, 1}, column = {size, size, size};
    const fftw_iodim64 strip = {hifft_min(STRIP_COLUMNS, size), 1, 1};
    cpu_kit kit = {.task = *task,
                   .transpose = hifft_transposer(widest_simd(), task->precision),
                   .row = plan_fftw(task, 1, &row, NULL, 1, FFTW_MEASURE | alignment)};
    if (with_columns) {
        kit.strip = plan_fftw(task, 1, &column, &strip, 1, FFTW_MEASURE | alignment);
        kit.column = plan_fftw(task, 1, &column, NULL, 1, FFTW_ESTIMATE | FFTW_UNALIGNED);
    }
    return kit;
}

void cpu_kit_destroy(const cpu_kit *kit) {
    destroy_fftw(&kit->task, kit->row);
    destroy_fftw(&kit->task, kit->strip);
    destroy_fftw(&kit->task, kit->column);
}

void cpu_transform(const cpu_kit *kit, char *data, hifft_axis axis, int64_t first, int64_t end) {
    const bench_task *task = &kit->task;
    const int64_t stride = task->value_bytes * (axis == HIFFT_ROWS ? task->size : 1);
#pragma omp parallel for schedule(dynamic) num_threads(task->threads)
    for (int64_t start = first; start < end; start += STRIP_COLUMNS) {
        if (axis == HIFFT_COLUMNS && start + STRIP_COLUMNS <= end && start % 2 == 0) {
            run_fftw(task, kit->strip, data + start * stride);
            continue;
        }
        for (int64_t line = start; line < hifft_min(start + STRIP_COLUMNS, end); line++)
            run_fftw(task, axis == HIFFT_ROWS ? kit->row : kit->column, data + line * stride);
    }
}

void cpu_transpose(const cpu_kit *kit, char *to, char *from) {
    const int64_t size = kit->task.size, value_bytes = kit->task.value_bytes;
    const int64_t stride = size * value_bytes;
#pragma omp parallel for schedule(dynamic) num_threads(kit->task.threads)
    for (int64_t top = 0; top < size; top += BLOCK_ROWS) {
        const int64_t rows = hifft_min(BLOCK_ROWS, size - top);
        if (to == from)
            hifft_swap_across_diagonal(kit->transpose, from, size, value_bytes, top, top + rows,
                                       top, size);
        for (int64_t left = 0; to != from && left < size; left += TILE)
            kit->transpose(to + left * stride + top * value_bytes, stride,
                           from + top * stride + left * value_bytes, stride, rows,
                           hifft_min(TILE, size - left));
    }
}
