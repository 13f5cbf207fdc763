/* What an op's plain form is given. The plain form of op NAME is the function NAME_plain in
 * NAME/plain.h. It is compiled as C, as CUDA and by NVRTC, and its shape sets its signature:
 *
 * MAP, GENERATE  void (args, site at), for every column of every line.
 * PACK           void (args, site at, void *samples). The samples are the second buffer's line.
 * PAIR           void (args, site up, site down), for bins k and -k, with k from 0 to length / 2.
 *                Each column is the signed bin. Where the line has no such bin, as for -0, the site
 *                points at spare values that are thrown away. A fused kernel passes every bin as
 *                `up`, whatever its sign, with spare values as `down`.
 * REDUCE         totals (args, site at). NAME_combine(totals, totals) joins the results, starting
 *                from zeros, and the line's totals replace its first value in the second buffer.
 * PERMUTE        int32_t (args, int32_t column) gives the column of the second buffer that this
 *                column of the main buffer takes, or -1 for a zero.
 * MIX            void (args, site at, const complex_value *line), for every column of the main
 *                buffer. The line is the second buffer's.
 * SEQUENTIAL     void (args, int32_t row, void *main_line, void *second_line). Its pass is in
 *                double precision, whatever the op's own.
 *
 * A site may point at registers, so a plain form never reaches from it to a neighbour.
 *
 * For GPUs, an op on the main buffer alone may also have a template NAME_rows<ROWS> in NAME/rows.h.
 * It takes (args, site at), where `at.main` points at that column's values in ROWS rows. ROWS is a
 * power of two up to 8 that divides `at.row`, and some of the rows may lie outside the pass.
 *
 * Such an op that has little to do at most sites may also have bool NAME_quick(args, site at). It
 * either does all that the plain form would and returns true, or leaves the rest to that form. It
 * should have no branch, so that a thread waits for the loads of all its values at once. */
#ifndef CGH_FORMULAS_SHAPES_H
#define CGH_FORMULAS_SHAPES_H

#include <stdint.h>

#include "ops/formulas/wide.h"
#include "ops/ops.h"

typedef struct site {
    int32_t row, column, length;
    complex_value *main, *second; /* this column's value in each buffer */
} site;

typedef struct totals {
    running_sum first, second;
} totals;

/* Chooses between a pair of members such as `levels_on_host` and `levels_on_gpu`. */
#if defined(__CUDACC__) && !defined(CGH_EMULATED)
#define HERE(prefix) prefix##_gpu
#else
#define HERE(prefix) prefix##_host
#endif

#endif
