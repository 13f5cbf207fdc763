/* The ranks' state, and the exchange of a spread matrix's values. */
#ifndef HIFFT_RANKS_H
#define HIFFT_RANKS_H

#include "parcel.h"
#include "transport.h"

typedef enum hifft_exchange {
    HIFFT_POINT_TO_POINT,
    HIFFT_ALL_TO_ALL,
    HIFFT_SHARED_MEMORY,
    HIFFT_EXCHANGES
} hifft_exchange;

struct hifft_ranks {
    hifft_ranks_info info;
    hifft_transport *transport;
    hifft_exchange exchange;
    bool is_threaded;
    int failed_rank;         /* `count` while none has */
    int message_bytes;       /* at most */
    hifft_wave waves[2];     /* one is packed or unpacked while the other travels */
    int next_shared_wave;    /* the others may still be reading the last */
    char *buffers, *segment; /* the waves' rooms: private, or shared by all the ranks */
    char **places;
    int *sizes;
};

/* Makes room for the waves, and chooses the exchange. */
hifft_status hifft_waves_create(hifft_ranks *ranks, hifft_error *error);
void hifft_waves_destroy(hifft_ranks *ranks);
/* What a rank sends in a full wave. It holds four times as much. */
int64_t hifft_wave_bytes(int ranks);

/* Every action that the ranks take together begins with this, so that a rank that has failed can
 * meet the others wherever they are. `most` becomes the greatest of the ranks' values, unless NULL.
 */
hifft_status hifft_ranks_meet(hifft_ranks *ranks, double *most, hifft_error *error);

/* Fills in the `count` parcels that a rank has in this round; only the own rank's have data. */
typedef void hifft_parcels_fn(const void *context, int rank, hifft_parcel *parcels);

/* Brings each rank's parcels from the ranks that own their rows, or takes them back. */
hifft_status hifft_ranks_move(hifft_ranks *ranks, hifft_parcels_fn *list, const void *context,
                              int count, bool writes, hifft_error *error);

#endif
