#include "ops/drivers/gpu.h"
#include "ops/drivers/search_gpu.h"
#include "ops/flip/plain.h"

namespace {

// Teams of lanes try the next pixels at once, and the first that gains flips, as trying them in
// turn would. A team shares out the points.
__device__ void flip_pixels(const cgh_search_args &args, const restart &own) {
    __shared__ int first_gain[SEARCHERS / WARP];
    __shared__ score present;
    int lanes = 1;
    while (lanes < WARP && lanes < args.points.count)
        lanes *= 2;
    const int teams = SEARCHERS / lanes, team = threadIdx.x / lanes, lane = threadIdx.x % lanes;
    const random_words key = draw_for(&args, &own, 0);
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
    const restart own = own_restart(args, block);
    const bool goes_on = !own.standing->is_settled;
    if (goes_on)
        flip_pixels(args, own);
    if (threadIdx.x > 0)
        return;
    if (goes_on && args.end_visit == args.pixels)
        end_iteration(&args, &own);
    *(cgh_standing *)own_record(block, HIFFT_SECOND) = *own.standing;
}

} // namespace

int GPU_FUNCTION(flip)(const void *arguments, const hifft_block *block) {
    return launch_search(flip_kernel, arguments, block);
}
