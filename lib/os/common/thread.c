#include "os/thread.h"

#include <stddef.h>

int os_processor_count(const os_processors *processors) {
    int count = 0;
    for (size_t i = 0; i < sizeof processors->bits / sizeof *processors->bits; i++)
        count += __builtin_popcountll(processors->bits[i]);
    return count;
}
