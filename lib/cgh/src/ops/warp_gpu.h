// Sums in a fixed order, so that a seed repeats its result.
#ifndef CGH_WARP_GPU_H
#define CGH_WARP_GPU_H

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = ~0U;

// Gives each of `lanes` neighbours, a power of two, their total. The whole warp must call it.
template <typename Value> __device__ Value total_over(int lanes, Value own) {
    for (int apart = lanes / 2; apart > 0; apart /= 2)
        own += __shfl_xor_sync(ALL_LANES, own, apart);
    return own;
}

#endif
