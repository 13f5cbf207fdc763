/* Two ranks that each owe the other more than 2^31 bytes. It takes 10 GB. */
#include "spread.h"

enum { SIDE = 34560, ROWS = SIDE / 2, IMPULSE_X = 7, IMPULSE_Y = SIDE - 3 };

static void an_impulse_becomes_a_plane_wave(void **state) {
    const hifft_ranks_info *info = join();
    const spread matrix = spread_rows(HIFFT_SINGLE, SIDE, ROWS, 0);
    float complex *values = hifft_matrix_data(matrix.own), *roots = scratch(SIDE, sizeof *roots);
    memset(values, 0, sizeof *values * SIDE * ROWS);
    values[(int64_t)(IMPULSE_Y - ROWS) * SIDE + IMPULSE_X] = info->rank == 1;
    transform(matrix.whole, HIFFT_FORWARD);
    for (int i = 0; i < SIDE; i++)
        roots[i] = (float complex)turn(-(double)i / SIDE);
    double wrong = 0;
    for (int64_t y = 0; y < ROWS; y++) {
        const int64_t down = (y + (int64_t)info->rank * ROWS) * IMPULSE_Y;
        for (int64_t x = 0; x < SIDE; x++)
            wrong += power(
                (double complex)(values[y * SIDE + x] - roots[(down + x * IMPULSE_X) % SIDE]));
    }
    assert_between(sqrt(wrong / SIDE / ROWS), 0, 2e-6);
    assert_true(info->bytes_sent / info->exchanges > INT64_C(1) << 31);
    drop(matrix);
}

RUN_SUITE(TEST(an_impulse_becomes_a_plane_wave))
