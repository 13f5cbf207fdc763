/* Memory by the page. A function that returns a pointer gives NULL after a failure. */
#ifndef OS_MEMORY_H
#define OS_MEMORY_H

#include "os/file.h"

enum { OS_HUGE_PAGE_BYTES = 2 << 20 };

/* Zeroed, and made when first touched, in huge pages where the system can. */
void *os_allocate_pages(int64_t bytes);
/* The same, starting at a huge page so that none of it has to lie in small ones. */
void *os_allocate_aligned_pages(int64_t bytes);
/* Maps a file for reading and writing, starting at a huge page. It is for files in memory, and
 * fails on Windows, which has none. */
void *os_map_file(os_file file, int64_t bytes);
/* Makes the pages under some of a mapped file. It is false if the disk is full, where touching them
 * would end the process. `offset` is a multiple of a huge page. */
bool os_make_file_pages(os_file file, void *map, int64_t offset, int64_t bytes);
/* Gives pages back ahead of os_free_pages, which works on one thread, where many can call this.
 * A mapped file keeps its contents, and other memory loses them. */
void os_drop_pages(void *start, int64_t bytes);
/* For allocated pages and mapped files. Accepts NULL. */
void os_free_pages(void *memory, int64_t bytes);

/* Plain bytes by which another process on this machine finds shared memory. */
typedef struct os_shared_name {
    int64_t id, maker;
} os_shared_name;

/* The memory lasts until the last process detaches or ends. After a failure the name finds nothing.
 * It is for MPI's ranks, and fails on Windows, which has none. */
void *os_shared_create(int64_t bytes, os_shared_name *name);
void *os_shared_attach(int64_t bytes, os_shared_name name);
/* Accepts NULL. */
void os_shared_detach(void *memory);

/* The bytes that the process may still take, within the machine and every control group above it.
 * `root` is put before /proc and /sys, and is "" except in tests. */
double os_available_memory(const char *root);
/* The bytes that the process may still map, under its limits on address space and data, once it
 * has that many threads. Unlike memory, these count pages that are never touched. */
double os_address_room(int threads);
/* `threads`, or fewer where control groups give less processor time or fewer tasks, or the address
 * space is small. */
int os_usable_threads(const char *root, int threads);
double os_peak_resident_memory(void);

#endif
