/* What a job has used: its time, by step, and the engine's counts. */
#ifndef CGH_METER_H
#define CGH_METER_H

#include <omp.h>

#include "program/program.h"

typedef struct cgh_usage {
    double seconds[CGH_STEP_COUNT], fft_seconds, move_seconds, gpu_bytes;
    int64_t transforms, cpu_lines, gpu_lines, fused_lines;
} cgh_usage;

typedef struct cgh_meter {
    cgh_usage usage;
    double started, charged_until;
} cgh_meter;

static inline cgh_meter cgh_start_meter(void) {
    const double now = omp_get_wtime();
    return (cgh_meter){.started = now, .charged_until = now};
}

/* Gives `step` the time that no step has had yet. */
static inline void cgh_charge(cgh_meter *meter, cgh_step step) {
    const double now = omp_get_wtime();
    meter->usage.seconds[step] += now - meter->charged_until;
    meter->charged_until = now;
}

static inline double cgh_charged_seconds(const cgh_meter *meter) {
    return meter->charged_until - meter->started;
}

#endif
