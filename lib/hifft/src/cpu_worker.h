/* Runs a pass's actions on a block, on one CPU thread. */
#ifndef HIFFT_CPU_WORKER_H
#define HIFFT_CPU_WORKER_H

#include "engine.h"
#include "team.h"

hifft_status hifft_cpu_create(const hifft_info *info, const char *wisdom_folder, hifft_cpu **cpu,
                              hifft_error *error);
void hifft_cpu_destroy(hifft_cpu *cpu);

int64_t hifft_cpu_block_lines(const hifft_pass_options *options);
int64_t hifft_cpu_memory(const hifft_pass_options *options, int threads);

hifft_status hifft_cpu_prepare(hifft_cpu *cpu, const hifft_pass *pass, hifft_error *error);
/* `block` comes with its lines and length; the worker adds its own buffers. */
hifft_status hifft_cpu_run_block(hifft_pass *pass, const hifft_worker *worker, hifft_block block,
                                 hifft_error *error);

#endif
