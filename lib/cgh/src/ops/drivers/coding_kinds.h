/* Calls code_lines with each choice of a coding as a constant. */
#ifndef CGH_DRIVERS_CODING_KINDS_H
#define CGH_DRIVERS_CODING_KINDS_H

#include "ops/drivers/cpu.h"
#include "ops/formulas/coding.h"

/* The file that includes this defines it. */
CGH_INLINE void code_lines(const cgh_coding_args *args, coding_kind kind, const hifft_block *block);

CGH_INLINE void code_samples(const cgh_coding_args *args, cgh_quantity quantity, cgh_sample sample,
                             const hifft_block *block) {
    if (args->carrier.turns_per_metre != 0)
        code_lines(args, (coding_kind){quantity, sample, true}, block);
    else
        code_lines(args, (coding_kind){quantity, sample, false}, block);
}

CGH_INLINE void code_levels(const cgh_coding_args *args, cgh_quantity quantity,
                            const hifft_block *block) {
    if (args->sample == CGH_UINT8)
        code_samples(args, quantity, CGH_UINT8, block);
    else if (args->sample == CGH_UINT16)
        code_samples(args, quantity, CGH_UINT16, block);
    else
        code_samples(args, quantity, CGH_FLOAT32, block);
}

#endif
