/* cuFFT alone, and two static splits of the lines between CPU and GPU: Ogata's transposes out of
 * place on the host, and Chen's transposes nothing. */
#include <omp.h>

#include "cpu_kit.h"
#include "gpu_kit.h"

enum { CUFFT_ALONE, OGATA, CHEN };
enum { TUNING_ROUNDS = 2, SPLIT_UNIT = 16 };

typedef struct split_plan {
    bench_task task;
    int variant;
    cpu_kit cpu;
    gpu_kit *gpu;
    char *transposed;
    int64_t gpu_lines[2]; /* by axis; the CPU takes the rest */
} split_plan;

static void run_lines(const split_plan *plan, char *data, hifft_axis axis) {
    const int64_t split = plan->gpu_lines[axis];
    gpu_queue(plan->gpu, data, axis, 0, split);
    if (split < plan->task.size)
        cpu_transform(&plan->cpu, data, axis, split, plan->task.size);
    gpu_await();
}

/* Starts from each side's rate alone. They share the memory bus, so the split is then moved for
 * as long as a real run gets quicker. */
static void tune_split(split_plan *plan, hifft_axis axis) {
    const int64_t size = plan->task.size, sample = hifft_divide_up(size, 16);
    const double start = omp_get_wtime();
    gpu_queue(plan->gpu, plan->task.data, axis, 0, size);
    gpu_await();
    const double gpu_seconds = omp_get_wtime() - start;
    cpu_transform(&plan->cpu, plan->task.data, axis, 0, sample);
    const double cpu_seconds =
        (omp_get_wtime() - start - gpu_seconds) * (double)size / (double)sample;
    double cpu_share = gpu_seconds / (gpu_seconds + cpu_seconds), best_seconds = gpu_seconds;
    int64_t best = size;
    for (int round = 0; round <= TUNING_ROUNDS; round++) {
        plan->gpu_lines[axis] = (int64_t)((1 - cpu_share) * (double)size) / SPLIT_UNIT * SPLIT_UNIT;
        const double before = omp_get_wtime();
        run_lines(plan, plan->task.data, axis);
        const double seconds = omp_get_wtime() - before;
        if (seconds < best_seconds) {
            best_seconds = seconds;
            best = plan->gpu_lines[axis];
        }
        cpu_share *= 0.7;
    }
    plan->gpu_lines[axis] = best;
}

static void *make_plan(const bench_task *task, int variant) {
    split_plan *plan = bench_allocate(sizeof *plan, 1);
    *plan = (split_plan){.task = *task,
                         .variant = variant,
                         .gpu = gpu_kit_plan(task, variant == CUFFT_ALONE),
                         .gpu_lines = {task->size, task->size}};
    gpu_pin(task->data, bench_matrix_bytes(task));
    if (variant == CUFFT_ALONE)
        return plan;
    plan->cpu = cpu_kit_plan(task, variant == CHEN);
    tune_split(plan, HIFFT_ROWS);
    if (variant == CHEN) {
        tune_split(plan, HIFFT_COLUMNS);
        return plan;
    }
    plan->gpu_lines[HIFFT_COLUMNS] = plan->gpu_lines[HIFFT_ROWS];
    plan->transposed = bench_allocate(bench_matrix_bytes(task), task->threads);
    gpu_pin(plan->transposed, bench_matrix_bytes(task));
    return plan;
}

static void run(void *context) {
    const split_plan *plan = context;
    run_lines(plan, plan->task.data, HIFFT_ROWS);
    if (plan->variant != OGATA) {
        run_lines(plan, plan->task.data, HIFFT_COLUMNS);
        return;
    }
    cpu_transpose(&plan->cpu, plan->transposed, plan->task.data);
    run_lines(plan, plan->transposed, HIFFT_ROWS);
    cpu_transpose(&plan->cpu, plan->task.data, plan->transposed);
}

static double destroy(void *context) {
    split_plan *plan = context;
    const int64_t gpu_lines = plan->gpu_lines[HIFFT_ROWS] + plan->gpu_lines[HIFFT_COLUMNS];
    const double share = (double)gpu_lines / (double)(2 * plan->task.size);
    if (plan->transposed)
        gpu_unpin(plan->transposed);
    bench_free(plan->transposed, bench_matrix_bytes(&plan->task));
    gpu_unpin(plan->task.data);
    if (plan->variant != CUFFT_ALONE)
        cpu_kit_destroy(&plan->cpu);
    gpu_kit_destroy(plan->gpu);
    bench_free(plan, sizeof *plan);
    return share;
}

const bench_algorithm bench_cufft = {"cufft", 1, CUFFT_ALONE, make_plan, run, destroy};
const bench_algorithm bench_ogata = {"ogata", 2, OGATA, make_plan, run, destroy};
const bench_algorithm bench_chen = {"chen", 1, CHEN, make_plan, run, destroy};
