/* Runs fused kernels on the CPU. The linker sends the CPU workers' blocks here, so that any job or
 * pass can be run through the kernels that a GPU would get. */
#ifndef TEST_EMULATOR_H
#define TEST_EMULATOR_H

#include "check.h"
#include "fuse/fuser.h"

/* The last has so little shared memory that lines of a hundred values are long. */
extern const hifft_limits TURING, AMPERE, HOPPER, TINY;

typedef struct emulator {
    hifft_fuser fuser;
    bool only_lists; /* the kernels, and leaves the blocks to FFTW */
    int64_t work_lines;
    int64_t launches, unfused_actions;
} emulator;

/* Forgets the earlier kernels, and skips the test if there is no C++ compiler. */
emulator *start_emulating(hifft_limits limits);
void stop_emulating(void);

#endif
