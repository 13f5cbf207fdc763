/* What the ranks need of MPI. transport_none.c answers in a build without it. */
#ifndef HIFFT_TRANSPORT_H
#define HIFFT_TRANSPORT_H

#include "common.h"

typedef struct hifft_transport hifft_transport;

/* Fills in the ranks' numbers and threads. `is_threaded` tells if any one thread may make calls. */
hifft_status hifft_transport_open(hifft_transport **transport, hifft_ranks_info *info,
                                  bool *is_threaded, hifft_error *error);
void hifft_transport_close(hifft_transport *mpi);

void hifft_transport_reduce(hifft_transport *mpi, hifft_reduction reduction, double *values,
                            int count);
void hifft_transport_broadcast(hifft_transport *mpi, void *data, int bytes, int root);

/* One message to or from each rank. Point-to-point, it may lie in another place than its room. */
typedef struct hifft_messages {
    char *buffer, **place;
    int64_t spacing; /* of the rooms in the buffer */
    int *bytes;
} hifft_messages;

static inline char *hifft_message_room(const hifft_messages *messages, int rank) {
    return messages->buffer + rank * messages->spacing;
}

typedef struct hifft_wave {
    hifft_messages outgoing, incoming;
    const int *offsets; /* of the rooms, as all-to-all takes them */
} hifft_wave;

/* One wave is under way at a time. */
void hifft_transport_start(hifft_transport *mpi, const hifft_wave *wave, bool all_to_all);
void hifft_transport_await(hifft_transport *mpi);

#endif
