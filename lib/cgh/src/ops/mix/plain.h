/* A line times a matrix. */
#ifndef CGH_MIX_PLAIN_H
#define CGH_MIX_PLAIN_H

#include "ops/formulas/far.h"

/* Where a matrix of that many inputs has an entry. */
CGH_INLINE int64_t entry_index(int32_t inputs, int32_t input, int32_t output) {
    return ((int64_t)(output / CGH_PANEL) * inputs + input) * CGH_PANEL + output % CGH_PANEL;
}

CGH_INLINE const complex_value *entry_of(const cgh_mix_args *args, int32_t input, int32_t output) {
    return (const complex_value *)args->HERE(on) + entry_index(args->inputs, input, output);
}

CGH_INLINE void mix_plain(const cgh_mix_args *args, site at, const complex_value *line) {
    if (at.column >= args->outputs)
        return;
    complex_value sum = complex_of(0, 0);
    for (int32_t input = 0; input < args->inputs; input++)
        sum = plus(sum, times(load(line + input), load(entry_of(args, input, at.column))));
    store(at.main, sum);
}

#endif
