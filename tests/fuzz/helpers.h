/* What the fuzz targets share. */
#ifndef FUZZ_HELPERS_H
#define FUZZ_HELPERS_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "cgh.h"

#define require(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "broken: %s\n", #condition), abort()))

static inline void save(const char *path, const void *bytes, size_t count) {
    remove(path);
    FILE *file = fopen(path, "wb");
    require(file && fwrite(bytes, 1, count, file) == count && fclose(file) == 0);
}

static inline bool is_accepted(cgh_status status, const cgh_error *error) {
    require(status == CGH_OK ||
            ((status == CGH_INVALID || status == CGH_NO_ROOM) && *error->message));
    return status == CGH_OK;
}

#endif
