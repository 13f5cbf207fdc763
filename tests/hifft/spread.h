/* A suite that runs on every rank, each with the same random numbers. */
#ifndef TEST_SPREAD_H
#define TEST_SPREAD_H

#include "engines.h"

typedef struct spread {
    hifft_engine *engine;
    hifft_matrix *own, *whole;
} spread;

static hifft_ranks *ranks;

static void leave(void) {
    hifft_ranks_leave(ranks);
}

static inline const hifft_ranks_info *join(void) {
    if (!ranks) {
        assert_ok(hifft_ranks_join(&ranks, &error));
        atexit(leave);
    }
    return hifft_ranks_describe(ranks);
}

static inline spread spread_rows(hifft_precision precision, int64_t width, int64_t rows,
                                 int threads) {
    spread made = {.engine = start_engine((hifft_options){.ranks = ranks, .threads = threads})};
    assert_ok(hifft_matrix_create(made.engine, precision, width, rows ? rows : 1, HIFFT_ON_HOST,
                                  &made.own, &error));
    assert_ok(hifft_matrix_spread(made.own, rows, &made.whole, &error));
    return made;
}

static inline void drop(spread made) {
    hifft_matrix_destroy(made.whole);
    hifft_matrix_destroy(made.own);
    hifft_engine_destroy(made.engine);
}

#endif
