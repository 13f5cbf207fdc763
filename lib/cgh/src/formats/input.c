#include "input.h"

cgh_status cgh_check_pixels(int64_t width, int64_t height, cgh_error *error) {
    if (cgh_min(width, height) < 1 || cgh_max(width, height) > CGH_LONGEST_SIDE ||
        width * height > INT64_C(1) << CGH_MOST_PIXELS_LOG2)
        return cgh_fail(error, CGH_INVALID,
                        "expected 1 to %d pixels a side, and at most 2^%d in all", CGH_LONGEST_SIDE,
                        CGH_MOST_PIXELS_LOG2);
    return CGH_OK;
}
