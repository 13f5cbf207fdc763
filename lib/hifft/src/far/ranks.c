#include "ranks.h"

#include <stdlib.h>

#include "engine.h"

enum { MOST_REDUCED = 1 << 24 };

hifft_status hifft_ranks_join(hifft_ranks **ranks, hifft_error *error) {
    HIFFT_NEEDS(ranks, error);
    *ranks = NULL;
    hifft_ranks *made = calloc(1, sizeof *made);
    if (!made)
        return hifft_fail(error, HIFFT_NO_MEMORY, "no memory for MPI");
    hifft_error cause = {""};
    hifft_status status =
        hifft_transport_open(&made->transport, &made->info, &made->is_threaded, &cause);
    if (status == HIFFT_OK) {
        made->failed_rank = made->info.count;
        status = hifft_waves_create(made, &cause);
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
    return ranks ? &ranks->info : NULL;
}

void hifft_ranks_leave(hifft_ranks *ranks) {
    if (!ranks)
        return;
    if (ranks->transport)
        hifft_transport_close(ranks->transport);
    hifft_waves_destroy(ranks);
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
    HIFFT_NEEDS(ranks && (values || !count), error);
    if ((unsigned)reduction > HIFFT_LEAST || count < 0)
        return hifft_fail(error, HIFFT_INVALID, "expected a known reduction of 0 values or more");
    HIFFT_TRY(hifft_ranks_meet(ranks, NULL, error));
    for (int64_t first = 0; first < count; first += MOST_REDUCED)
        hifft_transport_reduce(ranks->transport, reduction, values + first,
                               (int)hifft_min(MOST_REDUCED, count - first));
    return HIFFT_OK;
}

int hifft_ranks_conclude(hifft_ranks *ranks, int code, char *message, size_t size) {
    if (!ranks)
        return code;
    if (meet(ranks, code != 0, NULL))
        return 0;
    hifft_transport_broadcast(ranks->transport, &code, sizeof code, ranks->failed_rank);
    hifft_transport_broadcast(ranks->transport, message,
                              message ? (int)hifft_min((int64_t)size, INT32_MAX) : 0,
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
    HIFFT_NEEDS(matrix, error);
    *matrix = NULL;
    HIFFT_NEEDS(own, error);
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
