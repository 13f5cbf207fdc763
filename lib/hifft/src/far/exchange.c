/* What one rank sends another is a stream: the rows of some rectangles, one after another. It goes
 * in waves of one message to each rank, and the next wave is packed while one travels, or while the
 * others read it from shared memory. */
#include <stdlib.h>
#include <string.h>

#include "ranks.h"

enum { SHORT_ROW_BYTES = 2048, ROWS_AHEAD = 8 };

typedef struct rectangle {
    char *data;
    int64_t stride, rows, row_bytes;
} rectangle;

/* The next byte is in the rectangle `next`, after `done` bytes. */
typedef struct stream {
    rectangle *next, *end;
    int64_t done;
} stream;

static hifft_range rows_of(const hifft_parcel *parcel, int owner) {
    const int64_t *first_rows = parcel->matrix->first_rows;
    return hifft_overlap(
        parcel->rows, (hifft_range){first_rows[owner], first_rows[owner + 1] - first_rows[owner]});
}

static rectangle in_parcel(const hifft_parcel *parcel, int owner) {
    const hifft_range rows = rows_of(parcel, owner);
    const int64_t stride = hifft_parcel_stride(parcel);
    if (!rows.count || !stride)
        return (rectangle){0};
    return (rectangle){parcel->data + (rows.first - parcel->rows.first) * stride, stride,
                       rows.count, stride};
}

static rectangle in_own_rows(const hifft_parcel *parcel, int rank) {
    const hifft_matrix *matrix = parcel->matrix;
    const hifft_range rows = rows_of(parcel, rank);
    if (!rows.count || !parcel->columns.count)
        return (rectangle){0};
    const hifft_window window = {
        .matrix = matrix->own, .axis = HIFFT_ROWS, .matrix_start = parcel->columns.first};
    return (rectangle){hifft_window_address(&window, rows.first - matrix->first_rows[rank]),
                       matrix->width * hifft_value_bytes(matrix->precision), rows.count,
                       hifft_parcel_stride(parcel)};
}

/* Short rows end before the processor sees a pattern in them, so later ones are fetched for it. */
static void copy_part(const rectangle *part, int64_t first, int64_t bytes, char *message,
                      bool packs) {
    const int64_t fetched_rows = part->row_bytes <= SHORT_ROW_BYTES ? part->rows - ROWS_AHEAD : 0;
    for (int64_t row = first / part->row_bytes, at = first % part->row_bytes; bytes > 0;
         row++, at = 0) {
        char *place = part->data + row * part->stride + at;
        const int64_t run = hifft_min(part->row_bytes - at, bytes);
        for (int64_t line = 0; row < fetched_rows && line < run; line += HIFFT_CACHE_LINE)
            __builtin_prefetch(place + ROWS_AHEAD * part->stride + line, 0, 2);
        memcpy(packs ? message : place, packs ? place : message, (size_t)run);
        message += run;
        bytes -= run;
    }
}

/* Moves up to `most` bytes of the stream to or from a message, if any, and returns how many. */
static int advance(stream *own, char *message, int64_t most, bool packs) {
    int64_t moved = 0;
    while (own->next < own->end && moved < most) {
        const int64_t left = own->next->rows * own->next->row_bytes - own->done,
                      bytes = hifft_min(left, most - moved);
        if (message)
            copy_part(own->next, own->done, bytes, message + moved, packs);
        moved += bytes;
        own->done = bytes == left ? 0 : own->done + bytes;
        own->next += bytes == left;
    }
    return (int)moved;
}

typedef struct exchange {
    hifft_ranks *ranks;
    stream *outgoing, *incoming; /* by rank */
    stream *expected;            /* runs ahead of the incoming streams */
    double longest;              /* of the outgoing streams, in bytes */
} exchange;

static void append(stream *own, rectangle part) {
    if (part.rows == 0)
        return;
    if (part.stride == part.row_bytes)
        part = (rectangle){part.data, 0, 1, part.rows * part.row_bytes};
    *own->end++ = part;
}

/* `room` has space for two rectangles for each parcel and rank, and `parcels` for two lists. */
static void make_streams(exchange *state, hifft_parcels_fn *list, const void *context, int count,
                         bool writes, rectangle *room, hifft_parcel *parcels) {
    const int self = state->ranks->info.rank;
    hifft_parcel *theirs = parcels + count;
    list(context, self, parcels);
    for (int rank = 0; rank < state->ranks->info.count; rank++) {
        stream *buffered = &(writes ? state->outgoing : state->incoming)[rank],
               *stored = &(writes ? state->incoming : state->outgoing)[rank];
        *buffered = (stream){.next = room, .end = room};
        *stored = (stream){.next = room + count, .end = room + count};
        room += 2 * (int64_t)count;
        list(context, rank, theirs);
        for (int i = 0; i < count && rank != self; i++) {
            append(buffered, in_parcel(&parcels[i], rank));
            append(stored, in_own_rows(&theirs[i], self));
        }
        int64_t bytes = 0;
        for (const rectangle *part = state->outgoing[rank].next; part < state->outgoing[rank].end;
             part++)
            bytes += part->rows * part->row_bytes;
        state->ranks->info.bytes_sent += bytes;
        state->longest = (double)bytes > state->longest ? (double)bytes : state->longest;
    }
}

static void copy_own_rows(const hifft_parcel *parcels, int count, int self, bool writes) {
    for (int i = 0; i < count; i++) {
        const rectangle buffered = in_parcel(&parcels[i], self),
                        stored = in_own_rows(&parcels[i], self);
        if (stored.data && buffered.data)
            copy_part(&stored, 0, stored.rows * stored.row_bytes, buffered.data, !writes);
    }
}

/* Sets the place and size of a stream's next message. It needs no room if it is contiguous. */
static void address(const hifft_ranks *ranks, stream *own, const hifft_messages *messages, int rank,
                    bool packs) {
    const rectangle *part = own->next;
    const bool is_whole =
        ranks->exchange == HIFFT_POINT_TO_POINT && part < own->end && part->rows == 1 &&
        (part + 1 == own->end || part->row_bytes - own->done >= ranks->message_bytes);
    char *place = is_whole ? part->data + own->done : hifft_message_room(messages, rank);
    messages->place[rank] = place;
    messages->bytes[rank] =
        advance(own, packs && !is_whole ? place : NULL, ranks->message_bytes, true);
}

static void pack(const exchange *state, const hifft_wave *wave) {
    for (int rank = 0; rank < state->ranks->info.count; rank++) {
        address(state->ranks, &state->outgoing[rank], &wave->outgoing, rank, true);
        address(state->ranks, &state->expected[rank], &wave->incoming, rank, false);
    }
}

static void unpack(const exchange *state, const hifft_wave *wave) {
    for (int rank = 0; rank < state->ranks->info.count; rank++) {
        char *room = hifft_message_room(&wave->incoming, rank);
        advance(&state->incoming[rank], wave->incoming.place[rank] == room ? room : NULL,
                wave->incoming.bytes[rank], false);
    }
}

static hifft_status send_waves(exchange *state, hifft_error *error) {
    hifft_ranks *ranks = state->ranks;
    HIFFT_TRY(hifft_ranks_meet(ranks, &state->longest, error));
    const int64_t waves = hifft_divide_up((int64_t)state->longest, ranks->message_bytes);
    for (int64_t next = 0; waves > 0 && next <= waves; next++) {
        const hifft_wave *wave = &ranks->waves[next % 2], *last = &ranks->waves[(next + 1) % 2];
        if (next < waves)
            pack(state, wave);
        if (next > 0)
            hifft_transport_await(ranks->transport);
        if (next < waves)
            hifft_transport_start(ranks->transport, wave, ranks->exchange == HIFFT_ALL_TO_ALL);
        if (next > 0)
            unpack(state, last);
    }
    return HIFFT_OK;
}

/* Each meeting tells that all have packed this wave, and have unpacked the one before. */
static hifft_status share_waves(exchange *state, hifft_error *error) {
    hifft_ranks *ranks = state->ranks;
    for (int64_t sent = 0; sent == 0 || sent < (int64_t)state->longest;
         sent += ranks->message_bytes) {
        const hifft_wave *wave = &ranks->waves[ranks->next_shared_wave];
        pack(state, wave);
        HIFFT_TRY(hifft_ranks_meet(ranks, &state->longest, error));
        unpack(state, wave);
        ranks->next_shared_wave ^= 1;
    }
    return HIFFT_OK;
}

hifft_status hifft_ranks_move(hifft_ranks *ranks, hifft_parcels_fn *list, const void *context,
                              int count, bool writes, hifft_error *error) {
    if (count == 0)
        return HIFFT_OK;
    const size_t rank_count = (size_t)ranks->info.count;
    stream *streams = calloc(3 * rank_count, sizeof *streams);
    rectangle *room = malloc(2 * rank_count * (size_t)count * sizeof *room);
    hifft_parcel *parcels = calloc(2 * (size_t)count, sizeof *parcels);
    hifft_status status = streams && room && parcels
                              ? HIFFT_OK
                              : hifft_fail(error, HIFFT_NO_MEMORY, "no memory to plan an exchange");
    if (status == HIFFT_OK) {
        exchange state = {ranks, streams, streams + rank_count, streams + 2 * rank_count, 0};
        make_streams(&state, list, context, count, writes, room, parcels);
        memcpy(state.expected, state.incoming, rank_count * sizeof *streams);
        copy_own_rows(parcels, count, ranks->info.rank, writes);
        status = (ranks->exchange == HIFFT_SHARED_MEMORY ? share_waves : send_waves)(&state, error);
    }
    free(parcels);
    free(room);
    free(streams);
    return status;
}
