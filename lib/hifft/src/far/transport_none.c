/* The transport of a build without MPI. Opening fails, so nothing else here is reached. */
#include "transport.h"

// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter)
#pragma GCC diagnostic ignored "-Wunused-parameter"

hifft_status hifft_transport_open(hifft_transport **transport, hifft_ranks_info *info,
                                  bool *is_threaded, hifft_error *error) {
    return hifft_fail(error, HIFFT_FAILED, "this build has no MPI support");
}

void hifft_transport_close(hifft_transport *mpi) {
}

void hifft_transport_reduce(hifft_transport *mpi, hifft_reduction reduction, double *values,
                            int count) {
}

void hifft_transport_broadcast(hifft_transport *mpi, void *data, int bytes, int root) {
}

void hifft_transport_start(hifft_transport *mpi, const hifft_wave *wave, bool all_to_all) {
}

void hifft_transport_await(hifft_transport *mpi) {
}
// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)
