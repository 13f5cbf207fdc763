#include "os/memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#include "descriptor.h"

/* These came with Linux 5.14 and 6.1, and older C libraries lack the names. */
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif
#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

enum { READ_WRITE = PROT_READ | PROT_WRITE };

static char *map_zeros(size_t bytes, int protection) {
    char *memory = mmap(NULL, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

/* Maps a huge page too much, and gives back both ends. */
static char *map_aligned_zeros(size_t bytes, int protection) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), kept = (bytes + page - 1) / page * page;
    char *wide = map_zeros(kept + OS_HUGE_PAGE_BYTES, protection);
    if (!wide)
        return NULL;
    const size_t before = -(uintptr_t)wide % OS_HUGE_PAGE_BYTES;
    if (before > 0)
        munmap(wide, before);
    munmap(wide + before + kept, OS_HUGE_PAGE_BYTES - before);
    return wide + before;
}

static void *in_huge_pages(void *memory, int64_t bytes) {
    if (memory)
        madvise(memory, (size_t)bytes, MADV_HUGEPAGE);
    return memory;
}

void *os_allocate_pages(int64_t bytes) {
    return in_huge_pages(map_zeros((size_t)bytes, READ_WRITE), bytes);
}

void *os_allocate_aligned_pages(int64_t bytes) {
    return in_huge_pages(map_aligned_zeros((size_t)bytes, READ_WRITE), bytes);
}

void *os_map_file(os_file file, int64_t bytes) {
    char *map = map_aligned_zeros((size_t)bytes, PROT_NONE);
    if (map && mmap(map, (size_t)bytes, READ_WRITE, MAP_SHARED | MAP_FIXED, descriptor_of(file),
                    0) != MAP_FAILED)
        return map;
    os_free_pages(map, bytes);
    return NULL;
}

bool os_make_file_pages(os_file file, void *map, int64_t offset, int64_t bytes) {
    char *start = (char *)map + offset;
    /* Huge pages are made ten times faster. tmpfs gives one on request, where a small page is. */
    for (int64_t at = 0; at < bytes; at += OS_HUGE_PAGE_BYTES)
        madvise(start + at, 1, MADV_POPULATE_WRITE);
    madvise(start, (size_t)bytes, MADV_COLLAPSE);
    if (madvise(start, (size_t)bytes, MADV_POPULATE_WRITE) == 0)
        return true;
    return errno == EINVAL && fallocate(descriptor_of(file), 0, offset, bytes) == 0;
}

void os_drop_pages(void *start, int64_t bytes) {
    madvise(start, (size_t)bytes, MADV_DONTNEED);
}

void os_free_pages(void *memory, int64_t bytes) {
    if (memory)
        munmap(memory, (size_t)bytes);
}

static void *attach(int id) {
    void *memory = shmat(id, NULL, 0);
    return (intptr_t)memory == -1 ? NULL : memory;
}

/* System V memory does not lie in /dev/shm, which containers keep too small. Once it is marked for
 * removal it cannot outlive its users, and Linux still lets others attach. */
void *os_shared_create(int64_t bytes, os_shared_name *name) {
    const int id = shmget(IPC_PRIVATE, (size_t)bytes, 0600);
    *name = (os_shared_name){id, getpid()};
    if (id < 0)
        return NULL;
    void *memory = attach(id);
    shmctl(id, IPC_RMID, NULL);
    return memory;
}

/* In another container, the same number can mean other memory. */
void *os_shared_attach(int64_t bytes, os_shared_name name) {
    struct shmid_ds found;
    const bool is_same = shmctl((int)name.id, IPC_STAT, &found) == 0 &&
                         found.shm_cpid == name.maker && found.shm_segsz == (size_t)bytes;
    return is_same ? attach((int)name.id) : NULL;
}

void os_shared_detach(void *memory) {
    if (memory)
        shmdt(memory);
}
