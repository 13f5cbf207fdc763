#include "ops/drivers/gpu.h"
#include "ops/drivers/search_gpu.h"
#include "ops/threshold/plain.h"

namespace {

// A warp makes a word.
__device__ void threshold_pixels(const cgh_search_args &args, const restart &own) {
    const int lane = threadIdx.x % WARP;
    unsigned long long clear_pixels = 0;
    for (int64_t pixel = args.first_visit + threadIdx.x; pixel - lane < args.end_visit;
         pixel += SEARCHERS) {
        const lit_pixel here(args, min(pixel, args.pixels - 1));
        real field = 0;
        for (int32_t point = 0; point < args.points.count; point++)
            field += fringe_of(own.foci[point], here.wave(args, own.points[point]));
        const unsigned word = __ballot_sync(ALL_LANES, field > 0 && pixel < args.pixels);
        clear_pixels += __popc(word);
        if (lane == 0)
            own.bits[pixel / WARP] = word;
    }
    if (lane == 0)
        atomicAdd((unsigned long long *)&own.standing->clear_pixels, clear_pixels);
}

// A warp sums a point's field.
__device__ void sum_clear_pixels(const cgh_search_args &args, const restart &own) {
    const int lane = threadIdx.x % WARP;
    for (int32_t point = threadIdx.x / WARP; point < args.points.count; point += SEARCHERS / WARP) {
        cgh_focus sum = {};
        for (int64_t pixel = args.first_visit + lane; pixel < args.end_visit; pixel += WARP)
            if (is_clear(&own, pixel))
                sum = with_wave(sum, lit_pixel(args, pixel).wave(args, own.points[point]),
                                own.weights[point]);
        const double re = total_over(WARP, sum.re), im = total_over(WARP, sum.im);
        if (lane == 0) {
            own.foci[point].re += re;
            own.foci[point].im += im;
        }
    }
}

__global__ void __launch_bounds__(SEARCHERS)
    threshold_kernel(cgh_search_args args, hifft_block block) {
    const restart own = own_restart(args, block);
    if (args.first_visit == 0) {
        if (threadIdx.x == 0)
            *own.standing = {};
        for (int32_t point = threadIdx.x; point < args.points.count; point += SEARCHERS)
            own.foci[point] = first_focus(&args, &own, point);
    }
    __syncthreads();
    threshold_pixels(args, own);
    __syncthreads();
    sum_clear_pixels(args, own);
    __syncthreads();
    if (threadIdx.x > 0)
        return;
    if (args.end_visit == args.pixels)
        end_iteration(&args, &own);
    *(cgh_standing *)own_record(block, HIFFT_SECOND) = *own.standing;
}

} // namespace

int GPU_FUNCTION(threshold)(const void *arguments, const hifft_block *block) {
    return launch_search(threshold_kernel, arguments, block);
}
