#include "ops/drivers/gpu.h"
#include "ops/points/plain.h"

namespace {

// Rows share much of a point's arithmetic. All threads read the same point at the same time, which
// the cache broadcasts.
constexpr int ROWS = MOST_POINT_ROWS;

__global__ void points_kernel(cgh_points_args args, lines block) {
    on_rows<ROWS>(block, narrowed(args.behind) != 0,
                  [&](site at) { points_on_rows(&args, at, ROWS); });
}

} // namespace

int GPU_FUNCTION(points)(const void *arguments, const hifft_block *block) {
    cgh_points_args some = *(const cgh_points_args *)arguments;
    const int64_t groups = groups_of(ROWS, block), pixels = groups * ROWS * (some.width + 1);
    int64_t left = some.count;
    do {
        some.count = int32_t(min(left, max(MOST_WAVES / pixels, int64_t(1))));
        if (launch(points_kernel, &some, block, groups, block->length, 1))
            return 1;
        left -= some.count;
        some.on_gpu += some.count;
        some.behind = 1;
    } while (left > 0);
    return 0;
}
