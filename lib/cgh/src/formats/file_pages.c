#include "file_pages.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Linux 5.14 and 6.1; older C libraries lack the names. */
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif
#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

enum { CHUNK_BYTES = 16 << 20, HUGE_PAGE_BYTES = 2 << 20, MOST_THREADS = 8 };

typedef enum chunk_state { CHUNK_PENDING, CHUNK_READY, CHUNK_FAILED } chunk_state;

struct cgh_file_pages {
    int descriptor, threads, started;
    char *addresses, *map; /* the map starts at the first huge page within the addresses */
    int64_t bytes, chunks, next_chunk;
    pthread_t makers[MOST_THREADS];
    pthread_mutex_t lock;
    pthread_cond_t changed;
    chunk_state states[];
};

/* Making the pages first turns a full disk into an error, where touching would be SIGBUS. */
static bool make_chunk(const cgh_file_pages *pages, int64_t chunk) {
    const int64_t offset = chunk * CHUNK_BYTES, bytes = cgh_min(CHUNK_BYTES, pages->bytes - offset);
    char *start = pages->map + offset;
    /* Huge pages are made ten times faster. tmpfs gives them on request, over one small page. */
    for (int64_t at = 0; at < bytes; at += HUGE_PAGE_BYTES)
        madvise(start + at, 1, MADV_POPULATE_WRITE);
    madvise(start, (size_t)bytes, MADV_COLLAPSE);
    if (madvise(start, (size_t)bytes, MADV_POPULATE_WRITE) == 0)
        return true;
    return errno == EINVAL && fallocate(pages->descriptor, 0, offset, bytes) == 0;
}

static bool map_file(cgh_file_pages *pages) {
    const size_t bytes = (size_t)pages->bytes;
    pages->addresses =
        mmap(NULL, bytes + HUGE_PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages->addresses == MAP_FAILED)
        return false;
    pages->map = mmap(pages->addresses + -(uintptr_t)pages->addresses % HUGE_PAGE_BYTES, bytes,
                      PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, pages->descriptor, 0);
    if (pages->map == MAP_FAILED)
        munmap(pages->addresses, bytes + HUGE_PAGE_BYTES);
    return pages->map != MAP_FAILED;
}

static void *make_chunks(void *context) {
    cgh_file_pages *pages = context;
    pthread_mutex_lock(&pages->lock);
    while (pages->next_chunk < pages->chunks) {
        const int64_t chunk = pages->next_chunk++;
        pthread_mutex_unlock(&pages->lock);
        const bool made = make_chunk(pages, chunk);
        pthread_mutex_lock(&pages->lock);
        pages->states[chunk] = made ? CHUNK_READY : CHUNK_FAILED;
        pthread_cond_broadcast(&pages->changed);
    }
    pthread_mutex_unlock(&pages->lock);
    return NULL;
}

cgh_file_pages *cgh_file_pages_map(int descriptor, int64_t bytes, int threads) {
    const int64_t chunks = cgh_divide_up(bytes, CHUNK_BYTES);
    cgh_file_pages *pages =
        chunks > 1 ? calloc(1, sizeof *pages + (size_t)chunks * sizeof(chunk_state)) : NULL;
    if (!pages)
        return NULL;
    *pages = (cgh_file_pages){.descriptor = descriptor,
                              .threads = threads,
                              .bytes = bytes,
                              .chunks = chunks,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .changed = PTHREAD_COND_INITIALIZER};
    if (!map_file(pages)) {
        free(pages);
        return NULL;
    }
    while (pages->started < cgh_min(cgh_divide_up(threads, 2), MOST_THREADS) &&
           pthread_create(&pages->makers[pages->started], NULL, make_chunks, pages) == 0)
        pages->started++;
    if (pages->started > 0)
        return pages;
    cgh_file_pages_unmap(pages);
    return NULL;
}

bool cgh_file_pages_write(cgh_file_pages *pages, int64_t offset, const void *data, int64_t bytes) {
    bool ready = offset + bytes <= pages->bytes;
    pthread_mutex_lock(&pages->lock);
    for (int64_t chunk = offset / CHUNK_BYTES; ready && chunk * CHUNK_BYTES < offset + bytes;
         chunk++) {
        while (pages->states[chunk] == CHUNK_PENDING)
            pthread_cond_wait(&pages->changed, &pages->lock);
        ready = pages->states[chunk] == CHUNK_READY;
    }
    pthread_mutex_unlock(&pages->lock);
    if (ready)
        memcpy(pages->map + offset, data, (size_t)bytes);
    return ready;
}

void cgh_file_pages_unmap(cgh_file_pages *pages) {
    if (!pages)
        return;
    pthread_mutex_lock(&pages->lock);
    pages->next_chunk = pages->chunks;
    pthread_mutex_unlock(&pages->lock);
    while (pages->started > 0)
        pthread_join(pages->makers[--pages->started], NULL);
        /* munmap would walk every page on one thread. The contents stay in the file. */
#pragma omp parallel for schedule(dynamic) num_threads(pages->threads)
    for (int64_t offset = 0; offset < pages->bytes; offset += CHUNK_BYTES)
        madvise(pages->map + offset, (size_t)cgh_min(CHUNK_BYTES, pages->bytes - offset),
                MADV_DONTNEED);
    munmap(pages->addresses, (size_t)pages->bytes + HUGE_PAGE_BYTES);
    free(pages);
}
