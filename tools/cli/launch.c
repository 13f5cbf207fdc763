#include "launch.h"

#include <err.h>
#include <stdlib.h>

long launched_ranks(void) {
    const char *text = getenv("OMPI_COMM_WORLD_SIZE");
    return text ? strtol(text, NULL, 10) : 0;
}

int is_first_rank(const hifft_ranks *ranks) {
    return !ranks || hifft_ranks_describe(ranks)->rank == 0;
}

hifft_ranks *join_ranks(void) {
    hifft_ranks *ranks = NULL;
    hifft_error error;
    if (launched_ranks() > 1 && hifft_ranks_join(&ranks, &error) != HIFFT_OK)
        errx(EXIT_FAILURE, "%s", error.message);
    return ranks;
}
