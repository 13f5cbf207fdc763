#include "steps.h"

hifft_step_fn *const *cgh_cpu_steps(hifft_precision precision, hifft_simd simd) {
    static hifft_step_fn *const *const tables[][2] = {
        [HIFFT_PORTABLE] = {cgh_steps_single_portable, cgh_steps_double_portable},
#ifdef __x86_64__
        [HIFFT_AVX2] = {cgh_steps_single_avx2, cgh_steps_double_avx2},
        [HIFFT_AVX512] = {cgh_steps_single_avx512, cgh_steps_double_avx512}
#endif
    };
    return tables[simd][precision];
}

hifft_step_fn *const *cgh_gpu_steps(hifft_precision precision) {
#ifdef CGH_WITH_CUDA
    return precision == HIFFT_DOUBLE ? cgh_steps_double_gpu : cgh_steps_single_gpu;
#else
    (void)precision;
    return NULL;
#endif
}
