/* Eight rows share each random draw, and enlarged rows share their resampled image rows. */
#include "ops/drivers/cpu.h"
#include "ops/drivers/draw_lanes.h"
#include "ops/drivers/spill.h"
#include "ops/layer/plain.h"

/* An image row resampled to a run's columns. Enlarged rows reuse it. */
typedef struct resampled_row {
    _Alignas(64) real amplitude[RUN];
    int64_t image_row;
} resampled_row;

static const real *resample(const cgh_placed_image *image, resampled_row cache[2],
                            int64_t image_row, int32_t column, int32_t count) {
    resampled_row *row = &cache[image_row % 2];
    if (row->image_row != image_row) {
        const cgh_placed_image own = *image;
#pragma omp simd
        for (int32_t i = 0; i < count; i++)
            row->amplitude[i] =
                sample_row(&own, own.amplitude, image_row, column - own.x.first + i);
        row->image_row = image_row;
    }
    return row->amplitude;
}

/* Adds `count` columns of some rows of one group to their sums, from `offset` in the run. */
static void add_segment(const cgh_layer_args *args, cgh_span rows, int32_t column, int32_t count,
                        int32_t offset, split_run sums[CGH_DRAW_ROWS]) {
    const cgh_placed_image *image = &args->on_host;
    _Alignas(64) uint32_t words[4 * RUN];
    if (args->random)
        draw_run(args, rows.first / CGH_DRAW_ROWS, column, count, words);
    else
        memset(words, 0, sizeof words);
    _Alignas(64) real tilt[RUN];
    const cgh_tilt wave = args->tilt;
#pragma omp simd
    for (int32_t i = 0; i < count; i++)
        tilt[i] = tilt_turns(wave, 0, column + i);

    resampled_row cache[2];
    cache[0].image_row = cache[1].image_row = -1;
    for (int64_t row = rows.first; row < cgh_end(rows); row++) {
        const int64_t tap = row - image->y.first;
        const real weight = ((const real *)image->y.weight)[tap];
        const real *upper = resample(image, cache, image->y.low[tap], column, count);
        const real *lower =
            weight == 0 ? upper : resample(image, cache, image->y.low[tap] + 1, column, count);
        const int in_group = (int)(row % CGH_DRAW_ROWS);
        const uint32_t *word = words + (int64_t)(in_group / 2) * RUN;
        real *re = sums[in_group].re + offset, *im = sums[in_group].im + offset;
#pragma omp simd
        for (int32_t i = 0; i < count; i++) {
            const real amplitude = between(upper[i], lower[i], weight);
            const real turns = drawn_turns(word[i], in_group) + tilt[i];
            re[i] += amplitude * phasor(turns).re;
            im[i] += amplitude * phasor(turns).im;
        }
    }
}

static void make_run(const cgh_layer_args *args, const hifft_block *block, cgh_span rows,
                     cgh_span positions) {
    const cgh_taps *x = &args->on_host.x, *y = &args->on_host.y;
    const cgh_span lit_rows = cgh_overlap(rows, (cgh_span){y->first, y->count});
    split_run sums[CGH_DRAW_ROWS];
    memset(sums, 0, sizeof sums);
    const bool adds = args->add;
    for (int64_t segment = 0; segment < args->fold && lit_rows.count > 0; segment++) {
        const cgh_span columns = {positions.first + segment * block->length, positions.count};
        const cgh_span lit = cgh_overlap(columns, (cgh_span){x->first, x->count});
        if (lit.count > 0)
            add_segment(args, lit_rows, (int32_t)lit.first, (int32_t)lit.count,
                        (int32_t)(lit.first - columns.first), sums);
    }
    for (int64_t row = rows.first; row < cgh_end(rows); row++) {
        complex_value *line = line_of(block, HIFFT_MAIN, row) + positions.first;
        const split_run *sum = &sums[row % CGH_DRAW_ROWS];
#pragma omp simd
        for (int64_t i = 0; i < positions.count; i++) {
            line[i].re = sum->re[i] + (adds ? line[i].re : 0);
            line[i].im = sum->im[i] + (adds ? line[i].im : 0);
        }
    }
}

static int make_rows(const void *arguments, const hifft_block *block) {
    const cgh_span lines = {block->first_line, block->line_count};
    for (int64_t top = lines.first - lines.first % CGH_DRAW_ROWS; top < cgh_end(lines);
         top += CGH_DRAW_ROWS)
        for (int64_t first = 0; first < block->length; first += RUN)
            make_run(arguments, block, cgh_overlap(lines, (cgh_span){top, CGH_DRAW_ROWS}),
                     (cgh_span){first, cgh_min(RUN, block->length - first)});
    return 0;
}

int CPU_FUNCTION(layer)(const void *arguments, const hifft_block *block) {
    return with_sheets(make_rows, arguments, block);
}
