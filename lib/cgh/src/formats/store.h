/* Bulky bytes, in memory or, where they would not fit there, in a file. Any number of threads may
 * read and write. A failure is kept for cgh_store_check, and a read that fails gives zeros. */
#ifndef CGH_STORE_H
#define CGH_STORE_H

#include <stdatomic.h>

#include "disk.h"

/* All zeros is an empty store. */
typedef struct cgh_store {
    char *memory;         /* NULL in a file */
    void *allocation;     /* NULL if the memory is not the store's own */
    int64_t mapped_bytes; /* 0 unless the allocation is whole pages */
    bool is_pinned;
    os_file file;
    int64_t start;    /* in the file */
    const char *name; /* for messages; it must outlive the store */
    atomic_int problem;
} cgh_store;

/* What a store of `bytes` takes in memory. */
double cgh_store_memory(double bytes);

/* Zeroed. With a `folder` it lies there, in a file that has no name and so never outlives us. */
cgh_status cgh_store_create(cgh_store *store, int64_t bytes, const char *folder, cgh_error *error);
/* A file that stays, from `start`. With `bytes` above 0 it is made or sized, and can be written. */
cgh_status cgh_store_open(cgh_store *store, const char *path, int64_t start, int64_t bytes,
                          cgh_error *error);
/* For reading from `start` in a file that is open. The store takes a handle of its own. */
cgh_status cgh_store_adopt(cgh_store *store, os_file file, const char *name, int64_t start,
                           cgh_error *error);
/* Closes its file, and reports any write that failed. */
cgh_status cgh_store_finish(cgh_store *store, cgh_error *error);
/* For a store in memory that goes to the GPU many times. It may do nothing. */
void cgh_store_pin(cgh_store *store);
void cgh_store_free(cgh_store *store);

/* Returns the bytes where they lie in memory, or else in `buffer`. */
void *cgh_store_read(cgh_store *store, int64_t offset, int64_t bytes, void *buffer);
/* Where to put bytes so that writing them costs least: their own place, or `buffer`. */
static inline void *cgh_store_place(const cgh_store *store, int64_t offset, void *buffer) {
    return store->memory ? store->memory + offset : buffer;
}
void cgh_store_write(cgh_store *store, int64_t offset, int64_t bytes, const void *data);
cgh_status cgh_store_check(const cgh_store *store, cgh_error *error);

#endif
