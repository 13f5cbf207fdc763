// Enough of CUDA for a C++ compiler to build a fused kernel, and to run it. A block's threads take
// turns from one barrier to the next, upwards and downwards in alternate blocks, so that a missing
// barrier gives a wrong result. The emulator includes this before a kernel's source.
#include <ucontext.h>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

#define __CUDACC__
#define CGH_EMULATED
#define HIFFT_HIDE(...)
#define __device__
#define __global__
#define __shared__
#define __grid_constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __cvta_global_to_generic(address) (address)
#define __ffs __builtin_ffs
#define __cosf cosf
#define __sinf sinf
#define __fmul_rn(a, b) ((a) * (b))
#define __uint_as_float(bits) __builtin_bit_cast(float, uint32_t(bits))
#define __double_as_longlong(x) __builtin_bit_cast(long long, x)
#define rsqrtf(x) (1 / sqrtf(x))
using std::max;
using std::min;

static struct { unsigned x; } threadIdx, blockIdx;

struct cuda_thread {
    ucontext_t context;
    bool has_ended;
};
static std::vector<cuda_thread> cuda_threads;
static ucontext_t scheduler;

static void __syncthreads() {
    swapcontext(&cuda_threads[threadIdx.x].context, &scheduler);
}

// False if some threads ended while others waited at a barrier.
static bool run_block(int threads, void (*thread)()) {
    constexpr size_t STACK_BYTES = 64 << 10;
    static std::vector<char> stacks(threads * STACK_BYTES);
    cuda_threads.assign(threads, {});
    for (int i = 0; i < threads; i++) {
        ucontext_t *context = &cuda_threads[i].context;
        getcontext(context);
        context->uc_stack = {&stacks[i * STACK_BYTES], 0, STACK_BYTES};
        context->uc_link = &scheduler;
        makecontext(context, thread, 0);
    }
    int ended = 0;
    while (ended == 0) {
        for (int i = 0; i < threads; i++) {
            threadIdx.x = blockIdx.x % 2 ? threads - 1 - i : i;
            swapcontext(&scheduler, &cuda_threads[threadIdx.x].context);
            ended += cuda_threads[threadIdx.x].has_ended;
        }
    }
    return ended == threads;
}

// Comes after the kernel. Shared memory starts as NaN, and what lies beyond the tile must stay so.
#define DEFINE_LAUNCHER(size)                                                 \
    hifft::value hifft_tile[2 * size];                                        \
    static hifft::parameters given;                                           \
    extern "C" bool launch(const void *parameters, unsigned tiles) {          \
        memcpy(&given, parameters, sizeof given);                             \
        bool is_sound = true;                                                 \
        for (blockIdx.x = 0; blockIdx.x < tiles; blockIdx.x++) {              \
            memset(hifft_tile, 0xFF, sizeof hifft_tile);                      \
            is_sound &= run_block(hifft::THREADS, [] {                        \
                hifft::hifft_fused(given);                                    \
                cuda_threads[threadIdx.x].has_ended = true;                   \
            });                                                               \
            for (int i = size; i < 2 * size; i++)                             \
                is_sound &= __builtin_bit_cast(int64_t, hifft_tile[i]) == -1; \
        }                                                                     \
        return is_sound;                                                      \
    }
