#include "store.h"

#include <hifft_passes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "os/memory.h"

/* The system takes longer to supply small pages than we take to fill them. So a size that is just
 * short of a whole number of huge pages is rounded up. */
double cgh_store_memory(double bytes) {
    const double whole = ceil(bytes / OS_HUGE_PAGE_BYTES) * OS_HUGE_PAGE_BYTES;
    return whole - bytes <= bytes / 8 ? whole : bytes;
}

static cgh_status open_file(cgh_store *store, const char *path, int flags, int64_t bytes,
                            cgh_error *error) {
    store->problem = os_open(path, flags | OS_PRIVATE, &store->file);
    if (!store->problem && bytes)
        store->problem = cgh_set_file_size(store->file, bytes);
    return cgh_store_check(store, error);
}

cgh_status cgh_store_create(cgh_store *store, int64_t bytes, const char *folder, cgh_error *error) {
    *store = (cgh_store){.name = folder};
    if (folder) {
        char name[16];
        snprintf(name, sizeof name, "cgh-%08x", os_random_tag());
        return open_file(store, os_path_in(folder, name).text, OS_WRITE | OS_NEW | OS_UNNAMED,
                         bytes, error);
    }
    const int64_t resident = (int64_t)cgh_store_memory((double)bytes);
    store->mapped_bytes = resident >= OS_HUGE_PAGE_BYTES ? resident : 0;
    store->memory = store->allocation =
        store->mapped_bytes ? os_allocate_aligned_pages(resident) : calloc((size_t)bytes, 1);
    return store->memory ? CGH_OK
                         : cgh_fail(error, CGH_NO_ROOM, "out of memory for %s",
                                    cgh_bytes_text((double)bytes).text);
}

cgh_status cgh_store_open(cgh_store *store, const char *path, int64_t start, int64_t bytes,
                          cgh_error *error) {
    *store = (cgh_store){.name = path, .start = start};
    return open_file(store, path, bytes ? OS_WRITE | OS_CREATE : OS_READ, bytes, error);
}

cgh_status cgh_store_adopt(cgh_store *store, os_file file, const char *name, int64_t start,
                           cgh_error *error) {
    *store = (cgh_store){.name = name, .start = start};
    store->problem = os_duplicate(file, &store->file);
    return cgh_store_check(store, error);
}

cgh_status cgh_store_finish(cgh_store *store, cgh_error *error) {
    const int problem = os_close(&store->file);
    if (problem)
        store->problem = problem;
    return cgh_store_check(store, error);
}

void cgh_store_pin(cgh_store *store) {
    if (store->mapped_bytes && !store->is_pinned)
        store->is_pinned = hifft_pin(store->memory, store->mapped_bytes);
}

void cgh_store_free(cgh_store *store) {
    if (store->is_pinned)
        hifft_unpin(store->memory);
    if (store->mapped_bytes)
        os_free_pages(store->allocation, store->mapped_bytes);
    else
        free(store->allocation);
    os_close(&store->file);
    *store = (cgh_store){0};
}

void *cgh_store_read(cgh_store *store, int64_t offset, int64_t bytes, void *buffer) {
    if (store->memory)
        return store->memory + offset;
    const int problem = os_read_at(store->file, store->start + offset, buffer, bytes);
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
    const int problem = os_write_at(store->file, store->start + offset, data, bytes);
    if (problem)
        store->problem = problem;
}

cgh_status cgh_store_check(const cgh_store *store, cgh_error *error) {
    const int problem = store->problem;
    if (!problem)
        return CGH_OK;
    return cgh_fail(error, os_means_disk_full(problem) ? CGH_NO_ROOM : CGH_FAILED,
                    "%s: cannot use a file there: %s", store->name, strerror(problem));
}
