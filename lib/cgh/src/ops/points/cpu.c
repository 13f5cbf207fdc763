/* Each point is added to a run of pixels at once, unless its light cannot reach them. */
#include "ops/drivers/cpu.h"
#include "ops/points/plain.h"

static void add_points(const cgh_points_args *args, int64_t row, int32_t first, int32_t count,
                       complex_value *line) {
    split_run sum = {0};
    const double left = first * args->pitch[CGH_X],
                 right = (first + count - 1) * args->pitch[CGH_X];
    for (const cgh_emitter *next = args->on_host; next < args->on_host + args->count; next++) {
        const cgh_emitter point = *next;
        /* Most runs lie outside a near point's cone. */
        const double x = cgh_clamp(point.x, left, right) - point.x,
                     y = (double)row * args->pitch[CGH_Y] - point.y;
        const double far_x = fabs(x) + right - left, rest = y * y + point.z * point.z;
        if (fabs(x) * args->pitch[CGH_X] > 0.501 * args->wavelength * sqrt(x * x + rest) ||
            fabs(y) * args->pitch[CGH_Y] > 0.501 * args->wavelength * sqrt(far_x * far_x + rest))
            continue;
        for (int32_t i = 0; i < count; i++) {
            const complex_value wave = point_wave(args, point, (double)row, first + i);
            sum.re[i] += wave.re;
            sum.im[i] += wave.im;
        }
    }
    for (int32_t i = 0; i < count; i++)
        line[i] = plus(line[i], times(complex_of(sum.re[i], sum.im[i]),
                                      phasor(tilt_turns(args->tilt, 0, first + i))));
}

int CPU_FUNCTION(points)(const void *arguments, const hifft_block *block) {
    const cgh_points_args args = *(const cgh_points_args *)arguments;
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++) {
        complex_value *line = line_of(block, HIFFT_MAIN, row);
        for (int64_t i = 0; i < block->length; i++)
            line[i] = args.behind != 0 ? scaled(line[i], (real)args.behind) : complex_of(0, 0);
        for (int64_t x = 0, count; x < args.width; x += count) {
            count = cgh_min(cgh_min(RUN, args.width - x), block->length - x % block->length);
            add_points(&args, row, (int32_t)x, (int32_t)count, line + x % block->length);
        }
    }
    return 0;
}
