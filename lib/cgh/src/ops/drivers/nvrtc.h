/* NVRTC has no system headers. It is given this file in place of each of them, and in place of
 * hifft_passes.h. */
#ifndef CGH_DRIVERS_NVRTC_H
#define CGH_DRIVERS_NVRTC_H

typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
#define DBL_EPSILON 0x1p-52
#define INFINITY __int_as_float(0x7F800000)
#define M_PI 3.14159265358979323846

typedef struct hifft_op hifft_op;

#endif
