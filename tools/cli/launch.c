#include "launch.h"

#include <err.h>
#include <stdlib.h>

static long number_in(const char *variable) {
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : 0;
}

int is_first_rank(void) {
    return number_in("OMPI_COMM_WORLD_RANK") == 0;
}

hifft_ranks *join_ranks(void) {
    hifft_ranks *ranks = NULL;
    hifft_error error;
    if (number_in("OMPI_COMM_WORLD_SIZE") > 1 && hifft_ranks_join(&ranks, &error) != HIFFT_OK)
        errx(EXIT_FAILURE, "%s", error.message);
    return ranks;
}
