/* FFTW's own threaded 2D plan, and its rows between transpositions with a barrier after each. */
#include "cpu_kit.h"

typedef struct whole_plan {
    bench_task task;
    void *plan;
} whole_plan;

static void *plan_whole(const bench_task *task, int variant) {
    (void)variant;
    const int64_t size = task->size;
    const fftw_iodim64 dimensions[] = {{size, size, size}, {size, 1, 1}};
    whole_plan *made = bench_allocate(sizeof *made, 1);
    *made = (whole_plan){*task, plan_fftw(task, 2, dimensions, NULL, task->threads, FFTW_MEASURE)};
    return made;
}

static void run_whole(void *context) {
    const whole_plan *made = context;
    run_fftw(&made->task, made->plan, made->task.data);
}

static double destroy_whole(void *context) {
    whole_plan *made = context;
    destroy_fftw(&made->task, made->plan);
    bench_free(made, sizeof *made);
    return 0;
}

static void *plan_barrier(const bench_task *task, int variant) {
    (void)variant;
    cpu_kit *kit = bench_allocate(sizeof *kit, 1);
    *kit = cpu_kit_plan(task, false);
    return kit;
}

static void run_barrier(void *context) {
    const cpu_kit *kit = context;
    for (int axis = 0; axis < 2; axis++) {
        cpu_transpose(kit, kit->task.data, kit->task.data);
        cpu_transform(kit, kit->task.data, HIFFT_ROWS, 0, kit->task.size);
    }
}

static double destroy_barrier(void *kit) {
    cpu_kit_destroy(kit);
    bench_free(kit, sizeof(cpu_kit));
    return 0;
}

const bench_algorithm bench_fftw = {"fftw", 1, 0, plan_whole, run_whole, destroy_whole};
const bench_algorithm bench_barrier = {"fftw-barrier", 1,           0,
                                       plan_barrier,   run_barrier, destroy_barrier};
