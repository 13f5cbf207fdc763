/* The 2D transform against direct sums. */
#include "engines.h"

/* About twenty roundings; Bluestein's algorithm has three FFTs' worth. */
static const double TOLERANCE[] = {[HIFFT_SINGLE] = 2e-6, [HIFFT_DOUBLE] = 1e-14};
static const float GUARD = 12345;

/* Starts one value into its memory, as an array that FFTW cannot take as aligned, between guards.
 */
static array transformed(hifft_engine *engine, array input, hifft_precision precision,
                         hifft_direction direction, hifft_method method) {
    const int64_t count = input.width * input.height, floats = precision == HIFFT_DOUBLE ? 4 : 2;
    const int64_t lead = floats * (1 + random_below(2));
    float *memory = scratch(lead + count * floats + 1, sizeof *memory);
    void *data = memory + lead;
    memory[lead - 1] = memory[lead + count * floats] = GUARD;
    for (int64_t i = 0; i < count; i++)
        if (precision == HIFFT_DOUBLE)
            ((double complex *)data)[i] = input.values[i];
        else
            ((float complex *)data)[i] = (float complex)input.values[i];
    hifft_matrix *matrix;
    hifft_plan *plan;
    assert_ok(
        hifft_matrix_wrap(engine, precision, input.width, input.height, data, &matrix, &error));
    assert_ok(hifft_plan_create(matrix, direction, method, &plan, &error));
    assert_ok(hifft_plan_execute(plan, &error));
    hifft_plan_destroy(plan);
    hifft_matrix_destroy(matrix);
    assert_true(memory[lead - 1] == GUARD && memory[lead + count * floats] == GUARD);
    const array output = new_array(input.width, input.height);
    for (int64_t i = 0; i < count; i++)
        output.values[i] = precision == HIFFT_DOUBLE ? ((double complex *)data)[i]
                                                     : (double complex)((float complex *)data)[i];
    return output;
}

static void check_size(hifft_engine *engine, int64_t width, int64_t height) {
    const hifft_direction direction = (hifft_direction)random_below(2);
    const array input = noise(width, height), expected = copy_of(input);
    direct_dft(expected.values, width, height, direction == HIFFT_FORWARD ? -1 : 1);
    for (hifft_method method = HIFFT_BEST; method <= HIFFT_WHOLE; method++) {
        if ((method == HIFFT_OVERLAP && width != height) ||
            (method == HIFFT_WHOLE && test_device == HIFFT_CPU))
            continue;
        for (hifft_precision precision = HIFFT_SINGLE; precision <= HIFFT_DOUBLE; precision++)
            assert_between(
                relative_error(transformed(engine, input, precision, direction, method).values,
                               expected.values, width * height),
                0, TOLERANCE[precision]);
    }
}

static void every_small_size_matches_the_sum(void **state) {
    hifft_engine *engine = start_engine((hifft_options){.threads = 3});
    for (int64_t width = 1; width <= 12; width++)
        for (int64_t height = 1; height <= 12; height++)
            check_size(engine, width, height);
    hifft_engine_destroy(engine);
}

static void primes_and_ragged_blocks_match_the_sum(void **state) {
    static const int64_t sizes[][2] = {{64, 64},  {65, 65},  {127, 127}, {200, 200}, {331, 331},
                                       {1, 1009}, {1009, 1}, {257, 96},  {35, 521}};
    hifft_engine *engine = start_engine((hifft_options){.threads = 5});
    for (int i = 0; i < COUNT(sizes); i++)
        check_size(engine, sizes[i][0], sizes[i][1]);
    for (int i = 0; i < 8; i++)
        check_size(engine, 1 + random_below(150), 1 + random_below(150));
    hifft_engine_destroy(engine);
}

/* Sizes with tall blocks, and with lines so long that FFTW works in place. */
static void an_impulse_becomes_a_plane_wave(void **state) {
    static const int64_t sizes[][2] = {{1100, 1100}, {40000, 3}, {3, 40009}};
    hifft_engine *engine = start_engine((hifft_options){.threads = 1});
    for (int i = 0; i < COUNT(sizes); i++) {
        const int64_t width = sizes[i][0], height = sizes[i][1];
        const int64_t column = random_below(width), row = random_below(height);
        const array impulse = new_array(width, height), wave = new_array(width, height);
        *at(impulse, row, column) = 1;
        for (int64_t y = 0; y < height; y++)
            for (int64_t x = 0; x < width; x++)
                *at(wave, y, x) = turn(-(double)(x * column % width) / (double)width -
                                       (double)(y * row % height) / (double)height);
        const array found = transformed(engine, impulse, HIFFT_SINGLE, HIFFT_FORWARD,
                                        width == height ? HIFFT_OVERLAP : HIFFT_BEST);
        assert_between(relative_error(found.values, wave.values, width * height), 0, 2e-6);
    }
    hifft_engine_destroy(engine);
}

static void a_matrix_larger_than_the_gpu_budget_comes_back(void **state) {
    enum { SIDE = 1536, BUDGET = 6 << 20 };
    hifft_engine *engine = start_engine((hifft_options){0});
    const int64_t overhead = hifft_engine_info(engine)->gpu_overhead;
    hifft_engine_destroy(engine);
    engine = start_engine((hifft_options){.threads = 2, .gpu_memory = overhead + BUDGET});
    const array input = noise(SIDE, SIDE);
    const array spectrum = transformed(engine, input, HIFFT_SINGLE, HIFFT_FORWARD, HIFFT_OVERLAP);
    const array back = transformed(engine, spectrum, HIFFT_SINGLE, HIFFT_INVERSE, HIFFT_BEST);
    for (int i = 0; i < SIDE * SIDE; i++)
        back.values[i] /= SIDE * SIDE;
    assert_between(relative_error(back.values, input.values, (int64_t)SIDE * SIDE), 0, 2e-6);
    const hifft_info *info = hifft_engine_info(engine);
    assert_int_equal(info->cpu_lines + info->gpu_lines, 4 * SIDE);
    assert_int_equal(info->cpu_lines > 0, test_device != HIFFT_GPU);
    assert_int_equal(info->gpu_lines > 0, test_device != HIFFT_CPU);
    assert_in_range(info->gpu_peak, 0, BUDGET);
    hifft_engine_destroy(engine);
}

static void measured_plans_are_right_and_saved(void **state) {
    hifft_engine *engine = start_engine((hifft_options){.wisdom_folder = "."});
    check_size(engine, 48, 20);
    hifft_engine_destroy(engine);
    assert_int_equal(count_files("fftw-*"), test_device == HIFFT_GPU ? 0 : 2);
}

static void bad_arguments_are_refused(void **state) {
    hifft_engine *engine;
    hifft_matrix *matrix;
    hifft_plan *plan;
    assert_int_equal(hifft_engine_create(&(hifft_options){.threads = 2}, &engine, &error),
                     HIFFT_INVALID);
    assert_contains(error.message, "struct_size");
    /* A program built when the options were shorter. */
    const hifft_options old = {offsetof(hifft_options, threads), test_device, .threads = -1};
    assert_ok(hifft_engine_create(&old, &engine, &error));
    assert_int_equal(hifft_matrix_create(engine, HIFFT_SINGLE, 0, 4, HIFFT_ON_HOST, &matrix, NULL),
                     HIFFT_INVALID);
    assert_int_equal(hifft_matrix_create(engine, HIFFT_SINGLE, INT64_C(1) << 32, INT64_C(1) << 32,
                                         HIFFT_ON_HOST, &matrix, NULL),
                     HIFFT_INVALID);
    assert_int_equal(
        hifft_matrix_create(engine, HIFFT_SINGLE, 1 << 28, 1 << 28, HIFFT_ON_HOST, &matrix, NULL),
        HIFFT_NO_MEMORY);
    assert_int_equal(
        hifft_matrix_create(engine, HIFFT_SINGLE, 1 << 20, 1 << 20, HIFFT_ON_GPU, &matrix, NULL),
        test_device == HIFFT_CPU ? HIFFT_NO_GPU : HIFFT_NO_MEMORY);
    assert_ok(hifft_matrix_create(engine, HIFFT_SINGLE, 3, 4, HIFFT_ON_HOST, &matrix, &error));
    assert_int_equal(hifft_plan_create(matrix, HIFFT_FORWARD, HIFFT_OVERLAP, &plan, &error),
                     HIFFT_INVALID);
    assert_contains(error.message, "square");
    hifft_matrix_destroy(matrix);
    hifft_engine_destroy(engine);
}

RUN_SUITE(TEST(every_small_size_matches_the_sum), TEST(primes_and_ragged_blocks_match_the_sum),
          TEST(an_impulse_becomes_a_plane_wave),
          TEST(a_matrix_larger_than_the_gpu_budget_comes_back),
          TEST(measured_plans_are_right_and_saved), TEST(bad_arguments_are_refused))
