/* Open MPI is loaded on demand, so that a plain run neither needs it nor waits for it. */
#include <mpi.h>
#include <omp.h>
#include <stdlib.h>

#include "os/library.h"
#include "os/thread.h"
#include "transport.h"

/* The soname of every release since 3.0. */
static const char LIBRARY[] = "libmpi.so.40";

#define FUNCTIONS(each)                                                                       \
    each(Initialized) each(Init_thread) each(Query_thread) each(Finalize) each(Comm_dup)      \
        each(Comm_free) each(Comm_split_type) each(Comm_rank) each(Comm_size) each(Allreduce) \
            each(Bcast) each(Ialltoallv) each(Isend) each(Irecv) each(Iallreduce) each(Testall)
#define POINTER(name) __typeof__(MPI_##name) *(name);
#define SYMBOL(name) {"MPI_" #name, &mpi->name},

struct hifft_transport {
    FUNCTIONS(POINTER)
    MPI_Comm world, all;
    MPI_Datatype byte, real;
    MPI_Op sum, least, any_bit;
    MPI_Info no_info;
    bool has_started_mpi;
    int rank, count, request_count;
    MPI_Request *requests;
};

static hifft_status load(hifft_transport *mpi, hifft_error *error) {
    const struct {
        const char *name;
        void *slot;
    } symbols[] = {{"ompi_mpi_comm_world", &mpi->world},  {"ompi_mpi_byte", &mpi->byte},
                   {"ompi_mpi_double", &mpi->real},       {"ompi_mpi_op_sum", &mpi->sum},
                   {"ompi_mpi_op_min", &mpi->least},      {"ompi_mpi_op_bor", &mpi->any_bit},
                   {"ompi_mpi_info_null", &mpi->no_info}, FUNCTIONS(SYMBOL)};
    if (!os_library_load(LIBRARY, true))
        return hifft_fail(error, HIFFT_FAILED, "Open MPI cannot be loaded: %s", os_library_error());
    /* A program that links MPI has its own copies of the handles, which come first. */
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++)
        if (!os_library_find(NULL, symbols[i].name, symbols[i].slot))
            return hifft_fail(error, HIFFT_FAILED, "%s has no %s", LIBRARY, symbols[i].name);
    return HIFFT_OK;
}

static void survey_node(hifft_transport *mpi, hifft_ranks_info *info) {
    MPI_Comm node;
    mpi->Comm_split_type(mpi->all, MPI_COMM_TYPE_SHARED, 0, mpi->no_info, &node);
    mpi->Comm_rank(node, &info->local_rank);
    mpi->Comm_size(node, &info->local_count);
    os_processors processors = os_allowed_processors();
    mpi->Allreduce(MPI_IN_PLACE, &processors, sizeof processors, mpi->byte, mpi->any_bit, node);
    mpi->Comm_free(&node);
    info->threads = omp_get_max_threads();
    if (!getenv("OMP_NUM_THREADS"))
        info->threads = (int)hifft_max(
            hifft_min(info->threads, os_processor_count(&processors) / info->local_count), 1);
}

static hifft_status start(hifft_transport *mpi, hifft_ranks_info *info, bool *is_threaded,
                          hifft_error *error) {
    HIFFT_TRY(load(mpi, error));
    int is_running, threading;
    mpi->Initialized(&is_running);
    if (!is_running &&
        mpi->Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &threading) != MPI_SUCCESS)
        return hifft_fail(error, HIFFT_FAILED, "MPI cannot start");
    mpi->has_started_mpi = !is_running;
    mpi->Query_thread(&threading);
    *is_threaded = threading >= MPI_THREAD_SERIALIZED;
    mpi->Comm_dup(mpi->world, &mpi->all);
    mpi->Comm_rank(mpi->all, &mpi->rank);
    mpi->Comm_size(mpi->all, &mpi->count);
    info->rank = mpi->rank;
    info->count = mpi->count;
    survey_node(mpi, info);
    mpi->requests = calloc(2 * (size_t)mpi->count, sizeof(MPI_Request));
    return mpi->requests ? HIFFT_OK : hifft_fail(error, HIFFT_NO_MEMORY, "no memory for MPI");
}

hifft_status hifft_transport_open(hifft_transport **transport, hifft_ranks_info *info,
                                  bool *is_threaded, hifft_error *error) {
    hifft_transport *mpi = calloc(1, sizeof *mpi);
    const hifft_status status = mpi ? start(mpi, info, is_threaded, error)
                                    : hifft_fail(error, HIFFT_NO_MEMORY, "no memory for MPI");
    if (status == HIFFT_OK)
        *transport = mpi;
    else
        free(mpi);
    return status;
}

void hifft_transport_close(hifft_transport *mpi) {
    mpi->Comm_free(&mpi->all);
    if (mpi->has_started_mpi)
        mpi->Finalize();
    free(mpi->requests);
    free(mpi);
}

/* MPI's own waits spin, and so starve a rank or a worker that shares the core. */
static void await(const hifft_transport *mpi, int count, MPI_Request *requests) {
    int is_done = 0;
    for (mpi->Testall(count, requests, &is_done, MPI_STATUSES_IGNORE); !is_done;
         mpi->Testall(count, requests, &is_done, MPI_STATUSES_IGNORE))
        os_yield();
}

void hifft_transport_reduce(hifft_transport *mpi, hifft_reduction reduction, double *values,
                            int count) {
    MPI_Request request;
    mpi->Iallreduce(MPI_IN_PLACE, values, count, mpi->real,
                    reduction == HIFFT_SUM ? mpi->sum : mpi->least, mpi->all, &request);
    await(mpi, 1, &request);
}

void hifft_transport_broadcast(hifft_transport *mpi, void *data, int bytes, int root) {
    mpi->Bcast(data, bytes, mpi->byte, root, mpi->all);
}

void hifft_transport_start(hifft_transport *mpi, const hifft_wave *wave, bool all_to_all) {
    mpi->request_count = all_to_all;
    if (all_to_all)
        mpi->Ialltoallv(wave->outgoing.buffer, wave->outgoing.bytes, wave->offsets, mpi->byte,
                        wave->incoming.buffer, wave->incoming.bytes, wave->offsets, mpi->byte,
                        mpi->all, mpi->requests);
    /* Each rank starts with its neighbour, so that no rank is everyone's first. */
    for (int turn = 1; !all_to_all && turn < mpi->count; turn++) {
        const int to = (mpi->rank + turn) % mpi->count,
                  from = (mpi->rank + mpi->count - turn) % mpi->count;
        if (wave->incoming.bytes[from])
            mpi->Irecv(wave->incoming.place[from], wave->incoming.bytes[from], mpi->byte, from, 0,
                       mpi->all, &mpi->requests[mpi->request_count++]);
        if (wave->outgoing.bytes[to])
            mpi->Isend(wave->outgoing.place[to], wave->outgoing.bytes[to], mpi->byte, to, 0,
                       mpi->all, &mpi->requests[mpi->request_count++]);
    }
}

void hifft_transport_await(hifft_transport *mpi) {
    await(mpi, mpi->request_count, mpi->requests);
}
