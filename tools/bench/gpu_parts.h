/* The GPU's share of a rival: lines staged through four streams, and cuFFT alone. */
#ifndef BENCH_GPU_PARTS_H
#define BENCH_GPU_PARTS_H

#include "bench.h"

typedef struct gpu_parts gpu_parts;

/* With `whole_if_fits`, a matrix that fits stays on the GPU from its rows to its columns. */
gpu_parts *gpu_parts_plan(const bench_task *task, bool whole_if_fits);
void gpu_parts_destroy(gpu_parts *parts);

/* Queues lines [first, end) of `data`, which is pinned. Columns are transformed strided. */
void gpu_queue(const gpu_parts *parts, char *data, hifft_axis axis, int64_t first, int64_t end);
void gpu_await(void);

void gpu_pin(void *data, int64_t bytes);
void gpu_unpin(void *data);

#endif
