/* What one rank sends another is a stream: the rows of some rectangles, one after another. It goes
 * in waves of one message to each rank, and the next wave is packed while one travels. */
#include <stdlib.h>

#include "ranks.h"

typedef struct rectangle {
    char *data;
    int64_t pitch, rows, row_bytes;
} rectangle;

/* The next byte is in row `row` of the rectangle `next`, after `done` bytes. */
typedef struct stream {
    rectangle *next, *end;
    int64_t row, done;
} stream;

static hifft_range rows_of(const hifft_parcel *parcel, int owner) {
    const int64_t *first_rows = parcel->matrix->first_rows;
    return hifft_overlap(
        parcel->rows, (hifft_range){first_rows[owner], first_rows[owner + 1] - first_rows[owner]});
}

static rectangle in_parcel(const hifft_parcel *parcel, int owner) {
    const hifft_range rows = rows_of(parcel, owner);
    const int64_t pitch = hifft_parcel_pitch(parcel);
    if (!rows.count || !pitch)
        return (rectangle){0};
    return (rectangle){parcel->data + (rows.first - parcel->rows.first) * pitch, pitch, rows.count,
                       pitch};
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
                       hifft_parcel_pitch(parcel)};
}

/* Moves up to `most` bytes of the stream to or from a message, and returns how many. */
static int advance(stream *own, char *message, int64_t most, bool packs) {
    int64_t moved = 0;
    while (own->next < own->end && moved < most) {
        const rectangle *part = own->next;
        const int64_t bytes = hifft_min(part->row_bytes - own->done, most - moved);
        char *place = part->data + own->row * part->pitch + own->done;
        if (message)
            memcpy(packs ? message + moved : place, packs ? place : message + moved, (size_t)bytes);
        moved += bytes;
        own->done = (own->done + bytes) % part->row_bytes;
        if (own->done == 0 && ++own->row == part->rows) {
            own->row = 0;
            own->next++;
        }
    }
    return (int)moved;
}

typedef struct exchange {
    hifft_ranks *ranks;
    stream *outgoing, *incoming; /* by rank */
    double longest;              /* of the outgoing streams, in bytes */
} exchange;

static void append(stream *own, rectangle part) {
    if (part.rows == 0)
        return;
    if (part.pitch == part.row_bytes)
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
        const rectangle to = writes ? stored : buffered, from = writes ? buffered : stored;
        if (to.data && from.data)
            hifft_copy_rows(to.data, to.pitch, from.data, from.pitch, to.rows, to.row_bytes);
    }
}

/* Sets the place and size of a stream's next message. It needs no buffer if it is in one piece. */
static void address(const hifft_ranks *ranks, stream *own, const hifft_messages *messages, int rank,
                    bool packs) {
    const rectangle *part = own->next;
    const bool is_whole =
        !ranks->all_to_all && part < own->end && part->rows == 1 &&
        (part + 1 == own->end || part->row_bytes - own->done >= ranks->message_bytes);
    char *place =
        is_whole ? part->data + own->done : messages->buffer + ranks->waves->offsets[rank];
    messages->place[rank] = place;
    messages->bytes[rank] =
        advance(own, packs && !is_whole ? place : NULL, ranks->message_bytes, true);
}

/* `expected` runs ahead of the incoming streams. */
static void pack(const exchange *state, stream *expected, const hifft_wave *wave) {
    for (int rank = 0; rank < state->ranks->info.count; rank++) {
        address(state->ranks, &state->outgoing[rank], &wave->outgoing, rank, true);
        address(state->ranks, &expected[rank], &wave->incoming, rank, false);
    }
}

static void unpack(const exchange *state, const hifft_wave *wave) {
    for (int rank = 0; rank < state->ranks->info.count; rank++) {
        char *room = wave->incoming.buffer + wave->offsets[rank];
        advance(&state->incoming[rank], wave->incoming.place[rank] == room ? room : NULL,
                wave->incoming.bytes[rank], false);
    }
}

static void send_waves(const exchange *state, stream *expected) {
    hifft_ranks *ranks = state->ranks;
    const int64_t waves = hifft_divide_up((int64_t)state->longest, ranks->message_bytes);
    memcpy(expected, state->incoming, (size_t)ranks->info.count * sizeof *expected);
    for (int64_t next = 0; waves > 0 && next <= waves; next++) {
        const hifft_wave *wave = &ranks->waves[next % 2], *last = &ranks->waves[(next + 1) % 2];
        if (next < waves)
            pack(state, expected, wave);
        if (next > 0)
            hifft_transport_await(ranks->transport);
        if (next < waves)
            hifft_transport_start(ranks->transport, wave, ranks->all_to_all);
        if (next > 0)
            unpack(state, last);
    }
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
        exchange state = {.ranks = ranks, .outgoing = streams, .incoming = streams + rank_count};
        make_streams(&state, list, context, count, writes, room, parcels);
        copy_own_rows(parcels, count, ranks->info.rank, writes);
        status = hifft_ranks_meet(ranks, &state.longest, error);
        if (status == HIFFT_OK)
            send_waves(&state, streams + 2 * rank_count);
    }
    free(parcels);
    free(room);
    free(streams);
    return status;
}
