/* A family of steps is one source file for the CPU and one for the GPU. Each is compiled for both
 * precisions and every instruction set, and each time defines a table, named by STEP_TABLE.
 * CUDA files include this too. */
#ifndef CGH_FAMILY_H
#define CGH_FAMILY_H

#include <hifft_passes.h>

typedef struct cgh_family {
    hifft_step_fn *const *cpu[HIFFT_AVX512 + 1][2]; /* by instruction set and precision */
    hifft_step_fn *const *gpu[2];                   /* NULL in a build without CUDA */
} cgh_family;

#define CGH_DECLARE_TABLES(name, suffix)                        \
    extern hifft_step_fn *const cgh_##name##_single_##suffix[], \
        *const cgh_##name##_double_##suffix[]
#define CGH_DECLARE_FAMILY(name)        \
    CGH_DECLARE_TABLES(name, portable); \
    CGH_DECLARE_TABLES(name, avx2);     \
    CGH_DECLARE_TABLES(name, avx512);   \
    CGH_DECLARE_TABLES(name, gpu);      \
    extern const cgh_family cgh_##name##_steps

#define CGH_TABLES(name, suffix) \
    { cgh_##name##_single_##suffix, cgh_##name##_double_##suffix }
#ifdef __x86_64__
#define CGH_WIDE_TABLES(name) CGH_TABLES(name, avx2), CGH_TABLES(name, avx512)
#else
#define CGH_WIDE_TABLES(name)
#endif
#ifdef CGH_WITH_CUDA
#define CGH_GPU_TABLES(name) CGH_TABLES(name, gpu)
#else
#define CGH_GPU_TABLES(name) \
    { NULL }
#endif
#define CGH_DEFINE_FAMILY(name)                                                                 \
    const cgh_family cgh_##name##_steps = {{CGH_TABLES(name, portable), CGH_WIDE_TABLES(name)}, \
                                           CGH_GPU_TABLES(name)}

#endif
