// One thread block to a restart.
#include "lines_gpu.h"
#include "search_formulas.h"
#include "warp_gpu.h"

namespace {

constexpr int SEARCHERS = 512;

struct lit_pixel {
    int32_t row, column;
    complex_value light;

    __device__ lit_pixel(const cgh_search_args &args, int64_t pixel)
        : row(int32_t(pixel / args.points.width)), column(int32_t(pixel % args.points.width)),
          light(lighting(&args, row, column)) {
    }
    __device__ complex_value wave(const cgh_search_args &args, cgh_emitter point) const {
        return wave_at(&args, point, row, column, light);
    }
};

// A warp makes a word.
__device__ void threshold_pixels(const cgh_search_args &args, const restart &own) {
    const int lane = threadIdx.x % WARP;
    unsigned long long clear_pixels = 0;
    for (int64_t pixel = args.first_visit + threadIdx.x; pixel - lane < args.end_visit;
         pixel += SEARCHERS) {
        const lit_pixel here(args, pixel);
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
    const restart own = restart_in(&args, &block, blockIdx.x, true);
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
    hand_in_standing(&block, blockIdx.x, &own);
}

// Teams of lanes try the next pixels at once, and the first that gains flips, as trying them in
// turn would. A team shares out the points.
__device__ void flip_pixels(const cgh_search_args &args, const restart &own) {
    __shared__ int first_gain[SEARCHERS / WARP];
    __shared__ score present;
    int lanes = 1;
    while (lanes < WARP && lanes < args.points.count)
        lanes *= 2;
    const int teams = SEARCHERS / lanes, team = threadIdx.x / lanes, lane = threadIdx.x % lanes;
    const philox4x32_ctr_t key = draw_for(&args, &own, 0);
    const double blur = args.softness * own.standing->first_mean;
    if (threadIdx.x == 0)
        present = present_score(&args, &own, blur);
    __syncthreads();
    for (int64_t visit = args.first_visit; visit < args.end_visit;) {
        const int64_t pixel = pixel_at_visit(&args, key, min(visit + team, args.end_visit - 1));
        const lit_pixel here(args, pixel);
        const double sign = is_clear(&own, pixel) ? -1 : 1;
        const auto flipped = [&](int32_t point) {
            return with_wave(own.foci[point], here.wave(args, own.points[point]),
                             sign * own.weights[point]);
        };
        const score before = present;
        double sum = 0, squares = 0;
        cgh_focus first_flipped = {};
        for (int32_t point = lane; point < args.points.count; point += lanes) {
            const cgh_focus focus = flipped(point);
            const double difference = amplitude_of(focus) - before.mean;
            sum += difference;
            squares += difference * difference;
            first_flipped = point == lane ? focus : first_flipped;
        }
        const score after =
            score_of(&args, blur, before.mean, total_over(lanes, sum), total_over(lanes, squares));
        const unsigned gains = __ballot_sync(ALL_LANES, is_better(after.value, before));
        if (threadIdx.x % WARP == 0)
            first_gain[threadIdx.x / WARP] =
                gains ? int(threadIdx.x + __ffs(int(gains)) - 1) / lanes : teams;
        __syncthreads();
        int winner = teams;
        for (int gain : first_gain)
            winner = min(winner, gain);
        if (team == winner) {
            for (int32_t point = lane; point < args.points.count; point += lanes)
                own.foci[point] = point == lane ? first_flipped : flipped(point);
            if (lane == 0) {
                flip_bit(&own, pixel);
                present = after;
            }
        }
        __syncthreads();
        visit += min(winner + 1, teams);
    }
}

__global__ void __launch_bounds__(SEARCHERS) flip_kernel(cgh_search_args args, hifft_block block) {
    const restart own = restart_in(&args, &block, blockIdx.x, true);
    const bool goes_on = !own.standing->is_settled;
    if (goes_on)
        flip_pixels(args, own);
    if (threadIdx.x > 0)
        return;
    if (goes_on && args.end_visit == args.pixels)
        end_iteration(&args, &own);
    hand_in_standing(&block, blockIdx.x, &own);
}

template <void (*kernel)(cgh_search_args, hifft_block)>
int search(const void *arguments, const hifft_block *block) {
    kernel<<<unsigned(block->line_count), SEARCHERS, 0, cudaStream_t(block->stream)>>>(
        *(const cgh_search_args *)arguments, *block);
    return launch_failed();
}

} // namespace

EXPORT_OP(threshold, search<threshold_kernel>)
EXPORT_OP(flip, search<flip_kernel>)
