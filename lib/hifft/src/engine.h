#ifndef HIFFT_ENGINE_H
#define HIFFT_ENGINE_H

#include "common.h"

typedef struct hifft_cpu hifft_cpu;
typedef struct hifft_gpu hifft_gpu;

enum { HIFFT_MOST_DEBTS = 16 };

/* The accounts of passes that have returned early, and their shares of the time to wait for them.
 */
typedef struct hifft_debts {
    double *accounts[HIFFT_MOST_DEBTS], shares[HIFFT_MOST_DEBTS], total;
    int count, passes;
} hifft_debts;

struct hifft_engine {
    hifft_info info;
    bool cpu_takes_lines, keeps_kernels;
    hifft_cpu *cpu;
    hifft_gpu *gpu;             /* NULL without one */
    hifft_ranks *ranks;         /* likewise */
    hifft_matrix *round_buffer; /* one row, once a pass has gone in rounds */
    hifft_debts debts;
};

#endif
