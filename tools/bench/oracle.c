#include "oracle.h"

#include <math.h>

/* SplitMix64's output function. */
static uint64_t scramble(uint64_t index) {
    uint64_t bits = (index + 1) * UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

void fill_matrix(const bench_task *task) {
    float complex *singles = (void *)task->data;
    double complex *doubles = (void *)task->data;
#pragma omp parallel for num_threads(task->threads)
    for (int64_t i = 0; i < task->rows * task->size; i++) {
        const uint64_t bits = scramble((uint64_t)(task->first_row * task->size + i));
        const float re = (float)(int32_t)bits * 0x1p-31F;
        const float im = (float)(int32_t)(bits >> 32) * 0x1p-31F;
        if (task->precision == HIFFT_DOUBLE)
            doubles[i] = __builtin_complex((double)re, (double)im);
        else
            singles[i] = __builtin_complex(re, im);
    }
}

static double complex value_at(const bench_task *task, int64_t row, int64_t column) {
    const int64_t index = row * task->size + column;
    if (task->precision == HIFFT_DOUBLE)
        return ((const double complex *)task->data)[index];
    return (double complex)((const float complex *)task->data)[index];
}

static double complex twiddle(int64_t bin, int64_t index, int64_t size) {
    return cexp(__builtin_complex(0.0, -2 * M_PI * (double)(bin * index % size) / (double)size));
}

/* C's own product checks for infinities, which keeps the sum from vectorising. */
static double complex product(double complex a, double complex b) {
    return __builtin_complex(creal(a) * creal(b) - cimag(a) * cimag(b),
                             creal(a) * cimag(b) + cimag(a) * creal(b));
}

oracle oracle_of(const bench_task *task) {
    const int64_t size = task->size;
    oracle truth = {.columns = {size - 1}, .rows = {size - 1}};
    for (int i = 1; i < ORACLE_COLUMNS; i++)
        truth.columns[i] = (int64_t)(scramble((uint64_t)i) % (uint64_t)size);
    for (int i = 1; i < ORACLE_ROWS; i++)
        truth.rows[i] = (int64_t)(scramble(~(uint64_t)i) % (uint64_t)size);

    typedef double complex per_column[ORACLE_COLUMNS];
    const int64_t bytes = size * (int64_t)sizeof(per_column);
    per_column *twiddles = bench_allocate(bytes, 1), *sums = bench_allocate(bytes, 1);
    for (int64_t x = 0; x < size; x++)
        for (int j = 0; j < ORACLE_COLUMNS; j++)
            twiddles[x][j] = twiddle(truth.columns[j], x, size);
#pragma omp parallel for num_threads(task->threads)
    for (int64_t y = 0; y < task->rows; y++) {
        per_column sum = {0};
        for (int64_t x = 0; x < size; x++)
            for (int j = 0; j < ORACLE_COLUMNS; j++)
                sum[j] += product(value_at(task, y, x), twiddles[x][j]);
        for (int j = 0; j < ORACLE_COLUMNS; j++)
            sums[y][j] = sum[j];
    }
#pragma omp parallel for num_threads(task->threads)
    for (int i = 0; i < ORACLE_ROWS; i++)
        for (int64_t y = 0; y < task->rows; y++)
            for (int j = 0; j < ORACLE_COLUMNS; j++)
                truth.bins[i][j] += sums[y][j] * twiddle(truth.rows[i], task->first_row + y, size);
    bench_reduce(task, HIFFT_SUM, (double *)truth.bins, 2 * ORACLE_ROWS * ORACLE_COLUMNS);
    bench_free(twiddles, bytes);
    bench_free(sums, bytes);
    return truth;
}

double oracle_error(const oracle *truth, const bench_task *task) {
    double wrong = 0, whole = 0;
    for (int i = 0; i < ORACLE_ROWS; i++) {
        const int64_t row = truth->rows[i] - task->first_row;
        for (int j = 0; j < ORACLE_COLUMNS; j++) {
            if (row >= 0 && row < task->rows)
                wrong += pow(cabs(value_at(task, row, truth->columns[j]) - truth->bins[i][j]), 2);
            whole += pow(cabs(truth->bins[i][j]), 2);
        }
    }
    bench_reduce(task, HIFFT_SUM, &wrong, 1);
    return sqrt(wrong / whole);
}
