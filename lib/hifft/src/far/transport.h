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

/* One message to and from each rank. That of rank i has room at offsets[i] in its buffer. For
 * all-to-all it must lie there; otherwise it lies where its `place` says. */
typedef struct hifft_messages {
    char *buffer, **place;
    int *bytes;
} hifft_messages;

typedef struct hifft_wave {
    hifft_messages outgoing, incoming;
    const int *offsets;
} hifft_wave;

/* One wave is under way at a time. */
void hifft_transport_start(hifft_transport *mpi, const hifft_wave *wave, bool all_to_all);
void hifft_transport_await(hifft_transport *mpi);

#endif
