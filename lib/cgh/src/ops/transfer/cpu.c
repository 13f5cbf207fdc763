/* Factors are computed a run at a time, and only for bins in the passband. */
#include "ops/drivers/cpu.h"
#include "ops/transfer/plain.h"

/* Value i takes factor `first + i * direction`. */
CGH_INLINE void multiply(const complex_value *from, complex_value *to, int32_t count,
                         const split_run *factors, int32_t first, int32_t direction, bool add) {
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
    const cgh_bins bins = args->passband[CGH_Y];
    /* These are the magnitudes of the kept bins from 0 up, and of those from -1 down. */
    const int64_t lowest = cgh_max(bins.low, 0), shallowest = cgh_max(-bins.high, 1);
    const cgh_span up = {lowest, bins.high + 1 - lowest},
                   down = {shallowest, 1 - bins.low - shallowest};
    if (!add)
        clear(to, length);
    split_run factors = {0};
    for (int32_t first = 0; first < cgh_max(cgh_end(up), cgh_end(down)); first += RUN) {
        const cgh_span ups = cgh_overlap(up, (cgh_span){first, RUN}),
                       downs = cgh_overlap(down, (cgh_span){first, RUN});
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

int CPU_FUNCTION(transfer)(const void *arguments, const hifft_block *block) {
    const cgh_transfer_args args = *(const cgh_transfer_args *)arguments;
    for (int64_t line = block->first_line; line < block->first_line + block->line_count; line++) {
        const int64_t bin_x = args.first_bin + line * args.bin_stride;
        const complex_value *from = line_of(block, HIFFT_MAIN, line);
        complex_value *to = line_of(block, HIFFT_SECOND, line);
        const bool kept = keeps(args.passband[CGH_X], bin_x);
        if (kept && args.add)
            transfer_line(&args, (double)bin_x, from, to, (int32_t)block->length, true);
        else if (kept)
            transfer_line(&args, (double)bin_x, from, to, (int32_t)block->length, false);
        else if (!args.add)
            clear(to, block->length);
    }
    return 0;
}
