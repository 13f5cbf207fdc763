/* `wide` is for lengths and phases of millions of turns. It is double, except in single precision
 * on a GPU, where most run doubles 32 or 64 times slower than floats. There it is the sum of two
 * floats, which has 46 bits or more, and CGH_NARROW is defined. */
#ifndef CGH_FORMULAS_WIDE_H
#define CGH_FORMULAS_WIDE_H

#include <stdint.h>

#include "ops/formulas/arithmetic.h"

#if !defined(__CUDACC__) || defined(CGH_DOUBLE)

typedef double wide;
typedef double row_number;
typedef double running_sum;

CGH_INLINE real narrowed(double x) {
    return (real)x;
}

#else
#define CGH_NARROW

typedef int32_t row_number;
typedef float running_sum; /* of a thread's few values */

/* Doubles in the arguments are taken apart with integer instructions. */
struct double_bits {
    uint64_t mantissa; /* with its leading 1 */
    int32_t exponent;
    bool is_negative;

    __device__ double_bits(double x) {
        const uint64_t bits = (uint64_t)__double_as_longlong(x);
        mantissa = (bits & ((1ULL << 52) - 1)) | 1ULL << 52;
        exponent = (int32_t)(bits >> 52 & 0x7FF) - 1023;
        is_negative = bits >> 63;
    }
};

struct wide {
    float high, low;

    __device__ wide(float first, float second = 0) : high(first), low(second) {
    }
    __device__ wide(int32_t whole) : high((float)(whole & ~0xFF)), low((float)(whole & 0xFF)) {
        *this = exact_sum(high, low);
    }
    __device__ wide(double x) {
        const double_bits bits(x);
        const uint32_t head = (uint32_t)bits.is_negative << 31 | (uint32_t)(bits.exponent + 127)
                                                                     << 23;
        const float unit = bits.exponent > -127 ? __uint_as_float(head) : 0;
        const uint64_t rounded = (bits.mantissa + (1 << 28)) >> 29;
        high = (float)(int32_t)rounded * 0x1p-23F * unit;
        low = (float)(int32_t)(bits.mantissa - (rounded << 29)) * 0x1p-52F * unit;
    }
    static __device__ wide exact_sum(float a, float b) {
        const float sum = a + b, from_b = sum - a;
        return wide(sum, (a - (sum - from_b)) + (b - from_b));
    }
};

CGH_INLINE float narrowed(wide x) {
    return x.high + x.low;
}

CGH_INLINE float narrowed(double x) {
    const uint64_t bits = (uint64_t)__double_as_longlong(x), size = bits & ~(1ULL << 63);
    const uint32_t rounded =
        (uint32_t)((max(size, (uint64_t)896 << 52) - ((uint64_t)896 << 52) + (1 << 28)) >> 29);
    return __uint_as_float(rounded | ((uint32_t)(bits >> 32) & 1U << 31));
}

CGH_INLINE wide operator+(wide a, wide b) {
    const wide sum = wide::exact_sum(a.high, b.high);
    const float low = sum.low + (a.low + b.low), high = sum.high + low;
    return wide(high, low - (high - sum.high));
}

CGH_INLINE wide operator-(wide a, wide b) {
    return a + wide(-b.high, -b.low);
}

/* The intrinsic keeps the compiler from fusing that product into a later sum. */
CGH_INLINE wide operator*(wide a, wide b) {
    const float high = __fmul_rn(a.high, b.high);
    return wide(high, fmaf(a.low, b.high, fmaf(a.high, b.low, fmaf(a.high, b.high, -high))));
}

CGH_INLINE wide operator/(wide a, wide b) {
    const float high = a.high / b.high;
    return wide(high, narrowed(a - b * high) / b.high);
}

CGH_INLINE bool operator<=(wide a, wide b) {
    return (a.high - b.high) + (a.low - b.low) <= 0;
}

CGH_INLINE wide absolute(wide x) {
    return x.high < 0 ? wide(-x.high, -x.low) : x;
}

/* One step of Newton's method. The hardware's first guess has 22 bits. */
CGH_INLINE wide wide_root(wide x) {
    const float positive = fmaxf(x.high + x.low, 1e-30F), inverse = rsqrtf(positive),
                high = __fmul_rn(positive, inverse);
    return wide(high, (fmaf(-high, high, x.high) + x.low) * (0.5F * inverse));
}

/* The low part can be many turns too. */
CGH_INLINE float wrapped(wide turns) {
    const float fraction = (turns.high - rintf(turns.high)) + turns.low;
    return fraction - nearest(fraction);
}

/* The fraction of a turn, in units of 2^-64. */
CGH_INLINE uint64_t fixed_turns(double turns) {
    const double_bits bits(turns);
    const int32_t shift = bits.exponent + 12;
    const uint64_t size = bits.mantissa << min(max(shift, 0), 63) >> min(max(-shift, 0), 63);
    return bits.is_negative ? -size : size;
}

#endif

#ifndef CGH_NARROW
CGH_INLINE double absolute(double x) {
    return fabs(x);
}

CGH_INLINE double wide_root(double x) {
    return sqrt(x);
}
#endif

#endif
