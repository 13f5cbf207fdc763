#include "store.h"

#include <errno.h>
#include <fcntl.h>

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

void *cgh_allocate_bulk(int64_t bytes) {
    char *memory = calloc((size_t)bytes + 1, 1);
    const int64_t lead = (int64_t)(-(uintptr_t)memory % HUGE_PAGE_BYTES);
    if (memory && bytes - lead >= HUGE_PAGE_BYTES)
        madvise(memory + lead, (size_t)(bytes - lead - (bytes - lead) % HUGE_PAGE_BYTES),
                MADV_HUGEPAGE);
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
        store->memory = cgh_allocate_bulk(bytes);
        store->owns_memory = true;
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

void cgh_store_free(cgh_store *store) {
    if (store->owns_memory)
        free(store->memory);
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
