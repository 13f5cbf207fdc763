#ifndef HIFFT_ROUNDS_H
#define HIFFT_ROUNDS_H

#include "pass.h"

/* Runs those lines of a pass that reaches a matrix in files or on ranks. */
hifft_status hifft_pass_run_far(hifft_pass *pass, hifft_range lines, hifft_progress_fn *progress,
                                void *context, hifft_error *error);

#endif
