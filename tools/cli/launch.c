#include "launch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/program.h"

long launched_ranks(void) {
    const char *text = getenv("OMPI_COMM_WORLD_SIZE");
    return text ? strtol(text, NULL, 10) : 0;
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
