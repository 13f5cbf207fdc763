/* glob, for patterns with * and ?. What it finds lasts until the suite ends. */
#ifndef TEST_GLOB_H
#define TEST_GLOB_H

#include <stddef.h>

typedef struct glob_t {
    size_t gl_pathc;
    char **gl_pathv;
} glob_t;

int glob(const char *pattern, int flags, void *on_error, glob_t *found);
#define globfree(found) ((void)(found))

#endif
