/* Rectangles of complex values in device memory. Strides are in values. */
#ifndef HIFFT_CUDA_KERNELS_H
#define HIFFT_CUDA_KERNELS_H

#include <cuda_runtime_api.h>

#include "hifft.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Fails if this build has no code that the current GPU can run. */
cudaError_t hifft_find_kernels(void);
/* A NULL `from` writes zeros. */
cudaError_t hifft_launch_copy(hifft_precision precision, void *to, int64_t to_stride,
                              const void *from, int64_t from_stride, int64_t rows, int64_t columns,
                              cudaStream_t stream);
/* `rows` and `columns` describe `from`. */
cudaError_t hifft_launch_transpose(hifft_precision precision, void *to, int64_t to_stride,
                                   const void *from, int64_t from_stride, int64_t rows,
                                   int64_t columns, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
#endif
