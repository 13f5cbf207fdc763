/* How CPU steps see a block of lines. */
#ifndef CGH_LINES_CPU_H
#define CGH_LINES_CPU_H

#include <hifft.h>
#include <string.h>

#include "arithmetic.h"

static inline complex_value *line_of(const hifft_block *block, hifft_buffer buffer, int64_t line) {
    return (complex_value *)block->buffer[buffer] +
           (line - block->first_line) * block->stride[buffer];
}

static inline void clear(complex_value *values, int64_t count) {
    memset(values, 0, (size_t)count * sizeof *values);
}

#endif
