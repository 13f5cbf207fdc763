// Compiled for each precision. The engine checks each launch.
#include "formulas.h"
#include "lines_gpu.h"

namespace {

// A thread makes one position of a group of rows, keeping the folded sums in registers.
__global__ void source_kernel(cgh_layer_args args, lines block) {
    const cgh_placed_image &image = args.on_gpu;
    const int32_t position = block.position(0, 1);
    if (position >= block.length)
        return;
    const int32_t group = int32_t(block.first / CGH_DRAW_ROWS + block.index());
    const int32_t first_tap = group * CGH_DRAW_ROWS - image.y.first;
    int32_t low[CGH_DRAW_ROWS];
    real weight[CGH_DRAW_ROWS];
    complex_value sum[CGH_DRAW_ROWS] = {};
#pragma unroll
    for (int row = 0; row < CGH_DRAW_ROWS; row++) {
        const int32_t tap = max(min(first_tap + row, image.y.count - 1), 0);
        low[row] = image.y.low[tap];
        weight[row] = ((const real *)image.y.weight)[tap];
    }
    for (int32_t piece = 0; piece < args.fold; piece++) {
        const int32_t column = position + piece * block.length, tap = column - image.x.first;
        if (tap < 0 || tap >= image.x.count)
            continue;
        philox4x32_ctr_t draw = {};
        if (args.random)
            draw = draw_phases(&args, group, column);
        const real tilt = tilt_turns(args.tilt, 0, column);
        real upper = 0, lower = 0;
#pragma unroll
        for (int row = 0; row < CGH_DRAW_ROWS; row++) {
            if (row == 0 || low[row] != low[row - 1]) {
                upper = sample_row(&image, image.amplitude, low[row], tap);
                lower = sample_row(&image, image.amplitude, low[row] + 1, tap);
            }
            sum[row] = plus(sum[row], scaled(phasor(drawn_turns(draw.v[row / 2], row) + tilt),
                                             between(upper, lower, weight[row])));
        }
    }
#pragma unroll
    for (int row = 0; row < CGH_DRAW_ROWS; row++) {
        const int64_t line = int64_t(group) * CGH_DRAW_ROWS + row - block.first;
        const bool lit = first_tap + row >= 0 && first_tap + row < image.y.count;
        if (line < 0 || line >= block.count)
            continue;
        complex_value &value = block.main[line * block.main_stride + position];
        value = plus(lit ? sum[row] : complex_of(0, 0), args.add ? value : complex_of(0, 0));
    }
}

// A thread computes each factor once, for a bin and its negative.
constexpr int BIN_PAIRS = 2;

__global__ void transfer_kernel(cgh_transfer_args args, lines block) {
    const int64_t bin_x = args.first_bin + (block.first + block.index()) * args.bin_stride;
    const bool line_kept = bin_x >= args.passband[0].low && bin_x <= args.passband[0].high;
    const complex_value *from = block.main_line();
    complex_value *to = block.second_line();
    complex_value value[2 * BIN_PAIRS] = {}, sum[2 * BIN_PAIRS] = {};
    int32_t index[2 * BIN_PAIRS];
    bool written[2 * BIN_PAIRS];
#pragma unroll
    for (int i = 0; i < 2 * BIN_PAIRS; i++) {
        const int32_t bin = block.position(i / 2, BIN_PAIRS);
        const bool negative = i % 2;
        const bool exists = negative ? bin > 0 && 2 * bin <= block.length : 2 * bin < block.length;
        const int32_t bin_y = negative ? -bin : bin;
        const bool kept =
            exists && line_kept && bin_y >= args.passband[1].low && bin_y <= args.passband[1].high;
        index[i] = negative ? block.length - bin : bin;
        written[i] = args.add ? kept : exists;
        if (kept)
            value[i] = from[index[i]];
        if (kept && args.add)
            sum[i] = to[index[i]];
    }
#pragma unroll
    for (int pair = 0; pair < BIN_PAIRS; pair++) {
        const complex_value factor =
            transfer(&args, double(bin_x), block.position(pair, BIN_PAIRS));
#pragma unroll
        for (int i = 2 * pair; i < 2 * pair + 2; i++)
            if (written[i])
                to[index[i]] = plus(sum[i], times(value[i], factor));
    }
}

struct no_arguments {};

__global__ void add_kernel(no_arguments, lines block) {
    for (int value = 0; value < VALUES; value++)
        if (const int32_t i = block.position(value); i < block.length)
            block.second_line()[i] = plus(block.second_line()[i], block.main_line()[i]);
}

__global__ void interleave_kernel(cgh_interleave_args args, lines block) {
    complex_value held[VALUES] = {};
    for (int value = 0; value < VALUES; value++)
        if (const int32_t i = block.position(value); i < args.fold * args.run_length)
            held[value] = block.second_line()[i % args.fold * args.run_length + i / args.fold];
    for (int value = 0; value < VALUES; value++)
        if (const int32_t i = block.position(value); i < block.length)
            block.main_line()[i] = held[value];
}

__global__ void mapped_source_kernel(cgh_layer_args args, lines block) {
    for (int value = 0; value < VALUES; value++) {
        const int32_t i = block.position(value);
        if (i >= block.length)
            return;
        complex_value sum = complex_of(0, 0);
        for (int32_t piece = 0; piece < args.fold; piece++)
            sum =
                plus(sum, mapped_pixel(&args, &args.on_gpu, block.row(), i + piece * block.length));
        if (!args.add)
            block.main_line()[i] = sum;
        else if (sum.re != 0 || sum.im != 0)
            block.main_line()[i] = plus(block.main_line()[i], sum);
    }
}

__global__ void mask_kernel(cgh_layer_args args, lines block) {
    for (int value = 0; value < VALUES; value++)
        if (const int32_t i = block.position(value); i < block.length)
            block.main_line()[i] =
                scaled(block.main_line()[i], clearness(&args, &args.on_gpu, block.row(), i));
}

__global__ void random_phase_kernel(cgh_layer_args args, lines block) {
    for (int value = 0; value < VALUES; value++)
        if (const int32_t i = block.position(value); i < block.length)
            block.main_line()[i] =
                times(block.main_line()[i], phasor(random_turns(&args, block.row(), i)));
}

// All threads read the same point at the same time, which the cache broadcasts.
__global__ void points_kernel(cgh_points_args args, lines block) {
    const int32_t i = block.position(0, 1);
    if (i >= block.length)
        return;
    complex_value total =
        args.behind != 0 ? scaled(block.main_line()[i], real(args.behind)) : complex_of(0, 0);
    for (int32_t column = i; column < args.width; column += block.length) {
        complex_value sum = complex_of(0, 0);
        for (int32_t point = 0; point < args.count; point++)
            sum = plus(sum, point_wave(&args, args.on_gpu[point], block.row(), column));
        total = plus(total, times(sum, phasor(tilt_turns(args.tilt, 0, column))));
    }
    block.main_line()[i] = total;
}

// One thread block to a line.
__global__ void measure_kernel(cgh_coding_args args, lines block) {
    __shared__ double greatest[THREADS], total[THREADS];
    const int own = threadIdx.x;
    double most = 0, sum = 0;
    for (int32_t i = own; i < args.width; i += THREADS) {
        const double intensity = intensity_of(block.main_line()[i]);
        most = fmax(most, intensity);
        sum += intensity;
    }
    for (int half = THREADS / 2; half > 0; half /= 2) {
        if (own >= half && own < 2 * half) {
            greatest[own] = most;
            total[own] = sum;
        }
        __syncthreads();
        if (own < half) {
            most = fmax(most, greatest[own + half]);
            sum += total[own + half];
        }
    }
    if (own == 0)
        *block.second_line() = complex_of(real(most), real(sum));
}

__device__ coding_kind kind_of(const cgh_coding_args &args) {
    return {args.quantity, args.sample, args.carrier.turns_per_metre != 0};
}

__global__ void encode_kernel(cgh_coding_args args, lines block) {
    const int32_t row = block.row();
    for (int value = 0; value < VALUES; value++)
        if (const int32_t i = block.position(value); i < args.width)
            encode_pixel(&args, kind_of(args), block.main_line(), row, i, block.second_line());
}

__global__ void decode_kernel(cgh_coding_args args, lines block) {
    const int32_t row = block.row();
    for (int value = 0; value < VALUES; value++)
        if (const int32_t i = block.position(value); i < block.length)
            block.main_line()[i] =
                i < args.width ? decode_pixel(&args, kind_of(args), block.second_line(), row, i)
                               : complex_of(0, 0);
}

int source(const void *arguments, const hifft_block *block) {
    const int64_t last = block->first_line + block->line_count - 1;
    const int64_t groups = last / CGH_DRAW_ROWS - block->first_line / CGH_DRAW_ROWS + 1;
    return launch(source_kernel, *(const cgh_layer_args *)arguments, block, groups, block->length,
                  1);
}

int apply_transfer(const void *arguments, const hifft_block *block) {
    return launch(transfer_kernel, *(const cgh_transfer_args *)arguments, block, block->line_count,
                  block->length / 2 + 1, BIN_PAIRS);
}

int add(const void *, const hifft_block *block) {
    return launch(add_kernel, no_arguments{}, block, block->line_count, block->length);
}

int interleave(const void *arguments, const hifft_block *block) {
    return launch(interleave_kernel, *(const cgh_interleave_args *)arguments, block,
                  block->line_count, block->length);
}

int encode(const void *arguments, const hifft_block *block) {
    const cgh_coding_args &args = *(const cgh_coding_args *)arguments;
    return launch(encode_kernel, args, block, block->line_count, args.width);
}

int decode(const void *arguments, const hifft_block *block) {
    return launch(decode_kernel, *(const cgh_coding_args *)arguments, block, block->line_count,
                  block->length);
}

int mapped_source(const void *arguments, const hifft_block *block) {
    return launch(mapped_source_kernel, *(const cgh_layer_args *)arguments, block,
                  block->line_count, block->length);
}

int mask(const void *arguments, const hifft_block *block) {
    return launch(mask_kernel, *(const cgh_layer_args *)arguments, block, block->line_count,
                  block->length);
}

int random_phase(const void *arguments, const hifft_block *block) {
    return launch(random_phase_kernel, *(const cgh_layer_args *)arguments, block, block->line_count,
                  block->length);
}

int points(const void *arguments, const hifft_block *block) {
    return launch(points_kernel, *(const cgh_points_args *)arguments, block, block->line_count,
                  block->length, 1);
}

int measure(const void *arguments, const hifft_block *block) {
    return launch(measure_kernel, *(const cgh_coding_args *)arguments, block, block->line_count, 1);
}

} // namespace

EXPORT_OP(layer, source)
EXPORT_OP(mapped_layer, mapped_source)
EXPORT_OP(mask, mask)
EXPORT_OP(random_phase, random_phase)
EXPORT_OP(points, points)
EXPORT_OP(transfer, apply_transfer)
EXPORT_OP(add, add)
EXPORT_OP(interleave, interleave)
EXPORT_OP(encode, encode)
EXPORT_OP(decode, decode)
EXPORT_OP(measure, measure)
