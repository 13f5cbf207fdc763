/* HI-FFT, through its public header. */
#include <err.h>
#include <stdlib.h>

#include "bench.h"

typedef struct our_plan {
    hifft_engine *engine;
    hifft_matrix *matrix, *spread;
    hifft_plan *plan;
} our_plan;

static void *plan(const bench_task *task, int method) {
    our_plan *made = bench_allocate(sizeof *made, 1);
    const hifft_options options = {.struct_size = sizeof options,
                                   .device = task->device,
                                   .threads = task->threads,
                                   .gpu_memory = task->gpu_memory,
                                   .wisdom_folder = task->wisdom_folder,
                                   .ranks = task->ranks,
                                   .kernel_folder = task->wisdom_folder};
    hifft_error error;
    if (hifft_engine_create(&options, &made->engine, &error) ||
        hifft_matrix_wrap(made->engine, task->precision, task->size, task->most_rows, task->data,
                          &made->matrix, &error) ||
        (task->ranks && hifft_matrix_spread(made->matrix, task->rows, &made->spread, &error)) ||
        hifft_plan_create(task->ranks ? made->spread : made->matrix, HIFFT_FORWARD,
                          (hifft_method)method, &made->plan, &error))
        errx(EXIT_FAILURE, "%s", error.message);
    return made;
}

static void run(void *made) {
    hifft_error error;
    if (hifft_plan_execute(((our_plan *)made)->plan, &error))
        errx(EXIT_FAILURE, "%s", error.message);
}

static double destroy(void *context) {
    our_plan *made = context;
    const hifft_info info = *hifft_engine_info(made->engine);
    hifft_plan_destroy(made->plan);
    hifft_matrix_destroy(made->spread);
    hifft_matrix_destroy(made->matrix);
    hifft_engine_destroy(made->engine);
    bench_free(made, sizeof *made);
    return (double)info.gpu_lines / (double)(info.gpu_lines + info.cpu_lines);
}

const bench_algorithm bench_hifft = {"hifft", 1, HIFFT_BEST, plan, run, destroy};
const bench_algorithm bench_overlap = {"hifft-overlap", 1, HIFFT_OVERLAP, plan, run, destroy};
const bench_algorithm bench_strips = {"hifft-strips", 1, HIFFT_STRIPS, plan, run, destroy};
