#include "launch.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

long launched_ranks(void) {
    const char *text = getenv("OMPI_COMM_WORLD_SIZE");
    return text ? strtol(text, NULL, 10) : 0;
}

static bool is_deferring;

static void await_first_rank(int status, void *context) {
    (void)context;
    if (is_deferring && status != EXIT_SUCCESS)
        sleep(5);
}

void defer_to_first_rank(bool defers) {
    static char held[4096];
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");
    if (!rank || strcmp(rank, "0") == 0)
        return;
    is_deferring = defers;
    setvbuf(stderr, defers ? held : NULL, defers ? _IOFBF : _IONBF, sizeof held);
    if (defers)
        on_exit(await_first_rank, NULL);
}

int is_first_rank(const hifft_ranks *ranks) {
    return !ranks || hifft_ranks_describe(ranks)->rank == 0;
}

hifft_ranks *join_ranks(void) {
    hifft_ranks *ranks = NULL;
    hifft_error error;
    if (launched_ranks() > 1 && hifft_ranks_join(&ranks, &error) != HIFFT_OK) {
        defer_to_first_rank(true);
        errx(EXIT_FAILURE, "%s", error.message);
    }
    return ranks;
}
