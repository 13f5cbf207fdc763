/* Transforms of matrices that lie in files, against direct sums. */
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "engines.h"

static const char *const PATHS[] = {"c", "b", "a", NULL};

static hifft_matrix *open_matrix(hifft_engine *engine, hifft_precision precision, array shape,
                                 hifft_files files) {
    hifft_matrix *matrix;
    files.struct_size = sizeof files;
    assert_ok(
        hifft_matrix_open(engine, precision, shape.width, shape.height, &files, &matrix, &error));
    return matrix;
}

static void any_shape_buffer_and_number_of_files_gives_the_transform(void **state) {
    hifft_engine *engine = start_engine((hifft_options){.threads = 3});
    for (int trial = 0; trial < (test_device == HIFFT_CPU ? 60 : 15); trial++) {
        const array input = noise(1 + random_below(90), 1 + random_below(90));
        const hifft_precision precision = (hifft_precision)random_below(2);
        const hifft_direction direction = (hifft_direction)random_below(2);
        hifft_matrix *matrix =
            open_matrix(engine, precision, input,
                        (hifft_files){.paths = PATHS + random_below(3),
                                      .buffer_bytes = random_below(40000),
                                      .panel_columns = random_below(2) * random_below(40)});
        char *values = in_precision(input, precision);
        const int64_t top = random_below(input.height),
                      row_bytes = input.width * (precision == HIFFT_DOUBLE ? 16 : 8);
        assert_ok(
            hifft_matrix_write(matrix, top, input.height - top, values + top * row_bytes, &error));
        assert_ok(hifft_matrix_write(matrix, 0, top, values, &error));
        transform(matrix, direction);
        assert_ok(hifft_matrix_read(matrix, 0, input.height, values, &error));
        hifft_matrix_destroy(matrix);
        direct_dft(input.values, input.width, input.height, direction == HIFFT_FORWARD ? -1 : 1);
        assert_same_values(values, precision, input.values, input.width * input.height);
    }
    hifft_engine_destroy(engine);
}

static void the_files_keep_the_matrix_and_share_it_evenly(void **state) {
    hifft_engine *engine = start_engine((hifft_options){0});
    const array input = noise(96, 50), output = new_array(96, 50);
    const hifft_files files = {.paths = PATHS, .panel_columns = 8};
    hifft_matrix *matrix = open_matrix(engine, HIFFT_DOUBLE, input, files);
    assert_ok(hifft_matrix_write(matrix, 0, 50, input.values, &error));
    assert_ok(hifft_matrix_sync(matrix, &error));
    hifft_matrix_destroy(matrix);
    for (int i = 0; PATHS[i]; i++) {
        size_t bytes;
        read_bytes(PATHS[i], &bytes);
        assert_int_equal(bytes, 32 * 50 * 16);
    }
    matrix = open_matrix(engine, HIFFT_DOUBLE, input, files);
    assert_ok(hifft_matrix_read(matrix, 0, 50, output.values, &error));
    assert_memory_equal(output.values, input.values, sizeof *input.values * 96 * 50);
    assert_int_equal(hifft_matrix_read(matrix, 1, 50, output.values, &error), HIFFT_INVALID);

    assert_int_equal(truncate("b", 100), 0);
    hifft_plan *plan;
    assert_ok(hifft_plan_create(matrix, HIFFT_FORWARD, HIFFT_BEST, &plan, &error));
    assert_int_equal(hifft_plan_execute(plan, &error), HIFFT_FAILED);
    assert_contains(error.message, "b: ");
    hifft_plan_destroy(plan);
    hifft_matrix_destroy(matrix);
    hifft_engine_destroy(engine);
}

static void a_matrix_with_no_room_is_refused_when_it_is_opened(void **state) {
    hifft_engine *engine = start_engine((hifft_options){0});
    const hifft_files files = {.struct_size = sizeof files, .paths = PATHS + 2};
    struct rlimit before;
    hifft_matrix *matrix;
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &before);
    if (setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, before.rlim_max}) != 0)
        skip();
    const hifft_status status =
        hifft_matrix_open(engine, HIFFT_SINGLE, 1024, 1024, &files, &matrix, &error);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_int_equal(status, HIFFT_NO_MEMORY);
    assert_contains(error.message, "a: File too large");
    hifft_engine_destroy(engine);
}

RUN_SUITE(TEST(any_shape_buffer_and_number_of_files_gives_the_transform),
          TEST(the_files_keep_the_matrix_and_share_it_evenly),
          TEST(a_matrix_with_no_room_is_refused_when_it_is_opened))
