/* Files that only save time, so that failing to write one is no error. */
#ifndef HIFFT_CACHE_H
#define HIFFT_CACHE_H

#include <inttypes.h>

#include "os/file.h"
#include "os/path.h"

/* Makes a file that can be renamed to `path` once it is whole. */
static inline bool hifft_open_beside(const char *path, os_path *temporary, os_file *file) {
    char ending[16];
    snprintf(ending, sizeof ending, ".%08" PRIx32, os_random_tag());
    *temporary = os_path_with(path, ending);
    return os_open(temporary->text, OS_WRITE | OS_NEW | OS_PRIVATE, file) == 0;
}

#endif
