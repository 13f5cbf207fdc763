/* Not a test: `test-ops times VARIANT` prints each op's time on one core or on the GPU, beside the
 * time that table.h expects. */
#include "trial.h"

enum { LENGTH = 4096, CPU_LINES = 64, GPU_LINES = 8192, RUNS = 5 };

static double best_nanoseconds(hifft_engine *engine, const hifft_op *op,
                               hifft_precision precision) {
    trial own = begin_trial((trial){.engine = engine,
                                    .op = op,
                                    .precision = precision,
                                    .is_typical = true,
                                    .line_count = test_device == HIFFT_CPU ? CPU_LINES : GPU_LINES,
                                    .length = LENGTH});
    double best = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        double seconds = 0;
        assert_int_equal(run_on_engine(&own, own.lines, &seconds), HIFFT_OK);
        best = fmin(best, seconds);
    }
    end_trial(&own);
    return best / own.work * 1e9;
}

static void print_times(void **state) {
    hifft_engine *engine = start_engine(test_device == HIFFT_CPU ? 1 : 0);
    printf("%-14s %9s %9s %9s\n", "ns a value", "single", "double", "expected");
    for (const hifft_op *const *op = all_ops; *op; op++)
        printf("%-14s %9.4f %9.4f %9.4f\n", (*op)->name,
               best_nanoseconds(engine, *op, HIFFT_SINGLE),
               best_nanoseconds(engine, *op, HIFFT_DOUBLE),
               test_device == HIFFT_CPU ? (*op)->cpu_nanoseconds : (*op)->gpu_nanoseconds);
    hifft_engine_destroy(engine);
}

RUN_SUITE(TEST(print_times))
