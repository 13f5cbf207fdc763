/* Makes a hifft_op of each line of table.h. */
#include "ops/eye_ops.h"
#include "ops/far_ops.h"
#include "ops/fit_ops.h"
#include "ops/image_ops.h"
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

#define TAKES_ROWS(op, count)                                                        \
    .source.rows_header = "ops/" #op "/rows.h", .source.rows_function = #op "_rows", \
    .source.rows = (count)

#define IS_QUICK(op) .source.quick_function = #op "_quick"

#define CGH_OP(op, form, type, loop, kernel, cpu_time, ...)                                   \
    const hifft_op cgh_##op##_op = {                                                          \
        .name = #op,                                                                          \
        .shape = HIFFT_##form,                                                                \
        .argument_bytes = __builtin_types_compatible_p(type, cgh_no_args) ? 0 : sizeof(type), \
        .cpu = {ON_CPU(op)},                                                                  \
        .gpu = {ON_GPU(op)},                                                                  \
        .source.files = cgh_device_headers,                                                   \
        .source.header = "ops/" #op "/plain.h",                                               \
        .source.function = #op "_plain",                                                      \
        .source.combine_function = #op "_combine",                                            \
        .source.argument_type = #type,                                                        \
        .source.double_macro = "CGH_DOUBLE",                                                  \
        .cpu_nanoseconds = (cpu_time),                                                        \
        .gpu_nanoseconds = __VA_ARGS__};
#include "ops/table.h"
