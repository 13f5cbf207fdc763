/* Runs the square schedule's tasks on a matrix in host memory. */
#ifndef HIFFT_SQUARE_H
#define HIFFT_SQUARE_H

#include "team.h"

/* `rows` is the pass that transforms the matrix's rows in place. */
hifft_status hifft_square_run(const hifft_matrix *matrix, hifft_pass *rows, hifft_error *error);

/* Does the swaps of a transB or transU task. */
void hifft_square_transpose(const hifft_matrix *matrix, const hifft_task *task);

#endif
