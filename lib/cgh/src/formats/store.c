#include "store.h"

#include <errno.h>
#include <fcntl.h>
#include <hifft_passes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

/* Small pages cost more to make than to fill, so nearly whole huge pages are made whole. */
double cgh_store_memory(double bytes) {
    const double whole = ceil(bytes / HUGE_PAGE_BYTES) * HUGE_PAGE_BYTES;
    return whole - bytes <= bytes / 8 ? whole : bytes;
}

static char *map_huge_pages(cgh_store *store, int64_t bytes) {
    store->mapped_bytes = (size_t)bytes + HUGE_PAGE_BYTES;
    char *addresses =
        mmap(NULL, store->mapped_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (addresses == MAP_FAILED)
        return NULL;
    store->allocation = addresses;
    char *memory = addresses + -(uintptr_t)addresses % HUGE_PAGE_BYTES;
    madvise(memory, (size_t)bytes, MADV_HUGEPAGE);
    return memory;
}

static cgh_status take_file(cgh_store *store, int descriptor, int64_t bytes, cgh_error *error) {
    store->descriptor = descriptor;
    store->is_open = descriptor >= 0;
    store->problem = !store->is_open ? errno : bytes ? cgh_set_file_size(descriptor, bytes) : 0;
    return cgh_store_check(store, error);
}

cgh_status cgh_store_create(cgh_store *store, int64_t bytes, const char *folder, cgh_error *error) {
    *store = (cgh_store){.name = folder};
    if (!folder) {
        const int64_t resident = (int64_t)cgh_store_memory((double)bytes);
        store->memory = resident >= HUGE_PAGE_BYTES
                            ? map_huge_pages(store, resident)
                            : (store->allocation = calloc((size_t)bytes, 1));
        return store->memory ? CGH_OK
                             : cgh_fail(error, CGH_NO_ROOM, "out of memory for %s",
                                        cgh_bytes_text((double)bytes).text);
    }
    cgh_path path = cgh_path_in(folder, "cgh-XXXXXX");
    const int descriptor = mkostemp(path.text, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path.text);
    return take_file(store, descriptor, bytes, error);
}

cgh_status cgh_store_open(cgh_store *store, const char *path, int64_t start, int64_t bytes,
                          cgh_error *error) {
    *store = (cgh_store){.name = path, .start = start};
    return take_file(store, open(path, O_CLOEXEC | (bytes ? O_RDWR | O_CREAT : O_RDONLY), 0600),
                     bytes, error);
}

cgh_status cgh_store_finish(cgh_store *store, cgh_error *error) {
    if (store->is_open && close(store->descriptor) != 0)
        store->problem = errno;
    store->is_open = false;
    return cgh_store_check(store, error);
}

void cgh_store_pin(cgh_store *store) {
    if (store->mapped_bytes && !store->is_pinned)
        store->is_pinned = hifft_pin(store->memory, (int64_t)store->mapped_bytes - HUGE_PAGE_BYTES);
}

void cgh_store_free(cgh_store *store) {
    if (store->is_pinned)
        hifft_unpin(store->memory);
    if (store->allocation && store->mapped_bytes)
        munmap(store->allocation, store->mapped_bytes);
    else
        free(store->allocation);
    if (store->is_open)
        close(store->descriptor);
    *store = (cgh_store){0};
}

void *cgh_store_read(cgh_store *store, int64_t offset, int64_t bytes, void *buffer) {
    if (store->memory)
        return store->memory + offset;
    const int problem = cgh_read_at(store->descriptor, store->start + offset, buffer, bytes);
    if (problem) {
        store->problem = problem;
        memset(buffer, 0, (size_t)bytes);
    }
    return buffer;
}

void cgh_store_write(cgh_store *store, int64_t offset, int64_t bytes, const void *data) {
    if (store->memory) {
        if (data != store->memory + offset)
            memcpy(store->memory + offset, data, (size_t)bytes);
        return;
    }
    const int problem = cgh_write_at(store->descriptor, store->start + offset, data, bytes);
    if (problem)
        store->problem = problem;
}

cgh_status cgh_store_check(const cgh_store *store, cgh_error *error) {
    const int problem = store->problem;
    if (!problem)
        return CGH_OK;
    return cgh_fail(error, cgh_write_failure("", problem, NULL), "%s: cannot use a file there: %s",
                    store->name, strerror(problem));
}
