/* Transforms of matrices that are spread over ranks, against direct sums. */
#include "spread.h"

/* Ranks own uneven numbers of rows, and some none. */
static void check_shape(int64_t width, int64_t most_rows) {
    const hifft_ranks_info *info = join();
    int64_t height = 0, first = 0, own = 0;
    for (int rank = 0; rank < info->count; rank++) {
        const int64_t rows = (rank == 1) + (random_below(4) > 0) * random_below(most_rows);
        first = rank == info->rank ? height : first;
        own = rank == info->rank ? rows : own;
        height += rows;
    }
    const array input = noise(width, height);
    const hifft_precision precision = (hifft_precision)random_below(2);
    const int64_t row_bytes = width * (precision == HIFFT_DOUBLE ? 16 : 8);
    const spread matrix = spread_rows(precision, width, own, 1 + (int)random_below(2));
    memcpy(hifft_matrix_data(matrix.own),
           (char *)in_precision(input, precision) + first * row_bytes, (size_t)(own * row_bytes));
    transform(matrix.whole, HIFFT_FORWARD);
    direct_dft(input.values, width, height, -1);
    if (own > 0)
        assert_same_values(hifft_matrix_data(matrix.own), precision, at(input, first, 0),
                           own * width);
    drop(matrix);
}

static void any_shape_and_ownership_gives_the_transform(void **state) {
    check_shape(1, 1);
    check_shape(2, 40);
    for (int trial = 0; trial < 6; trial++)
        check_shape(1 + random_below(100), 30);
}

/* An impulse on rank 1 becomes a plane wave. */
static void check_impulse(int64_t width, int64_t rows, int threads) {
    const hifft_ranks_info *info = join();
    const int64_t height = rows * info->count, top = rows * info->rank;
    const spread matrix = spread_rows(HIFFT_DOUBLE, width, rows, threads);
    double complex *values = hifft_matrix_data(matrix.own);
    const array expected = new_array(width, rows);
    memset(values, 0, (size_t)(width * rows) * sizeof *values);
    values[3 * width + 5] = info->rank == 1;
    for (int64_t y = 0; y < rows; y++)
        for (int64_t x = 0; x < width; x++)
            *at(expected, y, x) = turn(-(double)((top + y) * (rows + 3) % height) / (double)height -
                                       (double)(x * 5 % width) / (double)width);
    transform(matrix.whole, HIFFT_FORWARD);
    assert_same_values(values, HIFFT_DOUBLE, expected.values, width * rows);
    drop(matrix);
}

/* Large enough for several rounds, and for streams of several messages. */
static void all_but_the_diagonal_blocks_are_sent_there_and_back(void **state) {
    enum { BLOCK = 640 };
    const hifft_ranks_info *info = join(), before = *info;
    const int64_t side = (int64_t)BLOCK * info->count;
    check_impulse(side, BLOCK, 2);
    assert_int_equal(info->exchanges - before.exchanges, 2);
    assert_int_equal(info->bytes_sent - before.bytes_sent, (side - BLOCK) * BLOCK * 16 * 2);
    assert_string_equal(info->exchange, getenv("HIFFT_EXCHANGE"));
}

/* The threads decide the size and the order of the rounds, and the last round here is uneven. */
static void ranks_may_have_any_threads(void **state) {
    check_impulse(1999, 500, 1);
    check_impulse(1999, 500, 1 + join()->rank);
}

static int stop_on_the_last_rank(void *context, int64_t lines_done) {
    return join()->rank == join()->count - 1;
}

static void a_failure_on_one_rank_reaches_them_all(void **state) {
    const hifft_ranks_info *info = join();
    const spread matrix = spread_rows(HIFFT_SINGLE, 600, 4, 2);
    const hifft_pass_options options = {
        .struct_size = sizeof options, .length = 4 * (int64_t)info->count, .line_count = 600};
    const hifft_window columns = {matrix.whole, HIFFT_COLUMNS, .count = options.length};
    hifft_pass *pass;
    assert_ok(hifft_pass_create(matrix.engine, &options, &pass, &error));
    hifft_pass_load(pass, HIFFT_MAIN, columns);
    hifft_pass_store(pass, HIFFT_MAIN, columns);
    assert_int_equal(hifft_pass_run(pass, stop_on_the_last_rank, NULL, &error), HIFFT_STOPPED);
    assert_int_equal(hifft_ranks_conclude(ranks, 10 + info->rank, error.message, sizeof error),
                     9 + info->count);
    assert_contains(error.message, "progress");
    assert_ok(hifft_pass_run(pass, NULL, NULL, &error));
    assert_int_equal(hifft_ranks_conclude(ranks, 0, error.message, sizeof error), 0);
    hifft_pass_destroy(pass);
    drop(matrix);
}

RUN_SUITE(TEST(any_shape_and_ownership_gives_the_transform),
          TEST(all_but_the_diagonal_blocks_are_sent_there_and_back),
          TEST(ranks_may_have_any_threads), TEST(a_failure_on_one_rank_reaches_them_all))
