#include <err.h>
#include <stdlib.h>

#include "bench.h"
#include "common.h"
#include "os/memory.h"

enum { PAGE_BYTES = 4096 };

void *bench_allocate(int64_t bytes, int threads) {
    char *memory = os_allocate_pages(bytes);
    if (!memory)
        errx(EXIT_FAILURE, "no memory for %lld bytes", (long long)bytes);
#pragma omp parallel for num_threads(threads)
    for (int64_t at = 0; at < bytes; at += PAGE_BYTES)
        memory[at] = 0;
    return memory;
}

void bench_free(void *memory, int64_t bytes) {
    os_free_pages(memory, bytes);
}
