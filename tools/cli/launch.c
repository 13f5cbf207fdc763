#include "launch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/program.h"

static long number_in(const char *variable) {
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : 0;
}

long launched_ranks(void) {
    return number_in("OMPI_COMM_WORLD_SIZE");
}

const char *foreign_launcher(void) {
    /* MPICH and Intel MPI, MVAPICH, and Slurm. */
    static const char *const counts[] = {"PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"};
    /* srun runs an interactive shell once, however many tasks it was asked for. */
    if (launched_ranks() > 0 || getenv("SLURM_PTY_PORT"))
        return NULL;
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        if (number_in(counts[i]) > 1)
            return counts[i];
    /* Others tell a task only its own number. */
    return number_in("PMIX_RANK") > 0     ? "PMIX_RANK"
           : number_in("PALS_RANKID") > 0 ? "PALS_RANKID"
                                          : NULL;
}

void exit_failing(const char *message) {
    fprintf(stderr, "%s: %s\n", os_program_name(), message);
    exit(EXIT_FAILURE);
}

void defer_to_first_rank(bool defers) {
    static char held[4096];
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");
    if (!rank || strcmp(rank, "0") == 0)
        return;
    setvbuf(stderr, defers ? held : NULL, defers ? _IOFBF : _IONBF, sizeof held);
    os_delay_failing_exit(defers ? 5 : 0);
}

int is_first_rank(const hifft_ranks *ranks) {
    return !ranks || hifft_ranks_describe(ranks)->rank == 0;
}

hifft_ranks *join_ranks(void) {
    hifft_ranks *ranks = NULL;
    hifft_error error;
    if (launched_ranks() > 1 && hifft_ranks_join(&ranks, &error) != HIFFT_OK) {
        defer_to_first_rank(true);
        exit_failing(error.message);
    }
    return ranks;
}
