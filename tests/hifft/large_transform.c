/* A matrix past 2^31 values, and larger than the GPU's budget. It takes 20 GB. */
#include "engines.h"
#include "os/memory.h"

enum { SIDE = 50000, WAVES = 2 };
static const int64_t BINS[WAVES][2] = {{SIDE - 1, SIDE - 2}, {12345, 43211}};

static void fill_with_waves(float complex *values) {
    float complex *roots = scratch(SIDE, sizeof *roots);
    float complex(*along)[SIDE] = scratch(WAVES, sizeof *along);
    for (int i = 0; i < SIDE; i++)
        roots[i] = (float complex)turn((double)i / SIDE);
    for (int wave = 0; wave < WAVES; wave++)
        for (int x = 0; x < SIDE; x++)
            along[wave][x] = roots[BINS[wave][0] * x % SIDE];
#pragma omp parallel for
    for (int64_t y = 0; y < SIDE; y++) {
        const float complex first = roots[BINS[0][1] * y % SIDE],
                            second = roots[BINS[1][1] * y % SIDE];
        for (int64_t x = 0; x < SIDE; x++)
            values[y * SIDE + x] = first * along[0][x] + second * along[1][x];
    }
}

static void check_method(hifft_matrix *matrix, const hifft_info *info, hifft_method method) {
    const int64_t count = (int64_t)SIDE * SIDE;
    float complex *values = hifft_matrix_data(matrix);
    fill_with_waves(values);
    const hifft_info before = *info;
    hifft_plan *plan;
    assert_ok(hifft_plan_create(matrix, HIFFT_FORWARD, method, &plan, &error));
    assert_ok(hifft_plan_execute(plan, &error));
    hifft_plan_destroy(plan);

    for (int wave = 0; wave < WAVES; wave++)
        values[BINS[wave][1] * SIDE + BINS[wave][0]] -= (float)count;
    double left = 0;
#pragma omp parallel for reduction(+ : left)
    for (int64_t i = 0; i < count; i++)
        left += power((double complex)values[i]);
    const double wrong = sqrt(left / WAVES) / (double)count;
    const int64_t cpu = info->cpu_lines - before.cpu_lines,
                  gpu = info->gpu_lines - before.gpu_lines;
    print_message("error %.1e over every bin; %d lines on the CPU, %d on the GPU\n", wrong,
                  (int)cpu, (int)gpu);
    assert_between(wrong, 0, 2e-6);
    assert_true(cpu > 0 && (gpu > 0) == (test_device == HIFFT_HYBRID));
}

static void two_plane_waves_become_two_bins_in_place(void **state) {
    const double bytes = 8.0 * SIDE * SIDE;
    if (os_available_memory("") < 1.06 * bytes)
        skip();
    hifft_engine *engine = start_engine((hifft_options){.gpu_memory = INT64_C(8) << 30});
    const hifft_info *info = hifft_engine_info(engine);
    hifft_matrix *matrix;
    assert_ok(
        hifft_matrix_create(engine, HIFFT_SINGLE, SIDE, SIDE, HIFFT_ON_HOST, &matrix, &error));
    check_method(matrix, info, HIFFT_OVERLAP);
    check_method(matrix, info, HIFFT_STRIPS);
    assert_between(os_peak_resident_memory(), bytes, 1.05 * bytes);
    assert_in_range(info->gpu_peak + info->gpu_overhead, 0, INT64_C(8) << 30);
    hifft_matrix_destroy(matrix);
    hifft_engine_destroy(engine);
}

RUN_SUITE(TEST(two_plane_waves_become_two_bins_in_place))
