#include "os/memory.h"

#include <math.h>

#include "native.h"

#include <psapi.h>

/* Huge pages need a privilege that users lack. */
void *os_allocate_pages(int64_t bytes) {
    return VirtualAlloc(NULL, (size_t)bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void *os_allocate_aligned_pages(int64_t bytes) {
    char *wide = os_allocate_pages(bytes + OS_HUGE_PAGE_BYTES);
    return wide ? wide + -(uintptr_t)wide % OS_HUGE_PAGE_BYTES : NULL;
}

void *os_map_file(os_file file, int64_t bytes) {
    (void)file, (void)bytes;
    return NULL;
}

bool os_make_file_pages(os_file file, void *map, int64_t offset, int64_t bytes) {
    (void)file, (void)map, (void)offset, (void)bytes;
    return false;
}

/* Threads would only queue for one lock, so this leaves the work to os_free_pages. */
void os_drop_pages(void *start, int64_t bytes) {
    (void)start, (void)bytes;
}

void os_free_pages(void *memory, int64_t bytes) {
    (void)bytes;
    MEMORY_BASIC_INFORMATION region;
    if (memory && VirtualQuery(memory, &region, sizeof region))
        VirtualFree(region.AllocationBase, 0, MEM_RELEASE);
}

void *os_shared_create(int64_t bytes, os_shared_name *name) {
    (void)bytes;
    *name = (os_shared_name){0};
    return NULL;
}

void *os_shared_attach(int64_t bytes, os_shared_name name) {
    (void)bytes, (void)name;
    return NULL;
}

void os_shared_detach(void *memory) {
    (void)memory;
}

/* Windows promises no more than its memory and its page file can hold. */
double os_available_memory(const char *root) {
    (void)root;
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    GlobalMemoryStatusEx(&status);
    return fmin((double)status.ullAvailPhys, (double)status.ullAvailPageFile);
}

double os_address_room(int threads) {
    (void)threads;
    return INFINITY;
}

int os_usable_threads(const char *root, int threads) {
    (void)root;
    return threads;
}

double os_peak_resident_memory(void) {
    PROCESS_MEMORY_COUNTERS counters = {0};
    GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
    return (double)counters.PeakWorkingSetSize;
}
