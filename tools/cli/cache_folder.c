#include "cache_folder.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char *cache_folder(const char *name) {
    static char folder[PATH_MAX];
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    const bool has_cache = cache && *cache;
    if (!has_cache && !(home && *home))
        return NULL;
    const int length = snprintf(folder, sizeof folder, "%.4000s%s", has_cache ? cache : home,
                                has_cache ? "" : "/.cache");
    mkdir(folder, 0700);
    snprintf(folder + length, sizeof folder - (size_t)length, "/%s", name);
    mkdir(folder, 0700);
    return access(folder, W_OK) == 0 ? folder : NULL;
}
