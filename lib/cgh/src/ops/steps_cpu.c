/* Compiled for each precision and instruction set. Loops work on chunks that stay in the first
 * cache, with real and imaginary parts apart, which is the form that vectorises. */
#include <stdlib.h>
#include <string.h>

#include "base/base.h"
#include "draw_lanes.h"
#include "formulas.h"
#include "lines_cpu.h"

enum { CHUNK = 256 };

typedef struct chunk {
    _Alignas(64) real re[CHUNK], im[CHUNK];
} chunk;

/* ---- Source ---- */

/* An image row resampled to a chunk's columns. Enlarged rows reuse it. */
typedef struct resampled_row {
    _Alignas(64) real amplitude[CHUNK];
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

static void draw_chunk(const cgh_layer_args *args, int64_t group, int32_t column, int32_t count,
                       uint32_t *words) {
    const cgh_layer_args key = {.seed = args->seed, .layer = args->layer, .colour = args->colour};
    for (int32_t i = 0; i < count; i += DRAW_LANES)
        draw_lanes(&key, (uint32_t)group, (uint32_t)(column + i), words + i, CHUNK);
}

/* Adds `count` columns of some rows of one group to their sums, from `offset` in the chunk. */
static void add_piece(const cgh_layer_args *args, cgh_span rows, int32_t column, int32_t count,
                      int32_t offset, chunk sums[CGH_DRAW_ROWS]) {
    const cgh_placed_image *image = &args->on_host;
    _Alignas(64) uint32_t words[4 * CHUNK];
    if (args->random)
        draw_chunk(args, rows.first / CGH_DRAW_ROWS, column, count, words);
    else
        memset(words, 0, sizeof words);
    _Alignas(64) real tilt[CHUNK];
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
        const uint32_t *word = words + (int64_t)(in_group / 2) * CHUNK;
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

static void make_chunk(const cgh_layer_args *args, const hifft_block *block, cgh_span rows,
                       cgh_span positions) {
    const cgh_taps *x = &args->on_host.x, *y = &args->on_host.y;
    const cgh_span lit_rows = cgh_overlap(rows, (cgh_span){y->first, y->count});
    chunk sums[CGH_DRAW_ROWS];
    memset(sums, 0, sizeof sums);
    const bool adds = args->add;
    for (int64_t piece = 0; piece < args->fold && lit_rows.count > 0; piece++) {
        const cgh_span columns = {positions.first + piece * block->length, positions.count};
        const cgh_span lit = cgh_overlap(columns, (cgh_span){x->first, x->count});
        if (lit.count > 0)
            add_piece(args, lit_rows, (int32_t)lit.first, (int32_t)lit.count,
                      (int32_t)(lit.first - columns.first), sums);
    }
    for (int64_t row = rows.first; row < cgh_end(rows); row++) {
        complex_value *line = line_of(block, HIFFT_MAIN, row) + positions.first;
        const chunk *sum = &sums[row % CGH_DRAW_ROWS];
#pragma omp simd
        for (int64_t i = 0; i < positions.count; i++) {
            line[i].re = sum->re[i] + (adds ? line[i].re : 0);
            line[i].im = sum->im[i] + (adds ? line[i].im : 0);
        }
    }
}

static int source(const void *arguments, const hifft_block *block) {
    const cgh_span lines = {block->first_line, block->line_count};
    for (int64_t top = lines.first - lines.first % CGH_DRAW_ROWS; top < cgh_end(lines);
         top += CGH_DRAW_ROWS)
        for (int64_t first = 0; first < block->length; first += CHUNK)
            make_chunk(arguments, block, cgh_overlap(lines, (cgh_span){top, CGH_DRAW_ROWS}),
                       (cgh_span){first, cgh_min(CHUNK, block->length - first)});
    return 0;
}

static int mapped_source(const void *arguments, const hifft_block *block) {
    const cgh_layer_args args = *(const cgh_layer_args *)arguments;
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++) {
        complex_value *line = line_of(block, HIFFT_MAIN, row);
        if (!args.add)
            clear(line, block->length);
        for (int64_t start = 0; start < args.fold * block->length; start += block->length) {
            const cgh_span lit =
                cgh_overlap((cgh_span){start, block->length},
                            (cgh_span){args.on_host.x.first, args.on_host.x.count});
            for (int64_t x = lit.first; x < cgh_end(lit); x++)
                line[x - start] = plus(
                    line[x - start], mapped_pixel(&args, &args.on_host, (int32_t)row, (int32_t)x));
        }
    }
    return 0;
}

static int mask(const void *arguments, const hifft_block *block) {
    const cgh_layer_args args = *(const cgh_layer_args *)arguments;
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++) {
        complex_value *line = line_of(block, HIFFT_MAIN, row);
        for (int32_t x = 0; x < block->length; x++)
            line[x] = scaled(line[x], clearness(&args, &args.on_host, (int32_t)row, x));
    }
    return 0;
}

static int random_phase(const void *arguments, const hifft_block *block) {
    const cgh_layer_args args = *(const cgh_layer_args *)arguments;
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++) {
        complex_value *line = line_of(block, HIFFT_MAIN, row);
        for (int32_t x = 0; x < block->length; x++)
            line[x] = times(line[x], phasor(random_turns(&args, (int32_t)row, x)));
    }
    return 0;
}

static int in_window(hifft_op_fn *run, const void *arguments, const hifft_block *block) {
    cgh_layer_args args = *(const cgh_layer_args *)arguments;
    if (!args.spill.open)
        return run(&args, block);
    void *window = args.spill.open(args.spill.context, (int)args.colour, block->first_line,
                                   block->line_count, &args.on_host);
    const int stop = !window || run(&args, block);
    free(window);
    return stop;
}

static int layer_in_window(const void *arguments, const hifft_block *block) {
    return in_window(source, arguments, block);
}

static int mapped_layer_in_window(const void *arguments, const hifft_block *block) {
    return in_window(mapped_source, arguments, block);
}

static int mask_in_window(const void *arguments, const hifft_block *block) {
    return in_window(mask, arguments, block);
}

/* ---- Points ---- */

static void add_points(const cgh_points_args *args, int64_t row, int32_t first, int32_t count,
                       complex_value *line) {
    chunk sum = {0};
    const double left = first * args->pitch[CGH_X],
                 right = (first + count - 1) * args->pitch[CGH_X];
    for (const cgh_emitter *next = args->on_host; next < args->on_host + args->count; next++) {
        const cgh_emitter point = *next;
        /* Most chunks lie outside a near point's cone. */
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

static int points(const void *arguments, const hifft_block *block) {
    const cgh_points_args args = *(const cgh_points_args *)arguments;
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++) {
        complex_value *line = line_of(block, HIFFT_MAIN, row);
        for (int64_t i = 0; i < block->length; i++)
            line[i] = args.behind != 0 ? scaled(line[i], (real)args.behind) : complex_of(0, 0);
        for (int64_t x = 0, count; x < args.width; x += count) {
            count = cgh_min(cgh_min(CHUNK, args.width - x), block->length - x % block->length);
            add_points(&args, row, (int32_t)x, (int32_t)count, line + x % block->length);
        }
    }
    return 0;
}

/* ---- Transfer ---- */

/* Value i takes factor `first + i * direction`. */
CGH_INLINE void multiply(const complex_value *from, complex_value *to, int32_t count,
                         const chunk *factors, int32_t first, int32_t direction, bool add) {
#pragma omp simd
    for (int32_t i = 0; i < count; i++) {
        const real re = factors->re[first + i * direction], im = factors->im[first + i * direction];
        const real product_re = times(complex_of(from[i].re, from[i].im), complex_of(re, im)).re;
        const real product_im = times(complex_of(from[i].re, from[i].im), complex_of(re, im)).im;
        to[i].re = add ? to[i].re + product_re : product_re;
        to[i].im = add ? to[i].im + product_im : product_im;
    }
}

/* Each factor is computed once, for a bin and its negative. */
CGH_INLINE void transfer_line(const cgh_transfer_args *args, double bin_x,
                              const complex_value *from, complex_value *to, int32_t length,
                              bool add) {
    const cgh_bins band = args->passband[CGH_Y];
    /* By magnitude: the bins from 0 up, and those from -1 down. */
    const int64_t lowest = cgh_max(band.low, 0), shallowest = cgh_max(-band.high, 1);
    const cgh_span up = {lowest, band.high + 1 - lowest},
                   down = {shallowest, 1 - band.low - shallowest};
    if (!add)
        clear(to, length);
    chunk factors = {0};
    for (int32_t first = 0; first < cgh_max(cgh_end(up), cgh_end(down)); first += CHUNK) {
        const cgh_span ups = cgh_overlap(up, (cgh_span){first, CHUNK}),
                       downs = cgh_overlap(down, (cgh_span){first, CHUNK});
        const int32_t count = (int32_t)cgh_max(ups.count > 0 ? cgh_end(ups) : 0,
                                               downs.count > 0 ? cgh_end(downs) : 0) -
                              first;
        for (int32_t i = 0; i < count; i++) {
            const complex_value factor = transfer(args, bin_x, first + i);
            factors.re[i] = factor.re;
            factors.im[i] = factor.im;
        }
        const int32_t last = (int32_t)cgh_end(downs) - 1;
        if (ups.count > 0)
            multiply(from + ups.first, to + ups.first, (int32_t)ups.count, &factors,
                     (int32_t)ups.first - first, 1, add);
        if (downs.count > 0)
            multiply(from + length - last, to + length - last, (int32_t)downs.count, &factors,
                     last - first, -1, add);
    }
}

static int apply_transfer(const void *arguments, const hifft_block *block) {
    const cgh_transfer_args args = *(const cgh_transfer_args *)arguments;
    for (int64_t line = block->first_line; line < block->first_line + block->line_count; line++) {
        const int64_t bin_x = args.first_bin + line * args.bin_stride;
        const complex_value *from = line_of(block, HIFFT_MAIN, line);
        complex_value *to = line_of(block, HIFFT_SECOND, line);
        const bool kept = bin_x >= args.passband[CGH_X].low && bin_x <= args.passband[CGH_X].high;
        if (kept && args.add)
            transfer_line(&args, (double)bin_x, from, to, (int32_t)block->length, true);
        else if (kept)
            transfer_line(&args, (double)bin_x, from, to, (int32_t)block->length, false);
        else if (!args.add)
            clear(to, block->length);
    }
    return 0;
}

/* ---- The rest ---- */

static int add(const void *arguments, const hifft_block *block) {
    (void)arguments;
    for (int64_t line = block->first_line; line < block->first_line + block->line_count; line++) {
        const complex_value *from = line_of(block, HIFFT_MAIN, line);
        complex_value *to = line_of(block, HIFFT_SECOND, line);
        for (int64_t i = 0; i < block->length; i++)
            to[i] = plus(to[i], from[i]);
    }
    return 0;
}

static int interleave(const void *arguments, const hifft_block *block) {
    const cgh_interleave_args *args = arguments;
    const int64_t fold = args->fold, run_length = args->run_length;
    for (int64_t line = block->first_line; line < block->first_line + block->line_count; line++) {
        const complex_value *from = line_of(block, HIFFT_SECOND, line);
        complex_value *to = line_of(block, HIFFT_MAIN, line);
        for (int64_t first = 0; first < run_length; first += CHUNK)
            for (int64_t run = 0; run < fold; run++)
                for (int64_t i = first; i < cgh_min(first + CHUNK, run_length); i++)
                    to[i * fold + run] = from[run * run_length + i];
        clear(to + fold * run_length, block->length - fold * run_length);
    }
    return 0;
}

static int measure(const void *arguments, const hifft_block *block) {
    const int32_t width = ((const cgh_coding_args *)arguments)->width;
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++) {
        const complex_value *line = line_of(block, HIFFT_MAIN, row);
        double greatest = 0, total = 0;
#pragma omp simd reduction(max : greatest) reduction(+ : total)
        for (int32_t i = 0; i < width; i++) {
            const double intensity = (double)intensity_of(complex_of(line[i].re, line[i].im));
            greatest = intensity > greatest ? intensity : greatest;
            total += intensity;
        }
        *line_of(block, HIFFT_SECOND, row) = complex_of((real)greatest, (real)total);
    }
    return 0;
}

/* ---- Coding: the functions below make one loop for each kind ---- */

CGH_INLINE void code_lines(const cgh_coding_args *args, coding_kind kind, bool encodes,
                           const hifft_block *block) {
    for (int64_t row = block->first_line; row < block->first_line + block->line_count; row++) {
        complex_value *restrict line = line_of(block, HIFFT_MAIN, row);
        void *restrict samples = line_of(block, HIFFT_SECOND, row);
        if (encodes) {
            for (int32_t i = 0; i < args->width; i++)
                encode_pixel(args, kind, line, (int32_t)row, i, samples);
            continue;
        }
        for (int32_t column = 0; column < args->width; column++) {
            const complex_value value = decode_pixel(args, kind, samples, (int32_t)row, column);
            line[column].re = value.re;
            line[column].im = value.im;
        }
        clear(line + args->width, block->length - args->width);
    }
}

CGH_INLINE void code_samples(const cgh_coding_args *args, cgh_quantity quantity, cgh_sample sample,
                             bool encodes, const hifft_block *block) {
    if (args->carrier.turns_per_metre != 0)
        code_lines(args, (coding_kind){quantity, sample, true}, encodes, block);
    else
        code_lines(args, (coding_kind){quantity, sample, false}, encodes, block);
}

CGH_INLINE void code_levels(const cgh_coding_args *args, cgh_quantity quantity, bool encodes,
                            const hifft_block *block) {
    if (args->sample == CGH_UINT8)
        code_samples(args, quantity, CGH_UINT8, encodes, block);
    else if (args->sample == CGH_UINT16)
        code_samples(args, quantity, CGH_UINT16, encodes, block);
    else
        code_samples(args, quantity, CGH_FLOAT32, encodes, block);
}

static int encode(const void *arguments, const hifft_block *block) {
    const cgh_coding_args args = *(const cgh_coding_args *)arguments;
    if (args.quantity == CGH_AS_INTENSITY)
        code_lines(&args, (coding_kind){CGH_AS_INTENSITY, args.sample, false}, true, block);
    else if (args.quantity == CGH_AS_FIELD)
        code_samples(&args, CGH_AS_FIELD, args.sample, true, block);
    else if (args.quantity == CGH_AS_PHASE)
        code_levels(&args, CGH_AS_PHASE, true, block);
    else if (args.quantity == CGH_AS_DOUBLE_PHASE)
        code_levels(&args, CGH_AS_DOUBLE_PHASE, true, block);
    else if (args.quantity == CGH_AS_AMPLITUDE)
        code_levels(&args, CGH_AS_AMPLITUDE, true, block);
    else
        code_levels(&args, CGH_AS_SIGN, true, block);
    return 0;
}

static int decode(const void *arguments, const hifft_block *block) {
    const cgh_coding_args args = *(const cgh_coding_args *)arguments;
    if (args.quantity == CGH_AS_FIELD)
        code_samples(&args, CGH_AS_FIELD, args.sample, false, block);
    else if (args.quantity == CGH_AS_AMPLITUDE)
        code_samples(&args, CGH_AS_AMPLITUDE, args.sample, false, block);
    else
        code_levels(&args, CGH_AS_PHASE, false, block);
    return 0;
}

EXPORT_OP(layer, layer_in_window)
EXPORT_OP(mapped_layer, mapped_layer_in_window)
EXPORT_OP(mask, mask_in_window)
EXPORT_OP(random_phase, random_phase)
EXPORT_OP(points, points)
EXPORT_OP(transfer, apply_transfer)
EXPORT_OP(add, add)
EXPORT_OP(interleave, interleave)
EXPORT_OP(encode, encode)
EXPORT_OP(decode, decode)
EXPORT_OP(measure, measure)
