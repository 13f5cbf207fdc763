/* A run of pixels looks up each row around it once, and then weighs whole vectors of it. */
#include "ops/drivers/cpu.h"
#include "ops/backdrop/plain.h"
#include "ops/drivers/spill.h"

enum { LONGEST_MARGIN = RUN };

typedef struct weighing {
    int32_t first, count, y; /* in taps */
    real own_planes[RUN], sums[RUN], weights[RUN];
} weighing;

static void weigh_row(const cgh_layer_args *args, weighing *restrict run, int32_t reach,
                      int32_t down) {
    const int32_t step = reach * args->backdrop_step;
    real planes[RUN + 2 * LONGEST_MARGIN], amplitudes[RUN + 2 * LONGEST_MARGIN];
    for (int32_t i = 0; i < run->count + 2 * step; i++) {
        const surface there =
            surface_at(args, &args->on_host, run->first, run->y, i - step, down * step);
        planes[i] = there.plane;
        amplitudes[i] = there.amplitude;
    }
    for (int32_t shift = 0; shift <= 2 * step; shift += step) {
        for (int32_t i = 0; i < run->count; i++) {
            // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): it takes `step` for negative
            const real weight = trust(planes[i + shift], run->own_planes[i], reach);
            run->sums[i] += weight * amplitudes[i + shift];
            run->weights[i] += weight;
        }
    }
}

static void weigh_run(const cgh_layer_args *args, weighing *run) {
    const cgh_placed_image *image = &args->on_host;
    for (int32_t i = 0; i < run->count; i++) {
        run->own_planes[i] = look_up(&image->planes, run->first + i, run->y);
        run->weights[i] = OWN_WEIGHT;
        run->sums[i] = OWN_WEIGHT * sample_sheet(image, image->amplitude, run->first + i, run->y);
    }
    for (int32_t reach = CGH_BACKDROP_REACH; reach >= NEAREST_REACH; reach /= 2)
        for (int32_t down = -1; down <= 1; down++)
            weigh_row(args, run, reach, down);
}

static void light_run(const cgh_layer_args *args, const hifft_block *block, weighing *run) {
    const cgh_placed_image *image = &args->on_host;
    const int32_t row = run->y + image->y.first;
    const bool has_room = args->backdrop_step <= LONGEST_MARGIN / CGH_BACKDROP_REACH;
    bool is_weighed = false;
    for (int32_t i = 0; i < run->count; i++) {
        const int32_t x = run->first + i, column = x + image->x.first;
        if (column < 0 || column >= block->length || !shows_backdrop(args, image, x, run->y))
            continue;
        if (has_room && !is_weighed)
            weigh_run(args, run);
        is_weighed = has_room;
        add_backdrop(args, (site){row, column, .main = line_of(block, HIFFT_MAIN, row) + column},
                     is_weighed ? run->sums[i] / run->weights[i]
                                : hidden_amplitude(args, image, x, run->y));
    }
}

static int backdrop_rows(const void *arguments, const hifft_block *block) {
    const cgh_layer_args args = *(const cgh_layer_args *)arguments;
    const int32_t columns = args.on_host.x.count;
    weighing run;
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++) {
        run.y = (int32_t)row - args.on_host.y.first;
        for (run.first = 0; run.first < columns; run.first += RUN) {
            run.count = (int32_t)cgh_min(RUN, columns - run.first);
            light_run(&args, block, &run);
        }
    }
    return 0;
}

int CPU_FUNCTION(backdrop)(const void *arguments, const hifft_block *block) {
    return with_sheets(backdrop_rows, arguments, block);
}
