#ifndef HIFFT_ENGINE_H
#define HIFFT_ENGINE_H

#include "common.h"

typedef struct hifft_cpu hifft_cpu;
typedef struct hifft_gpu hifft_gpu;

struct hifft_engine {
    hifft_info info;
    bool cpu_takes_lines;
    hifft_cpu *cpu;
    hifft_gpu *gpu;             /* NULL without one */
    hifft_ranks *ranks;         /* likewise */
    hifft_matrix *round_buffer; /* one row, once a pass has gone in rounds */
};

#endif
