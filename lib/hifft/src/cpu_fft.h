/* FFTW plans for single lines. Every line of a length goes through the same plan, so results do
 * not depend on the thread count or the block size. */
#ifndef HIFFT_CPU_FFT_H
#define HIFFT_CPU_FFT_H

#include "common.h"

/* FFTW's vector code needs this of both arrays, up to AVX-512. */
enum { HIFFT_FFTW_ALIGNMENT = 16 };

typedef struct hifft_cpu_fft {
    struct hifft_cpu_fft *next;
    hifft_precision precision;
    hifft_direction direction;
    int64_t length;
    bool in_place; /* otherwise input and output must differ */
    void *fftw_plan;
} hifft_cpu_fft;

/* Finds the plan in the list, or makes and adds it. `wisdom_folder` may be NULL. */
hifft_status hifft_cpu_fft_find(hifft_cpu_fft **list, const hifft_pass_options *line,
                                hifft_direction direction, const char *wisdom_folder,
                                const hifft_cpu_fft **fft, hifft_error *error);
void hifft_cpu_fft_run(const hifft_cpu_fft *fft, void *input, void *output);
void hifft_cpu_fft_destroy_all(hifft_cpu_fft *list);

#endif
