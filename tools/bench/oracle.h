/* The benchmark's input, and some bins of its transform by direct summation in double. */
#ifndef BENCH_ORACLE_H
#define BENCH_ORACLE_H

#include <complex.h>

#include "bench.h"

enum { ORACLE_COLUMNS = 4, ORACLE_ROWS = 64 };

typedef struct oracle {
    int64_t columns[ORACLE_COLUMNS], rows[ORACLE_ROWS];
    double complex bins[ORACLE_ROWS][ORACLE_COLUMNS];
} oracle;

/* The same noise every time. */
void fill_matrix(const bench_task *task);
/* From the filled matrix. */
oracle oracle_of(const bench_task *task);
/* The relative L2 error of the transformed matrix. */
double oracle_error(const oracle *truth, const bench_task *task);

#endif
