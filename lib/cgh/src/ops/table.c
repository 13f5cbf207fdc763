#include "fit_ops.h"
#include "search_ops.h"

#define BOTH(name, suffix) cgh_##name##_single_##suffix, cgh_##name##_double_##suffix
#ifdef __x86_64__
#define ON_CPU(name)                              \
    {BOTH(name, portable)}, {BOTH(name, avx2)}, { \
        BOTH(name, avx512)                        \
    }
#else
#define ON_CPU(name) \
    { BOTH(name, portable) }
#endif
#ifdef CGH_WITH_CUDA
#define ON_GPU(name) BOTH(name, gpu)
#else
#define ON_GPU(name) NULL
#endif
#define OP(name, shape, bytes, ...)                                                          \
    hifft_op_fn BOTH(name, portable), BOTH(name, avx2), BOTH(name, avx512), BOTH(name, gpu); \
    const hifft_op cgh_##name##_op = {#name,          shape,          bytes,                 \
                                      {ON_CPU(name)}, {ON_GPU(name)}, __VA_ARGS__}

OP(layer, HIFFT_GENERATE, sizeof(cgh_layer_args), 1.5, 0.0012);
OP(mapped_layer, HIFFT_GENERATE, sizeof(cgh_layer_args), 1.5, 0.0012);
OP(mask, HIFFT_MAP, sizeof(cgh_layer_args), 0.5, 0.004);
OP(random_phase, HIFFT_MAP, sizeof(cgh_layer_args), 1.5, 0.0012);
OP(points, HIFFT_GENERATE, sizeof(cgh_points_args), 2, 0.003);
OP(transfer, HIFFT_PAIR, sizeof(cgh_transfer_args), 1.2, 0.008);
OP(add, HIFFT_MAP, 0, 0.5, 0.004);
OP(interleave, HIFFT_PERMUTE, sizeof(cgh_interleave_args), 1, 0.006);
OP(encode, HIFFT_MAP, sizeof(cgh_coding_args), 2, 0.01);
OP(decode, HIFFT_MAP, sizeof(cgh_coding_args), 1.5, 0.0012);
OP(measure, HIFFT_REDUCE, sizeof(cgh_coding_args), 2, 0.01);
OP(target, HIFFT_MAP, sizeof(cgh_target_args), 0.5, 0.004);
OP(miss, HIFFT_REDUCE, sizeof(cgh_miss_args), 1, 0.008);
OP(phase, HIFFT_MAP, sizeof(cgh_phase_args), 3, 0.01);
OP(rotate, HIFFT_MAP, sizeof(cgh_rotate_args), 0.5, 0.004);
OP(threshold, HIFFT_SEQUENTIAL, sizeof(cgh_search_args), 1, 0.003);
OP(flip, HIFFT_SEQUENTIAL, sizeof(cgh_search_args), 1, 0.003);
