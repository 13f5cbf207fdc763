/* Makes a hifft_op of each line of table.h. */
#include "ops/fit_ops.h"
#include "ops/search_ops.h"

extern const hifft_source_file cgh_device_headers[]; /* written by embed.cmake */

#define BOTH(op, device) cgh_##op##_single_##device, cgh_##op##_double_##device
#define CGH_OP(op, ...) \
    hifft_op_fn BOTH(op, portable), BOTH(op, avx2), BOTH(op, avx512), BOTH(op, gpu);
#include "ops/table.h"

// clang-format off
#ifdef __x86_64__
#define ON_CPU(op) {BOTH(op, portable)}, {BOTH(op, avx2)}, {BOTH(op, avx512)}
#else
#define ON_CPU(op) {BOTH(op, portable)}
#endif
// clang-format on
#ifdef CGH_WITH_CUDA
#define ON_GPU(op) BOTH(op, gpu)
#else
#define ON_GPU(op) NULL
#endif

#define CGH_OP(op, form, type, loop, kernel, cpu_time, gpu_time)                              \
    const hifft_op cgh_##op##_op = {                                                          \
        .name = #op,                                                                          \
        .shape = HIFFT_##form,                                                                \
        .argument_bytes = __builtin_types_compatible_p(type, cgh_no_args) ? 0 : sizeof(type), \
        .cpu = {ON_CPU(op)},                                                                  \
        .gpu = {ON_GPU(op)},                                                                  \
        .cpu_nanoseconds = (cpu_time),                                                        \
        .gpu_nanoseconds = (gpu_time),                                                        \
        .source = {.files = cgh_device_headers,                                               \
                   .header = "ops/" #op "/plain.h",                                           \
                   .function = #op "_plain",                                                  \
                   .argument_type = #type,                                                    \
                   .double_macro = "CGH_DOUBLE"}};
#include "ops/table.h"
