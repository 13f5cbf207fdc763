#include "file_pages.h"

#include <stdlib.h>
#include <string.h>

#include "os/memory.h"
#include "os/thread.h"

enum { EXTENT_BYTES = 16 << 20, MOST_THREADS = 8 };

typedef enum extent_state { EXTENT_PENDING, EXTENT_READY, EXTENT_FAILED } extent_state;

struct cgh_file_pages {
    os_file file;
    int threads, started;
    char *map;
    int64_t bytes, extents, next_extent;
    os_thread makers[MOST_THREADS];
    os_mutex lock;
    os_condition changed;
    extent_state states[];
};

static int64_t bytes_from(const cgh_file_pages *pages, int64_t offset) {
    return cgh_min(EXTENT_BYTES, pages->bytes - offset);
}

static void make_extents(void *context) {
    cgh_file_pages *pages = context;
    os_lock(&pages->lock);
    while (pages->next_extent < pages->extents) {
        const int64_t extent = pages->next_extent++, offset = extent * EXTENT_BYTES;
        os_unlock(&pages->lock);
        const bool made =
            os_make_file_pages(pages->file, pages->map, offset, bytes_from(pages, offset));
        os_lock(&pages->lock);
        pages->states[extent] = made ? EXTENT_READY : EXTENT_FAILED;
        os_wake_all(&pages->changed);
    }
    os_unlock(&pages->lock);
}

cgh_file_pages *cgh_file_pages_map(os_file file, int64_t bytes, int threads) {
    const int64_t extents = cgh_divide_up(bytes, EXTENT_BYTES);
    cgh_file_pages *pages =
        extents > 1 ? calloc(1, sizeof *pages + (size_t)extents * sizeof(extent_state)) : NULL;
    if (!pages)
        return NULL;
    *pages = (cgh_file_pages){.file = file,
                              .map = os_map_file(file, bytes),
                              .threads = threads,
                              .bytes = bytes,
                              .extents = extents};
    if (!pages->map) {
        free(pages);
        return NULL;
    }
    while (pages->started < cgh_min(cgh_divide_up(threads, 2), MOST_THREADS) &&
           os_thread_start(&pages->makers[pages->started], make_extents, pages) == 0)
        pages->started++;
    if (pages->started > 0)
        return pages;
    cgh_file_pages_unmap(pages);
    return NULL;
}

bool cgh_file_pages_write(cgh_file_pages *pages, int64_t offset, const void *data, int64_t bytes) {
    bool ready = offset + bytes <= pages->bytes;
    os_lock(&pages->lock);
    for (int64_t extent = offset / EXTENT_BYTES; ready && extent * EXTENT_BYTES < offset + bytes;
         extent++) {
        while (pages->states[extent] == EXTENT_PENDING)
            os_wait(&pages->changed, &pages->lock);
        ready = pages->states[extent] == EXTENT_READY;
    }
    os_unlock(&pages->lock);
    if (ready)
        memcpy(pages->map + offset, data, (size_t)bytes);
    return ready;
}

void cgh_file_pages_unmap(cgh_file_pages *pages) {
    if (!pages)
        return;
    os_lock(&pages->lock);
    pages->next_extent = pages->extents;
    os_unlock(&pages->lock);
    while (pages->started > 0)
        os_thread_join(&pages->makers[--pages->started]);
        /* Freeing the map would otherwise walk every page on one thread. */
#pragma omp parallel for schedule(dynamic) num_threads(pages->threads)
    for (int64_t offset = 0; offset < pages->bytes; offset += EXTENT_BYTES)
        os_drop_pages(pages->map + offset, bytes_from(pages, offset));
    os_free_pages(pages->map, pages->bytes);
    free(pages);
}
