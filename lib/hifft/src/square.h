/* Runs the square schedule's tasks on a matrix in host memory. */
#ifndef HIFFT_SQUARE_H
#define HIFFT_SQUARE_H

#include "team.h"

/* Does the swaps of a transB or transU task. */
void hifft_square_transpose(const hifft_matrix *matrix, const hifft_task *task);

#endif
