/* The GPU's share of a rival: lines sent through four streams, and cuFFT alone. */
#ifndef BENCH_GPU_KIT_H
#define BENCH_GPU_KIT_H

#include "bench.h"

typedef struct gpu_kit gpu_kit;

/* With `whole_if_fits`, a matrix that fits stays on the GPU from its rows to its columns. */
gpu_kit *gpu_kit_plan(const bench_task *task, bool whole_if_fits);
void gpu_kit_destroy(gpu_kit *kit);

/* Queues lines [first, end) of `data`, which is pinned. Columns are transformed strided. */
void gpu_queue(const gpu_kit *kit, char *data, hifft_axis axis, int64_t first, int64_t end);
void gpu_await(void);

void gpu_pin(void *data, int64_t bytes);
void gpu_unpin(void *data);

#endif
