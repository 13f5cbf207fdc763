/* The room for messages between ranks, and the choice of how they travel. */
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "os/memory.h"
#include "ranks.h"

/* Exchanges are cut into messages that stay in the cache, so no count nears MPI's limit of 2^31. */
enum { LONGEST_MESSAGE = 512 << 10, SHORTEST_MESSAGE = 64 << 10, WAVE_BYTES = 16 << 20 };
/* A shared wave needs no call to the system, so it can be short enough for a core's own cache. */
enum { SHORTEST_SHARED_MESSAGE = 4 << 10, SHARED_WAVE_BYTES = 1 << 20 };
enum { MOST_RANKS = INT32_MAX / SHORTEST_MESSAGE, TRIALS = 5 };

static const char *const exchange_names[HIFFT_EXCHANGES] = {"point-to-point", "all-to-all",
                                                            "shared-memory"};

static int message_bytes(int ranks) {
    return (int)hifft_max(hifft_min(WAVE_BYTES / ranks, LONGEST_MESSAGE) / 16 * 16,
                          SHORTEST_MESSAGE);
}

static int shared_message_bytes(int ranks) {
    return (int)hifft_max(hifft_min(SHARED_WAVE_BYTES / ranks, LONGEST_MESSAGE) / HIFFT_CACHE_LINE *
                              HIFFT_CACHE_LINE,
                          SHORTEST_SHARED_MESSAGE);
}

int64_t hifft_wave_bytes(int ranks) {
    return (int64_t)ranks * message_bytes(ranks);
}

/* In shared memory, each rank has the outgoing rooms of both waves, and the others read them. */
static void lay_out(hifft_ranks *ranks, hifft_exchange exchange) {
    ranks->message_bytes =
        (exchange == HIFFT_SHARED_MEMORY ? shared_message_bytes : message_bytes)(ranks->info.count);
    const int64_t count = ranks->info.count, self = ranks->info.rank,
                  message = ranks->message_bytes, bytes = count * message;
    ranks->exchange = exchange;
    ranks->info.exchange = exchange_names[exchange];
    for (int64_t i = 0; i < 4; i++) {
        const int64_t wave = i / 2;
        const bool is_incoming = i % 2;
        hifft_messages *messages =
            is_incoming ? &ranks->waves[wave].incoming : &ranks->waves[wave].outgoing;
        *messages = (hifft_messages){.spacing = message,
                                     .place = ranks->places + i * count,
                                     .bytes = ranks->sizes + i * count};
        if (exchange != HIFFT_SHARED_MEMORY)
            messages->buffer = ranks->buffers + i * bytes;
        else if (is_incoming) {
            messages->buffer = ranks->segment + wave * bytes + self * message;
            messages->spacing = 2 * bytes;
        } else
            messages->buffer = ranks->segment + (2 * self + wave) * bytes;
    }
}

static hifft_status make_buffers(hifft_ranks *ranks, hifft_error *error) {
    const size_t count = (size_t)ranks->info.count;
    ranks->buffers =
        count <= MOST_RANKS ? calloc(4, (size_t)hifft_wave_bytes(ranks->info.count)) : NULL;
    ranks->sizes = calloc(5 * count, sizeof(int));
    ranks->places = calloc(4 * count, sizeof(char *));
    if (!ranks->buffers || !ranks->sizes || !ranks->places)
        return hifft_fail(error, HIFFT_NO_MEMORY, "no memory for messages to %zu ranks", count);
    int *offsets = ranks->sizes + 4 * count;
    for (int rank = 0; rank < ranks->info.count; rank++)
        offsets[rank] = rank * message_bytes(ranks->info.count);
    ranks->waves[0].offsets = ranks->waves[1].offsets = offsets;
    return HIFFT_OK;
}

static void detach(hifft_ranks *ranks) {
    os_shared_detach(ranks->segment);
    ranks->segment = NULL;
}

/* Gives all ranks the segment, or none. MPI's own shared windows lie in /dev/shm, which containers
 * keep too small. */
static hifft_status share_segment(hifft_ranks *ranks, hifft_error *error) {
    const int64_t count = ranks->info.count,
                  bytes = 2 * count * count * shared_message_bytes(ranks->info.count);
    os_shared_name name = {0};
    if (ranks->info.rank == 0)
        ranks->segment = os_shared_create(bytes, &name);
    hifft_transport_broadcast(ranks->transport, &name, sizeof name, 0);
    if (ranks->info.rank > 0)
        ranks->segment = os_shared_attach(bytes, name);
    double any_lacks_it = !ranks->segment;
    HIFFT_TRY(hifft_ranks_meet(ranks, &any_lacks_it, error));
    if (any_lacks_it > 0)
        detach(ranks);
    return HIFFT_OK;
}

/* The copies and waits of a full wave. Point-to-point receives values where they belong. */
static void try_wave(hifft_ranks *ranks, const hifft_wave *wave) {
    const int count = ranks->info.count;
    for (int rank = 0; rank < count; rank++) {
        wave->outgoing.bytes[rank] = wave->incoming.bytes[rank] =
            rank == ranks->info.rank ? 0 : ranks->message_bytes;
        wave->outgoing.place[rank] = hifft_message_room(&wave->outgoing, rank);
        wave->incoming.place[rank] = hifft_message_room(&wave->incoming, rank);
        memset(wave->outgoing.place[rank], 1, (size_t)wave->outgoing.bytes[rank]);
    }
    hifft_ranks_meet(ranks, NULL, NULL);
    if (ranks->exchange != HIFFT_SHARED_MEMORY) {
        hifft_transport_start(ranks->transport, wave, ranks->exchange == HIFFT_ALL_TO_ALL);
        hifft_transport_await(ranks->transport);
    }
    for (int rank = 0; rank < count && ranks->exchange != HIFFT_POINT_TO_POINT; rank++)
        memcpy(ranks->buffers + wave->offsets[rank], wave->incoming.place[rank],
               (size_t)wave->incoming.bytes[rank]);
}

/* By the best of a few trials, on the slowest rank. */
static hifft_exchange quickest_exchange(hifft_ranks *ranks) {
    const int kinds = ranks->segment ? HIFFT_EXCHANGES : HIFFT_SHARED_MEMORY;
    hifft_exchange quickest = HIFFT_POINT_TO_POINT;
    double best = 0;
    for (int trial = 0; trial < TRIALS * kinds; trial++) {
        lay_out(ranks, (hifft_exchange)(trial % kinds));
        const double start = omp_get_wtime();
        const int waves = message_bytes(ranks->info.count) / ranks->message_bytes;
        for (int wave = 0; wave < waves; wave++)
            try_wave(ranks, &ranks->waves[wave % 2]);
        double seconds = (omp_get_wtime() - start) / waves / ranks->message_bytes;
        hifft_ranks_meet(ranks, &seconds, NULL);
        if (trial == 0 || seconds < best) {
            best = seconds;
            quickest = ranks->exchange;
        }
    }
    return quickest;
}

/* `forced` becomes the exchange that any rank's environment names, or -1. */
static hifft_status find_forced(hifft_ranks *ranks, int *forced, hifft_error *error) {
    const char *name = getenv("HIFFT_EXCHANGE");
    double index = -1;
    for (int i = 0; name && i < HIFFT_EXCHANGES; i++)
        index = strcmp(name, exchange_names[i]) == 0 ? i : index;
    if (name && *name && index < 0)
        return hifft_fail(
            error, HIFFT_INVALID,
            "HIFFT_EXCHANGE is \"%s\"; expected all-to-all, point-to-point or shared-memory", name);
    HIFFT_TRY(hifft_ranks_meet(ranks, &index, error));
    *forced = (int)index;
    return HIFFT_OK;
}

hifft_status hifft_waves_create(hifft_ranks *ranks, hifft_error *error) {
    int forced = -1;
    HIFFT_TRY(make_buffers(ranks, error));
    HIFFT_TRY(find_forced(ranks, &forced, error));
    if (ranks->info.local_count == ranks->info.count)
        HIFFT_TRY(share_segment(ranks, error));
    if (forced == HIFFT_SHARED_MEMORY && !ranks->segment)
        return hifft_fail(error, HIFFT_INVALID,
                          "HIFFT_EXCHANGE is \"shared-memory\", but the ranks cannot share any; "
                          "expected them on one node and in one container");
    lay_out(ranks, forced < 0 ? quickest_exchange(ranks) : (hifft_exchange)forced);
    if (ranks->exchange == HIFFT_SHARED_MEMORY) {
        free(ranks->buffers);
        ranks->buffers = NULL;
    } else
        detach(ranks);
    return HIFFT_OK;
}

void hifft_waves_destroy(hifft_ranks *ranks) {
    detach(ranks);
    free(ranks->buffers);
    free(ranks->sizes);
    free(ranks->places);
}
