// Defines the GPU functions of the ops that have no gpu.cu. ops.cmake writes a file that includes
// every plain.h and then this.
#include "ops/drivers/gpu.h"

#define PLAIN(name, shape, type)                                              \
    namespace {                                                               \
    shape##_KERNEL(name, type, 0, block.length)                               \
    }                                                                         \
    int GPU_FUNCTION(name)(const void *arguments, const hifft_block *block) { \
        return launch(name##_kernel, arguments, block, block->line_count,     \
                      HIFFT_##shape == HIFFT_REDUCE ? 1 : block->length);     \
    }
#define TUNED(name, shape, type)
#define CGH_OP(name, shape, type, cpu, gpu, ...) gpu(name, shape, type)
#include "ops/table.h"
