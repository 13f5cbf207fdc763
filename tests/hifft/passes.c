/* Passes: windows, sources, sinks, order and stopping. */
#include <unistd.h>

#include "engines.h"

enum { WIDTH = 150, HEIGHT = 211, ROW_BYTES = WIDTH * sizeof(double complex) };

static hifft_pass *begin_pass(hifft_engine *engine, int64_t first, int64_t count, int64_t length) {
    const hifft_pass_options options = {.struct_size = sizeof options,
                                        .precision = HIFFT_DOUBLE,
                                        .length = length,
                                        .first_line = first,
                                        .line_count = count,
                                        .cpu_lines = 5,
                                        .gpu_block_bytes = 64 << 10};
    hifft_pass *pass;
    assert_ok(hifft_pass_create(engine, &options, &pass, &error));
    return pass;
}

static hifft_status finish(hifft_pass *pass, hifft_progress_fn *progress) {
    const hifft_status status = hifft_pass_run(pass, progress, NULL, &error);
    hifft_pass_destroy(pass);
    return status;
}

static int read_rows(void *context, int64_t first, int64_t count, void *bytes, int64_t stride) {
    for (int64_t i = 0; i < count; i++)
        memcpy((char *)bytes + i * stride, at(*(array *)context, first + i, 0), ROW_BYTES);
    return 0;
}

static int write_rows(void *context, int64_t first, int64_t count, void *bytes, int64_t stride) {
    for (int64_t i = 0; i < count; i++)
        memcpy(at(*(array *)context, first + i, 0), (char *)bytes + i * stride, ROW_BYTES);
    return 0;
}

static void a_matrix_stays_in_its_place_between_passes(void **state) {
    hifft_engine *engine = start_engine((hifft_options){.threads = 6});
    array input = noise(WIDTH, HEIGHT), output = new_array(WIDTH, HEIGHT);
    hifft_matrix *matrix;
    assert_ok(hifft_matrix_create(engine, HIFFT_DOUBLE, WIDTH, HEIGHT,
                                  test_device == HIFFT_GPU ? HIFFT_ON_GPU : HIFFT_ON_HOST, &matrix,
                                  &error));
    const hifft_window rows = {.matrix = matrix, .axis = HIFFT_ROWS, .count = WIDTH};
    hifft_pass *pass = begin_pass(engine, 0, HEIGHT, WIDTH);
    hifft_pass_fetch(pass, HIFFT_SECOND, ROW_BYTES, read_rows, &input);
    hifft_pass_fft(pass, HIFFT_SECOND, HIFFT_FORWARD);
    hifft_pass_store(pass, HIFFT_SECOND, rows);
    assert_ok(finish(pass, NULL));

    hifft_plan *plan;
    assert_ok(hifft_plan_create(matrix, HIFFT_INVERSE, HIFFT_BEST, &plan, &error));
    assert_ok(hifft_plan_execute(plan, &error));
    hifft_plan_destroy(plan);

    pass = begin_pass(engine, 0, HEIGHT, WIDTH);
    hifft_pass_load(pass, HIFFT_MAIN, rows);
    hifft_pass_fft(pass, HIFFT_MAIN, HIFFT_INVERSE);
    hifft_pass_emit(pass, HIFFT_MAIN, ROW_BYTES, write_rows, &output);
    assert_ok(finish(pass, NULL));
    direct_dft(input.values, WIDTH, HEIGHT, 1);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        input.values[i] *= WIDTH;
    assert_between(relative_error(output.values, input.values, (int64_t)WIDTH * HEIGHT), 0, 1e-14);
    hifft_matrix_destroy(matrix);
    hifft_engine_destroy(engine);
}

static void windows_move_exactly_their_values(void **state) {
    hifft_engine *engine = start_engine((hifft_options){.threads = 3});
    const array from = noise(WIDTH, HEIGHT), to = noise(WIDTH, HEIGHT), expected = copy_of(to);
    hifft_matrix *source, *target;
    assert_ok(hifft_matrix_wrap(engine, HIFFT_DOUBLE, WIDTH, HEIGHT, from.values, &source, &error));
    assert_ok(hifft_matrix_wrap(engine, HIFFT_DOUBLE, WIDTH, HEIGHT, to.values, &target, &error));
    hifft_pass *pass = begin_pass(engine, 1000, 90, 64);
    hifft_pass_clear(pass, HIFFT_MAIN, 0, 64);
    hifft_pass_load(pass, HIFFT_MAIN, (hifft_window){source, HIFFT_COLUMNS, -993, 10, 170, 41});
    hifft_pass_store(pass, HIFFT_MAIN, (hifft_window){target, HIFFT_ROWS, -900, 4, 30, 50});
    hifft_pass_limit(pass, 0, 1000); /* no block has those lines */
    hifft_pass_store(pass, HIFFT_MAIN, (hifft_window){target, HIFFT_ROWS, -1000, 0, 0, 64});
    assert_ok(finish(pass, NULL));
    for (int line = 0; line < 90; line++)
        for (int i = 4; i < 54; i++)
            *at(expected, 100 + line, 26 + i) =
                i >= 10 && i < 51 ? *at(from, 160 + i, 7 + line) : 0;
    assert_true(relative_error(to.values, expected.values, (int64_t)WIDTH * HEIGHT) == 0);
    hifft_matrix_destroy(source);
    hifft_matrix_destroy(target);
    hifft_engine_destroy(engine);
}

static int dawdle(void *context, int64_t first, int64_t count, void *bytes, int64_t stride) {
    usleep((unsigned)(first * 7919 % 1500));
    return context && first <= 100 && first + count > 100;
}

static int expect_next(void *next, int64_t first, int64_t count, void *bytes, int64_t stride) {
    const bool out_of_order = first != *(int64_t *)next;
    *(int64_t *)next = first + count;
    return out_of_order;
}

static int stop_half_way(void *context, int64_t lines_done) {
    return lines_done > HEIGHT / 2;
}

static void an_ordered_sink_waits_for_slow_workers_but_not_failed_ones(void **state) {
    hifft_engine *engine = start_engine((hifft_options){.threads = 6});
    for (int ending = 0; ending < 3; ending++) {
        int64_t next = 3;
        double seconds = 0;
        hifft_pass *pass = begin_pass(engine, 3, 4 * (int64_t)HEIGHT, WIDTH);
        hifft_pass_account(pass, &seconds);
        hifft_pass_fetch(pass, HIFFT_MAIN, 8, dawdle, ending == 1 ? &next : NULL);
        hifft_pass_emit_in_order(pass, HIFFT_MAIN, 8, expect_next, &next);
        assert_int_equal(finish(pass, ending == 2 ? stop_half_way : NULL),
                         ending ? HIFFT_STOPPED : HIFFT_OK);
        assert_int_equal(next == 3 + 4 * HEIGHT, ending == 0);
        assert_true(seconds > 0);
    }
    hifft_engine_destroy(engine);
}

static void a_mistake_in_an_action_stops_the_pass_before_it_runs(void **state) {
    hifft_engine *engine = start_engine((hifft_options){0});
    hifft_matrix *matrix;
    assert_ok(hifft_matrix_create(engine, HIFFT_DOUBLE, 8, 4, HIFFT_ON_HOST, &matrix, &error));
    const hifft_window mistakes[] = {
        {matrix, HIFFT_ROWS, 1, 0, 0, 8},        {matrix, HIFFT_ROWS, -1, 0, 0, 8},
        {matrix, HIFFT_ROWS, 0, 1, 0, 8},        {matrix, HIFFT_ROWS, 0, 0, 1, 8},
        {matrix, HIFFT_COLUMNS, 0, 0, 0, 5},     {NULL, HIFFT_ROWS, 0, 0, 0, 1},
        {matrix, HIFFT_ROWS, INT64_MAX, 0, 0, 1}};
    for (int i = 0; i < COUNT(mistakes); i++) {
        hifft_pass *pass = begin_pass(engine, 0, 4, 8);
        hifft_pass_clear(pass, HIFFT_MAIN, 0, 8);
        hifft_pass_store(pass, HIFFT_MAIN, mistakes[i]);
        assert_int_equal(finish(pass, NULL), HIFFT_INVALID);
        assert_contains(error.message, "action 1");
    }
    hifft_pass *pass = begin_pass(engine, 0, 4, 8);
    hifft_pass_apply(pass, &(hifft_op){.name = "nowhere"}, NULL, HIFFT_DOUBLE);
    assert_int_equal(finish(pass, NULL), HIFFT_INVALID);
    hifft_matrix_destroy(matrix);
    hifft_engine_destroy(engine);
}

static int fill_with_argument(const void *value, const hifft_block *block) {
    for (int64_t line = 0; line < block->line_count; line++)
        ((double complex *)block->buffer[HIFFT_MAIN])[line * block->stride[HIFFT_MAIN]] =
            *(const int *)value;
    return 0;
}

static void an_op_reads_its_arguments_afresh_in_each_run(void **state) {
    hifft_engine *engine = start_engine((hifft_options){.threads = 3});
    hifft_op op = {.name = "fill", .argument_bytes = sizeof(int)};
    op.cpu[hifft_engine_info(engine)->simd][HIFFT_SINGLE] = fill_with_argument;
    const array found = new_array(1, HEIGHT);
    hifft_matrix *matrix;
    assert_ok(hifft_matrix_wrap(engine, HIFFT_DOUBLE, 1, HEIGHT, found.values, &matrix, &error));
    for (int gpu_only = 0; gpu_only < 2; gpu_only++) {
        const hifft_pass_options options = {.struct_size = sizeof options,
                                            .precision = HIFFT_DOUBLE,
                                            .length = 1,
                                            .line_count = HEIGHT,
                                            .gpu_only = gpu_only};
        hifft_pass *pass;
        assert_ok(hifft_pass_create(engine, &options, &pass, &error));
        int value = 0;
        hifft_pass_apply(pass, &op, &value, HIFFT_SINGLE);
        hifft_pass_store(pass, HIFFT_MAIN, (hifft_window){.matrix = matrix, .count = 1});
        /* The op has no GPU function, so only CPU workers can run it. */
        const bool can_run = !gpu_only && test_device != HIFFT_GPU;
        for (value = 1; value < 3; value++) {
            assert_int_equal(hifft_pass_run(pass, NULL, NULL, &error),
                             can_run ? HIFFT_OK : HIFFT_INVALID);
            for (int row = 0; can_run && row < HEIGHT; row++)
                assert_true(found.values[row] == value);
        }
        hifft_pass_destroy(pass);
    }
    hifft_matrix_destroy(matrix);
    hifft_engine_destroy(engine);
}

static int note_progress(void *last, int64_t lines_done) {
    const bool went_back = lines_done < *(int64_t *)last;
    *(int64_t *)last = lines_done;
    return went_back;
}

static void an_overlapped_pass_is_a_whole_transform(void **state) {
    hifft_engine *engine = start_engine((hifft_options){.threads = 3});
    const array values = noise(HEIGHT, HEIGHT), expected = copy_of(values);
    direct_dft(expected.values, HEIGHT, HEIGHT, -1);
    hifft_matrix *matrix;
    assert_ok(
        hifft_matrix_wrap(engine, HIFFT_DOUBLE, HEIGHT, HEIGHT, values.values, &matrix, &error));
    const hifft_window rows = {.matrix = matrix, .count = HEIGHT};
    double seconds = 0;
    int64_t last = 0;
    hifft_pass *pass = begin_pass(engine, 0, HEIGHT, HEIGHT);
    hifft_pass_account(pass, &seconds);
    hifft_pass_load(pass, HIFFT_MAIN, rows);
    hifft_pass_fft(pass, HIFFT_MAIN, HIFFT_FORWARD);
    assert_int_equal(hifft_pass_run_overlapped(pass, NULL, NULL, &error), HIFFT_INVALID);
    hifft_pass_store(pass, HIFFT_MAIN, rows);
    assert_ok(hifft_pass_run_overlapped(pass, note_progress, &last, &error));
    assert_int_equal(last, HEIGHT);
    assert_same_values(values.values, HIFFT_DOUBLE, expected.values, (int64_t)HEIGHT * HEIGHT);
    const hifft_info *info = hifft_engine_info(engine);
    assert_true(info->fft_seconds > 0 && info->move_seconds > 0);
    assert_near(seconds, info->fft_seconds + info->move_seconds, 1e-9);
    assert_int_equal(hifft_pass_run_overlapped(pass, stop_half_way, NULL, &error), HIFFT_STOPPED);
    hifft_pass_destroy(pass);
    hifft_matrix_destroy(matrix);
    hifft_engine_destroy(engine);
}

/* The pass leaves a bounce buffer, which the upload then fills twice and a little. */
static void a_large_upload_arrives_whole(void **state) {
    enum { BLOCK_BYTES = 5 << 18, BYTES = 2 * BLOCK_BYTES + 1001 };
    if (test_device == HIFFT_CPU)
        skip();
    hifft_engine *engine = start_engine((hifft_options){.threads = 6});
    array input = noise(WIDTH, HEIGHT);
    const hifft_pass_options options = {sizeof options, HIFFT_DOUBLE, WIDTH, .line_count = HEIGHT,
                                        .gpu_block_bytes = BLOCK_BYTES};
    hifft_pass *pass;
    assert_ok(hifft_pass_create(engine, &options, &pass, &error));
    hifft_pass_fetch(pass, HIFFT_MAIN, ROW_BYTES, read_rows, &input);
    assert_ok(finish(pass, NULL));

    const char *sent = (const char *)noise(BYTES / sizeof(double complex) + 1, 1).values + 1;
    void *copy, *found = scratch(BYTES, 1);
    assert_ok(hifft_upload(engine, sent, BYTES, &copy, &error));
    assert_ok(hifft_copy_across(found, copy, BYTES, NULL, &error));
    assert_memory_equal(found, sent, BYTES);
    hifft_release(engine, copy, BYTES);
    hifft_engine_destroy(engine);
}

RUN_SUITE(TEST(a_large_upload_arrives_whole), TEST(an_op_reads_its_arguments_afresh_in_each_run),
          TEST(an_overlapped_pass_is_a_whole_transform),
          TEST(a_matrix_stays_in_its_place_between_passes), TEST(windows_move_exactly_their_values),
          TEST(an_ordered_sink_waits_for_slow_workers_but_not_failed_ones),
          TEST(a_mistake_in_an_action_stops_the_pass_before_it_runs))
