/* cuFFT, loaded on first use so that programs start where it is missing. */
#ifndef HIFFT_CUFFT_LOADER_H
#define HIFFT_CUFFT_LOADER_H

#include <cufft.h>

#include "common.h"

typedef struct hifft_cufft {
    __typeof__(cufftCreate) *create;
    __typeof__(cufftDestroy) *destroy;
    __typeof__(cufftSetAutoAllocation) *set_auto_allocation;
    __typeof__(cufftMakePlanMany64) *make_plan;
    __typeof__(cufftSetStream) *set_stream;
    __typeof__(cufftSetWorkArea) *set_work_area;
    __typeof__(cufftExecC2C) *execute_single;
    __typeof__(cufftExecZ2Z) *execute_double;
} hifft_cufft;

hifft_status hifft_cufft_load(hifft_cufft *cufft, hifft_error *error);

/* A plan for `batch` contiguous lines that has no work area yet. */
cufftResult hifft_cufft_plan(const hifft_cufft *cufft, hifft_precision precision, int64_t length,
                             int64_t batch, cufftHandle *plan, size_t *work_bytes);
cufftResult hifft_cufft_execute(const hifft_cufft *cufft, cufftHandle plan,
                                hifft_precision precision, hifft_direction direction, void *input,
                                void *output);

#endif
