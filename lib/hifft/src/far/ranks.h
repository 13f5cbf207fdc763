/* The ranks' state, and the exchange of a spread matrix's values. */
#ifndef HIFFT_RANKS_H
#define HIFFT_RANKS_H

#include "parcel.h"
#include "transport.h"

struct hifft_ranks {
    hifft_ranks_info info;
    hifft_transport *transport;
    bool is_threaded, all_to_all;
    int failed_rank;     /* `count` while none has */
    int message_bytes;   /* at most */
    hifft_wave waves[2]; /* one is packed or unpacked while the other travels */
    char *buffers, **places;
    int *sizes;
};

/* Every step that the ranks take together begins with this, so that a rank that has failed can meet
 * the others wherever they are. `most` becomes the greatest of the ranks' values, unless NULL. */
hifft_status hifft_ranks_meet(hifft_ranks *ranks, double *most, hifft_error *error);

/* Fills in the `count` parcels that a rank has in this round; only the own rank's have data. */
typedef void hifft_parcels_fn(const void *context, int rank, hifft_parcel *parcels);

/* Brings each rank's parcels from the ranks that own their rows, or takes them back. */
hifft_status hifft_ranks_move(hifft_ranks *ranks, hifft_parcels_fn *list, const void *context,
                              int count, bool writes, hifft_error *error);

/* The lines of a round hold at least this much. */
int64_t hifft_spread_round_bytes(int ranks, int threads, int64_t line_bytes);

#endif
