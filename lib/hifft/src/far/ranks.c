#include "ranks.h"

#include <omp.h>
#include <stdlib.h>

#include "engine.h"

/* Exchanges are cut into messages that stay in the cache, so no count nears MPI's limit of 2^31. */
enum { LONGEST_MESSAGE = 512 << 10, SHORTEST_MESSAGE = 64 << 10, WAVE_BYTES = 16 << 20 };
enum { MOST_RANKS = INT32_MAX / SHORTEST_MESSAGE, TRIALS = 5, MOST_REDUCED = 1 << 24 };
enum { LONE_ROUND_BYTES = 2 << 20, SHARE_BYTES = 8 << 20, SHARE_LINES = 16, MOST_SHARES = 8 };

static const char *const exchange_names[] = {"point-to-point", "all-to-all"};

static int message_bytes(int ranks) {
    return (int)hifft_max(hifft_min(WAVE_BYTES / ranks, LONGEST_MESSAGE) / 16 * 16,
                          SHORTEST_MESSAGE);
}

/* A lone thread wants a round in its cache. Several want few rounds, since each ends in a wait. */
int64_t hifft_spread_round_bytes(int ranks, int threads, int64_t line_bytes) {
    const int64_t shares = hifft_min(threads, MOST_SHARES);
    return hifft_max(hifft_max(threads > 1 ? shares * SHARE_BYTES : LONE_ROUND_BYTES,
                               (shares + 1) * SHARE_LINES * line_bytes),
                     (int64_t)ranks * message_bytes(ranks));
}

int64_t hifft_spread_memory(int ranks, int threads, int64_t line_bytes) {
    return 2 * hifft_spread_round_bytes(ranks, threads, line_bytes) +
           (int64_t)4 * ranks * message_bytes(ranks);
}

static hifft_status make_waves(hifft_ranks *ranks, hifft_error *error) {
    const size_t count = (size_t)ranks->info.count;
    ranks->message_bytes = message_bytes(ranks->info.count);
    const size_t bytes = count * (size_t)ranks->message_bytes;
    ranks->buffers = count <= MOST_RANKS ? calloc(4, bytes) : NULL;
    ranks->sizes = calloc(5 * count, sizeof(int));
    ranks->places = calloc(4 * count, sizeof(char *));
    if (!ranks->buffers || !ranks->sizes || !ranks->places)
        return hifft_fail(error, HIFFT_NO_MEMORY, "no memory for messages to %zu ranks", count);
    int *offsets = ranks->sizes + 4 * count;
    for (int rank = 0; rank < ranks->info.count; rank++)
        offsets[rank] = rank * ranks->message_bytes;
    for (size_t i = 0; i < 4; i++) {
        hifft_wave *wave = &ranks->waves[i / 2];
        wave->offsets = offsets;
        *(i % 2 ? &wave->incoming : &wave->outgoing) = (hifft_messages){
            ranks->buffers + i * bytes, ranks->places + i * count, ranks->sizes + i * count};
        for (size_t rank = 0; rank < count; rank++)
            ranks->places[i * count + rank] = ranks->buffers + i * bytes + offsets[rank];
    }
    return HIFFT_OK;
}

/* The best of a few full waves, on the slowest rank. */
static double time_waves(hifft_ranks *ranks, bool all_to_all) {
    hifft_wave *wave = ranks->waves;
    for (int rank = 0; rank < ranks->info.count; rank++)
        wave->outgoing.bytes[rank] = wave->incoming.bytes[rank] =
            rank == ranks->info.rank ? 0 : ranks->message_bytes;
    double best = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        const double start = omp_get_wtime();
        if (all_to_all) /* point-to-point saves one copy, by sending from where values lie */
            memcpy(wave->outgoing.buffer, wave->incoming.buffer,
                   (size_t)ranks->info.count * (size_t)ranks->message_bytes);
        hifft_transport_start(ranks->transport, wave, all_to_all);
        hifft_transport_await(ranks->transport);
        double seconds = omp_get_wtime() - start;
        hifft_ranks_meet(ranks, &seconds, NULL);
        best = trial == 0 || seconds < best ? seconds : best;
    }
    return best;
}

static hifft_status choose_exchange(hifft_ranks *ranks, hifft_error *error) {
    const char *wanted = getenv("HIFFT_EXCHANGE");
    double choice = -1;
    for (int i = 0; wanted && i < 2; i++)
        choice = strcmp(wanted, exchange_names[i]) == 0 ? i : choice;
    if (wanted && *wanted && choice < 0)
        return hifft_fail(error, HIFFT_INVALID,
                          "HIFFT_EXCHANGE is \"%s\"; expected all-to-all or point-to-point",
                          wanted);
    HIFFT_TRY(hifft_ranks_meet(ranks, &choice, error));
    const double in_pairs = choice < 0 ? time_waves(ranks, false) : 0;
    ranks->all_to_all = choice < 0 ? time_waves(ranks, true) < in_pairs : choice > 0;
    ranks->info.exchange = exchange_names[ranks->all_to_all];
    return HIFFT_OK;
}

hifft_status hifft_ranks_join(hifft_ranks **ranks, hifft_error *error) {
    *ranks = NULL;
    hifft_ranks *made = calloc(1, sizeof *made);
    if (!made)
        return hifft_fail(error, HIFFT_NO_MEMORY, "no memory for MPI");
    hifft_error cause = {""};
    hifft_status status =
        hifft_transport_open(&made->transport, &made->info, &made->is_threaded, &cause);
    if (status == HIFFT_OK) {
        made->failed_rank = made->info.count;
        status = make_waves(made, &cause);
        if (status == HIFFT_OK)
            status = choose_exchange(made, &cause);
        status = (hifft_status)hifft_ranks_conclude(made, (int)status, cause.message,
                                                    sizeof cause.message);
    }
    if (status == HIFFT_OK) {
        *ranks = made;
        return HIFFT_OK;
    }
    hifft_ranks_leave(made);
    return hifft_fail(error, status, "%s", cause.message);
}

const hifft_ranks_info *hifft_ranks_describe(const hifft_ranks *ranks) {
    return &ranks->info;
}

void hifft_ranks_leave(hifft_ranks *ranks) {
    if (!ranks)
        return;
    if (ranks->transport)
        hifft_transport_close(ranks->transport);
    free(ranks->buffers);
    free(ranks->sizes);
    free(ranks->places);
    free(ranks);
}

static bool meet(hifft_ranks *ranks, bool has_failed, double *most) {
    if (ranks->failed_rank < ranks->info.count)
        return false;
    double values[] = {has_failed ? ranks->info.rank : ranks->info.count, most ? -*most : 0};
    hifft_transport_reduce(ranks->transport, HIFFT_LEAST, values, 2);
    ranks->failed_rank = (int)values[0];
    if (most)
        *most = -values[1];
    return ranks->failed_rank == ranks->info.count;
}

hifft_status hifft_ranks_meet(hifft_ranks *ranks, double *most, hifft_error *error) {
    return meet(ranks, false, most)
               ? HIFFT_OK
               : hifft_fail(error, HIFFT_STOPPED, "rank %d failed", ranks->failed_rank);
}

hifft_status hifft_ranks_reduce(hifft_ranks *ranks, hifft_reduction reduction, double *values,
                                int64_t count, hifft_error *error) {
    if ((unsigned)reduction > HIFFT_LEAST || count < 0)
        return hifft_fail(error, HIFFT_INVALID, "expected a known reduction of 0 values or more");
    HIFFT_TRY(hifft_ranks_meet(ranks, NULL, error));
    for (int64_t first = 0; first < count; first += MOST_REDUCED)
        hifft_transport_reduce(ranks->transport, reduction, values + first,
                               (int)hifft_min(MOST_REDUCED, count - first));
    return HIFFT_OK;
}

int hifft_ranks_conclude(hifft_ranks *ranks, int code, char *message, size_t size) {
    if (meet(ranks, code != 0, NULL))
        return 0;
    hifft_transport_broadcast(ranks->transport, &code, sizeof code, ranks->failed_rank);
    hifft_transport_broadcast(ranks->transport, message, (int)hifft_min((int64_t)size, INT32_MAX),
                              ranks->failed_rank);
    ranks->failed_rank = ranks->info.count;
    return code;
}

static hifft_status count_rows(hifft_ranks *ranks, int64_t own_rows, int64_t *first_rows,
                               hifft_error *error) {
    double *rows = calloc((size_t)ranks->info.count, sizeof *rows);
    if (!rows)
        return hifft_fail(error, HIFFT_NO_MEMORY, "no memory for a matrix");
    rows[ranks->info.rank] = (double)own_rows;
    const hifft_status status =
        hifft_ranks_reduce(ranks, HIFFT_SUM, rows, ranks->info.count, error);
    for (int rank = 0; rank < ranks->info.count; rank++)
        first_rows[rank + 1] = first_rows[rank] + (int64_t)rows[rank];
    free(rows);
    return status;
}

hifft_status hifft_matrix_spread(hifft_matrix *own, int64_t own_rows, hifft_matrix **matrix,
                                 hifft_error *error) {
    *matrix = NULL;
    hifft_ranks *ranks = own->engine->ranks;
    if (!ranks || own->place != HIFFT_ON_HOST || own_rows < 0 || own_rows > own->height)
        return hifft_fail(error, HIFFT_INVALID,
                          "expected an engine with ranks, and some rows of a matrix on the host");

    double shape[] = {(double)own->width, -(double)own->width, own->precision,
                      -(double)own->precision};
    HIFFT_TRY(hifft_ranks_reduce(ranks, HIFFT_LEAST, shape, 4, error));
    if (shape[0] != -shape[1] || shape[2] != -shape[3])
        return hifft_fail(error, HIFFT_INVALID, "expected one width and precision on all ranks");
    hifft_matrix whole = {.engine = own->engine,
                          .precision = own->precision,
                          .place = HIFFT_ON_RANKS,
                          .width = own->width,
                          .own = own,
                          .first_rows = calloc((size_t)ranks->info.count + 1, sizeof(int64_t))};
    if (!whole.first_rows)
        return hifft_fail(error, HIFFT_NO_MEMORY, "no memory for a matrix");
    hifft_status status = count_rows(ranks, own_rows, whole.first_rows, error);
    whole.height = whole.first_rows[ranks->info.count];
    if (status == HIFFT_OK)
        status = hifft_matrix_from(whole, matrix, error);
    if (status != HIFFT_OK)
        free(whole.first_rows);
    return status;
}
